"""Run cells in this very process, for a browser's worker and a learner's own kernel."""

import io
import sys
import time
from collections.abc import Callable, Coroutine, Sequence
from contextlib import AbstractContextManager, redirect_stderr, redirect_stdout
from typing import Any

from autograder.execution.capture import Capture, Stream
from autograder.execution.evaluate import (
    CellOf,
    as_score,
    compile_cell,
    evaluate,
    failure_of,
    own_cell,
)
from autograder.execution.records import Code, Ending, Limits, Outcome

# Raises KeyboardInterrupt in the block once that many seconds have passed.
Alarm = Callable[[float], AbstractContextManager[object]]


def run_here(
    cells: Sequence[Code],
    namespace: dict[str, Any],
    limits: Limits,
    alarm: Alarm,
    cell_of: CellOf = own_cell,
) -> dict[int, Outcome]:
    outcomes: dict[int, Outcome] = {}
    slow_groups: set[str] = set()
    for code in cells:
        scope = dict(namespace) if code.isolated else namespace
        outcome = _run(code, scope, limits.seconds_for(code, slow_groups), limits, alarm, cell_of)
        outcomes[int(code.name)] = outcome
        if outcome.ending == "timeout":
            slow_groups.add(code.group)
    return outcomes


def _run(
    code: Code, scope: dict[str, Any], seconds: float, limits: Limits, alarm: Alarm, cell_of: CellOf
) -> Outcome:
    capture = Capture()
    capture.start(limits.output_bytes)
    ending: Ending = "finished"
    failure = value = None
    keyboard, sys.stdin = sys.stdin, io.StringIO()
    began = time.monotonic()
    try:
        with (
            redirect_stdout(Stream("stdout", capture)),
            redirect_stderr(Stream("stderr", capture)),
            alarm(seconds),
        ):
            parts = compile_cell(code.name, code.source)
            value = [evaluate(part, scope, _refuse_to_wait) for part in parts][-1]
            if value is not None:
                capture.write("stdout", f"{value!r}\n")
    except BaseException as error:
        interrupted = isinstance(error, KeyboardInterrupt)
        if interrupted and time.monotonic() - began < 0.9 * seconds:
            raise  # That was the learner, not the alarm.
        ending = "timeout" if interrupted else "raised"
        failure = failure_of(error, cell_of)
    finally:
        sys.stdin = keyboard
    return Outcome(
        ending, failure, as_score(value), capture.collected(), capture.cut, limit=seconds
    )


def _refuse_to_wait(coroutine: Coroutine[Any, Any, Any]) -> None:
    coroutine.close()
    raise SyntaxError("'await' outside function")
