"""The report's figures, as pictures to embed in the page."""

import base64
import io
from collections.abc import Sequence
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from autograder.classroom.report.items import Item
from autograder.colours import BLUE, GREY

_STYLE: Any = {"axes.spines.top": False, "axes.spines.right": False, "text.parse_math": False}


@mpl.rc_context(_STYLE)
def score_histogram(scores: Sequence[float], most: float) -> str:
    figure = Figure(figsize=(7.5, 2.4), layout="constrained")
    ax = figure.subplots()
    step = max(1, int(np.ceil(most / 30)))
    ax.hist(
        scores, np.arange(-0.5, max(most, *scores) + step, step).tolist(), color=BLUE, rwidth=0.9
    )
    ax.set(xlabel=f"Score, out of {most:g}", ylabel="Students")
    ax.yaxis.set_major_locator(MaxNLocator(integer=True))
    return _embedded(figure)


@mpl.rc_context(_STYLE)
def item_intervals(items: Sequence[Item]) -> str:
    figure = Figure(figsize=(7.5, 0.9 + 0.3 * len(items)), layout="constrained")
    left, right = figure.subplots(1, 2, sharey=True)
    for row, item in enumerate(items):
        for ax, interval in [(left, item.rate), (right, item.separation)]:
            if interval:
                ax.plot([interval.low, interval.high], [row, row], color=BLUE)
                ax.plot(interval.mean, row, "o", color=BLUE)
    left.set_yticks(range(len(items)), [item.name[:40] for item in items])
    left.set(xlabel="Chance of solving it in full", xlim=(0, 1), ylim=(len(items) - 0.5, -0.5))
    right.set(xlabel="Upper half, less lower half", xlim=(-1, 1))
    right.axvline(0, color=GREY, linewidth=1, linestyle="--")
    for ax in (left, right):
        ax.xaxis.set_major_formatter(PercentFormatter(1))
    return _embedded(figure)


def _embedded(figure: Figure) -> str:
    png = io.BytesIO()
    figure.savefig(png, format="png", dpi=170)
    return f"data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}"
