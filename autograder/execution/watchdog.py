"""Keep a worker's clock and weigh its memory, from outside it."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import psutil

from autograder.execution.records import Ending
from autograder.execution.runner import Worker

TICK = 0.1
GRACE = 0.5  # Between the interrupt and the kill.
# However busy the machine, a cell is charged at least this share of the time that passes.
LEAST_SHARE = 0.02
IMPORTS_ALLOWANCE = 512 * 2**20


@dataclass
class Turn:
    """One cell's time under watch."""

    seconds: float
    spent: float = 0
    verdict: Ending | None = None
    killed: bool = False


class Watchdog(threading.Thread):
    def __init__(
        self, worker: Worker, pid: int, memory_bytes: int, interrupt: Callable[[], None]
    ) -> None:
        super().__init__(daemon=True)
        self.worker, self.pid, self.interrupt = worker, pid, interrupt
        self.memory_bytes = memory_bytes
        self.turn: Turn | None = None
        self.done = threading.Event()

    def run(self) -> None:
        # Most workers finish within a tick, and then cost no system calls at all.
        if self.done.wait(TICK):
            return
        with suppress(psutil.Error):
            self._watch(psutil.Process(self.pid), psutil.Process(self.worker.family))
        # The worker is dead, but a child of its own may be holding the pipe open.
        if not self.done.wait(TICK):
            self.worker.kill()

    def _watch(self, process: psutil.Process, family: psutil.Process) -> None:
        allowed = self.memory_bytes + IMPORTS_ALLOWANCE
        then, cpu_then = time.monotonic(), sum(process.cpu_times()[:2])
        while not self.done.wait(TICK):
            now, cpu, status = time.monotonic(), sum(process.cpu_times()[:2]), process.status()
            if status == psutil.STATUS_ZOMBIE:
                return
            charge = _charge(now - then, cpu - cpu_then, status)
            then, cpu_then = now, cpu
            if (turn := self.turn) is None:
                continue
            turn.spent += charge
            if _holds_more_than(family, allowed):
                turn.verdict, turn.killed = "memory", True
                self.worker.kill()
            elif turn.spent > turn.seconds + GRACE and turn.verdict:
                turn.killed = True
                self.worker.kill()
            elif turn.spent > turn.seconds and not turn.verdict:
                turn.verdict = "timeout"
                threading.Thread(target=self.interrupt, daemon=True).start()  # It could block.


def _charge(wall: float, cpu: float, status: str) -> float:
    """Time spent computing or sleeping counts. Time spent waiting for a free core does not."""
    # Windows calls every live process running.
    asleep = status != psutil.STATUS_RUNNING or (psutil.WINDOWS and not cpu)
    return wall if asleep else max(min(cpu, wall), LEAST_SHARE * wall)


def _holds_more_than(family: psutil.Process, allowed: int) -> bool:
    processes = [family, *family.children(recursive=True)]

    def total(measure: Callable[[psutil.Process], int]) -> int:
        held = 0
        for process in processes:
            with suppress(psutil.Error):
                held += measure(process)
        return held

    def fair_share(process: psutil.Process) -> int:
        memory = process.memory_full_info()
        return int(getattr(memory, "pss", memory.uss))

    # The quick measure counts shared pages once for each process, so confirm with the slow one.
    return (
        total(lambda process: process.memory_info().rss) > allowed and total(fair_share) > allowed
    )
