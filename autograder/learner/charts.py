"""A figure to play with, as plain data: Python computes it, and a plotting library draws it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from autograder.colours import BLUE


@dataclass(frozen=True)
class Slider:
    label: str
    values: Sequence[float]  # Every position, in order. They need not be evenly spaced.
    start: float
    format: str = "g"


@dataclass(frozen=True)
class Mark:
    kind: str
    x: list[float | str | None]
    y: list[float | str | None]
    label: str
    colour: str
    dash: str = "solid"  # Or "dashed" or "dotted".


@dataclass(frozen=True)
class Chart:
    marks: list[Mark]
    x_label: str
    y_label: str
    says: str  # The result in a sentence, for every reader and for screen readers above all.
    x_range: tuple[float, float] | None = None
    y_range: tuple[float, float] | None = None


def line(x: Any, y: Any, label: str = "", colour: str = BLUE, dash: str = "solid") -> Mark:
    return Mark("line", _listed(x), _listed(y), label, colour, dash)


def area(x: Any, y: Any, label: str = "", colour: str = BLUE) -> Mark:
    return Mark("area", _listed(x), _listed(y), label, colour)


def dots(x: Any, y: Any, label: str = "", colour: str = BLUE) -> Mark:
    return Mark("dots", _listed(x), _listed(y), label, colour)


def bars(names: Any, heights: Any, label: str = "", colour: str = BLUE) -> Mark:
    """A chart with bars has names along its x axis, and no other kind of mark."""
    return Mark("bars", [str(name) for name in names], _listed(heights), label, colour)


def _listed(values: Any) -> list[float | str | None]:
    """JSON has no NaN or infinity, so those become gaps."""
    return [number if math.isfinite(number) else None for number in map(float, values)]
