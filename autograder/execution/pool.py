"""Keep runners between jobs, since starting a warm one costs as much as many submissions."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from autograder.execution.runner import Runner
from autograder.execution.spawned import OtherUser, SpawnedRunner
from autograder.execution.warm import Setup, WarmRunner

_idle: list[tuple[Setup | OtherUser | None, Runner]] = []
_lock = threading.Lock()


@contextmanager
def borrow(setup: Setup | OtherUser | None) -> Iterator[Runner]:
    """A warm, confined runner for this thread alone. Without a Setup, a spawned one."""
    with _lock:
        entry = _idle.pop() if _idle else None
    if entry and entry[0] != setup:
        entry[1].close()
        entry = None
    runner = entry[1] if entry else _new_runner(setup)
    try:
        yield runner
    except BaseException:
        runner.close()
        raise
    with _lock:
        _idle.append((setup, runner))


def _new_runner(setup: Setup | OtherUser | None) -> Runner:
    return WarmRunner(setup) if isinstance(setup, Setup) else SpawnedRunner(user=setup)


def close_idle() -> None:
    with _lock:
        while _idle:
            _idle.pop()[1].close()
