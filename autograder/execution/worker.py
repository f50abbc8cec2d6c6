"""The process that runs cells: one request in and one reply out, each a line of JSON."""

import _thread
import os
import queue
import signal
import sys
import threading
from dataclasses import asdict
from json import JSONDecoder, JSONEncoder
from types import FrameType
from typing import IO, Any, NoReturn

from autograder.execution.evaluate import stack_of
from autograder.execution.records import Code
from autograder.execution.shell import Shell

# Bound now, so that a cell which patches `json` does not reach them.
_encode, _decode = JSONEncoder(default=str, skipkeys=True).encode, JSONDecoder().decode


def serve(shell: Shell, requests: IO[bytes], replies: IO[bytes], pid: int) -> NoReturn:
    """Run cells until the other end hangs up. `pid` is this process as the other end knows it."""
    pending: queue.SimpleQueue[dict[str, Any]] = queue.SimpleQueue()
    sending, own_pid, run = threading.Lock(), os.getpid(), shell.run

    def send(message: dict[str, Any]) -> None:
        if os.getpid() != own_pid:  # A cell forked, and its child has fallen out of the cell.
            os._exit(0)
        with sending:
            replies.write(_encode(message).encode() + b"\n")
            replies.flush()

    def listen() -> None:
        # A thread can interrupt a cell on every system, and can say where it was stuck even if
        # the cell swallows the interrupt.
        try:
            for line in requests:
                request = _decode(line.decode())
                if "code" in request:
                    pending.put(request)
                else:
                    frame = sys._current_frames()[threading.main_thread().ident or 0]
                    send({"stuck": [asdict(place) for place in stack_of(frame)]})
                    _thread.interrupt_main()
        finally:
            os._exit(0)

    def interrupt(number: int, frame: FrameType | None) -> None:
        if frame and stack_of(frame):
            raise KeyboardInterrupt

    threading.Thread(target=listen, daemon=True).start()
    sys.path.insert(0, "")
    send({"pid": pid})
    while True:
        signal.signal(signal.SIGINT, interrupt)
        request = pending.get()
        outcome = run(Code(**request["code"]), request["output_budget"])
        failure = outcome.failure and asdict(outcome.failure)
        send({**vars(outcome), "failure": failure, "ticket": request["ticket"]})


def main() -> NoReturn:
    # Take the pipes for ourselves, so that neither `input()` nor C code's printing meets them.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nothing = os.open(os.devnull, os.O_RDWR)
    for standard in (0, 1, 2):
        os.dup2(nothing, standard)
    serve(Shell(), requests, replies, os.getpid())
