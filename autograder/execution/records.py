"""What goes to a worker process and what comes back."""

from dataclasses import dataclass, field
from typing import Any, Literal


@dataclass(frozen=True)
class Code:
    """One cell to run."""

    name: str  # Unique in its run; tracebacks refer to the cell by it.
    source: str
    trusted: bool = False  # The instructor wrote it.
    isolated: bool = False  # Whatever it assigns is forgotten when it ends.
    group: str = ""  # See `Limits.seconds_after_timeout`.


@dataclass(frozen=True)
class Limits:
    seconds: float = 30
    # For the rest of a group once one of its cells has timed out, most likely on the same loop.
    seconds_after_timeout: float | None = None
    memory_bytes: int = 2 * 2**30
    output_bytes: int = 2**20
    disk_bytes: int = 256 * 2**20
    processes: int = 64

    def seconds_for(self, code: Code, slow_groups: set[str]) -> float:
        is_slow = code.group and code.group in slow_groups
        return self.seconds_after_timeout or self.seconds if is_slow else self.seconds


LEARNER_LIMITS = Limits(seconds=10, seconds_after_timeout=2)


@dataclass(frozen=True)
class Frame:
    cell: str
    line: int


@dataclass(frozen=True)
class Failure:
    kind: str  # The exception's class name.
    message: str = ""
    frames: tuple[Frame, ...] = ()  # In cells only, outermost first.
    notes: tuple[str, ...] = ()
    in_library: bool = False  # It was raised beneath the cells, so a library wrote the message.


Ending = Literal["finished", "raised", "timeout", "memory", "crash"]


@dataclass(frozen=True)
class Outcome:
    ending: Ending
    failure: Failure | None = None
    value: bool | float | None = None  # The last expression, if it is a truth value or a number.
    outputs: list[dict[str, Any]] = field(default_factory=list)  # As a notebook stores them.
    output_cut: bool = False
    tampered: tuple[str, ...] = ()  # What the cell relies on that other cells had replaced.
    seconds: float = 0
    limit: float = 0  # The seconds that it was allowed.
