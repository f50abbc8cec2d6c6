"""`@play` makes a page's function into a figure with sliders, drawn here at their first values."""

import base64
import inspect
import io
import json
from collections.abc import Callable
from html import escape
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from IPython.display import publish_display_data
from matplotlib.figure import Figure

from autograder.learner.charts import Chart, Slider, area, bars, dots, line

__all__ = ["Chart", "Slider", "area", "bars", "dots", "line", "play"]


def play(**sliders: Slider) -> Callable[[Callable[..., Chart]], None]:
    """The function runs again in the reader's browser, alone with the chapter's notebook. So it
    may use that notebook's names, this module's and the colours, but none from other cells."""

    def show(function: Callable[..., Chart]) -> None:
        chart = function(**{name: slider.start for name, slider in sliders.items()})
        description = {
            "name": function.__name__,
            "source": inspect.getsource(function),
            "sliders": [_slider(name, slider) for name, slider in sliders.items()],
        }
        controls = (
            f'<div class="bayes-play" data-play="{escape(json.dumps(description))}">'
            f'<p class="bayes-says">{escape(chart.says)}</p></div>'
        )
        figure, png = _draw(chart), io.BytesIO()
        figure.savefig(png, format="png", dpi=2 * figure.dpi)
        width = round(figure.get_figwidth() * figure.dpi)
        publish_display_data(
            {"image/png": base64.b64encode(png.getvalue()).decode(), "text/html": controls},
            {"image/png": {"width": width}},
        )

    return show


def _slider(name: str, slider: Slider) -> dict[str, Any]:
    values = np.asarray(slider.values).tolist()
    (starts,) = np.nonzero(np.isclose(values, slider.start, rtol=1e-9, atol=1e-12))
    if not len(starts):
        raise ValueError(
            f"The slider `{name}` starts at {slider.start}, which is not one of its values."
        )
    shown = [format(value, slider.format) for value in values]
    return {
        "name": name,
        "label": slider.label,
        "values": values,
        "shown": shown,
        "start": int(starts[0]),
    }


def _draw(chart: Chart) -> Figure:
    figure, ax = plt.subplots()
    for mark in chart.marks:
        x: Any = mark.x if mark.kind == "bars" else np.array(mark.x, dtype=float)
        y = np.array(mark.y, dtype=float)
        look: dict[str, Any] = {"color": mark.colour, "label": mark.label or None}
        if mark.kind == "line":
            ax.plot(x, y, linestyle=mark.dash, **look)
        elif mark.kind == "area":
            ax.fill_between(x, y, alpha=0.25, linewidth=0, **look)
        elif mark.kind == "dots":
            ax.plot(x, y, "o", markersize=7 if len(y) < 20 else 3.5, **look)
        else:
            ax.bar(x, y, **look)
    ax.set(xlabel=chart.x_label, ylabel=chart.y_label, xlim=chart.x_range, ylim=chart.y_range)
    if any(mark.label for mark in chart.marks):
        figure.legend(loc="outside upper left", ncols=3)
    plt.close(figure)
    return figure
