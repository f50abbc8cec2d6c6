"""Run a notebook's cells in order, so that a cell which takes its process down fails alone."""

import json
import secrets
import time
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any

from autograder.errors import UserError
from autograder.execution.records import Code, Failure, Frame, Limits, Outcome
from autograder.execution.replies import MALFORMED, frames_of, outcome_of
from autograder.execution.runner import StartWorker, Worker
from autograder.execution.watchdog import Turn, Watchdog

# After this many of the student's own cells have had to be stopped, the rest get little time.
PATIENCE = 5


def run_cells(start: StartWorker, cells: Sequence[Code], limits: Limits) -> Generator[Outcome]:
    """Yield each cell's outcome. After a kill, a new worker first reruns the cells that ended."""
    survivors: list[tuple[Code, float]] = []
    remaining = list(reversed(cells))
    slow_groups: set[str] = set()
    budget, stopped = limits.output_bytes, 0
    while remaining:
        with start() as worker, _conversation(worker, limits) as talk:
            if not _replay(talk, survivors):
                continue
            while remaining and talk.alive:
                code = remaining.pop()
                seconds = limits.seconds_for(code, slow_groups)
                if stopped >= PATIENCE and not code.trusted:
                    seconds = min(seconds, 1)
                outcome = talk.run(code, seconds, budget)
                if outcome.outputs:
                    budget = max(0, budget - len(json.dumps(outcome.outputs)))
                if outcome.ending == "timeout":
                    slow_groups.add(code.group)
                    stopped += not code.trusted
                # A cell of the student's may have defined things before it was interrupted.
                if talk.alive and not (code.trusted and outcome.ending == "timeout"):
                    survivors.append((code, seconds))
                yield outcome


def run_all(start: StartWorker, cells: Sequence[Code], limits: Limits) -> dict[int, Outcome]:
    """Each outcome under its cell's name, which is a number."""
    ended = zip(cells, run_cells(start, cells, limits), strict=True)
    return {int(code.name): outcome for code, outcome in ended}


def _replay(talk: _Conversation, survivors: list[tuple[Code, float]]) -> bool:
    for survivor in survivors:
        talk.run(*survivor, output_budget=0)
        if not talk.alive:
            survivors.remove(survivor)
            return False
    return True


@contextmanager
def _conversation(worker: Worker, limits: Limits) -> Iterator[_Conversation]:
    talk = _Conversation(worker, limits)
    talk.watchdog.start()
    try:
        yield talk
    finally:
        talk.watchdog.done.set()
        talk.watchdog.join()


class _Conversation:
    def __init__(self, worker: Worker, limits: Limits) -> None:
        self.worker, self.alive = worker, True
        # JSON can spend twelve bytes on one character.
        self.longest_reply = 12 * limits.output_bytes + 2**20
        greeting = worker.replies.readline()
        if not greeting:
            raise UserError("Python could not be started to run the cells. Reinstall this package.")
        pid = json.loads(greeting)["pid"]
        self.watchdog = Watchdog(worker, pid, limits.memory_bytes, lambda: self._send({}))

    def run(self, code: Code, seconds: float, output_budget: int) -> Outcome:
        turn = self.watchdog.turn = Turn(seconds)
        began = time.perf_counter()
        outcome, stuck = self._exchange(code, output_budget)
        self.watchdog.turn = None
        if outcome is None:
            self.alive, outcome = False, Outcome("crash")
        elif outcome.failure and outcome.failure.kind == "MemoryError":
            # Whatever filled the memory may still hold it, which would fail the later cells.
            self.alive, outcome = False, replace(outcome, ending="memory")
        if turn.verdict:
            failure = outcome.failure or Failure("KeyboardInterrupt")
            failure = replace(failure, frames=stuck or failure.frames)
            outcome = replace(outcome, ending=turn.verdict, failure=failure)
            self.alive &= not turn.killed
        return replace(outcome, seconds=time.perf_counter() - began, limit=seconds)

    def _exchange(self, code: Code, budget: int) -> tuple[Outcome | None, tuple[Frame, ...]]:
        # The ticket keeps a reply that a cell wrote in advance from passing for the real one.
        ticket = secrets.token_hex(8)
        self._send({"code": vars(code), "output_budget": budget, "ticket": ticket})
        stuck: tuple[Frame, ...] = ()
        with suppress(OSError, *MALFORMED):
            reply = json.loads(self.worker.replies.readline(self.longest_reply))
            while "stuck" in reply:
                stuck = frames_of(reply["stuck"])
                reply = json.loads(self.worker.replies.readline(self.longest_reply))
            if reply["ticket"] == ticket:
                return outcome_of(reply), stuck
        return None, stuck

    def _send(self, request: dict[str, Any]) -> None:
        with suppress(OSError, ValueError):  # A dead worker shows when its reply is read.
            self.worker.requests.write(json.dumps(request).encode() + b"\n")
            self.worker.requests.flush()
