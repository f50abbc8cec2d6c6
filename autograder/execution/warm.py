"""The runner for untrusted code on Linux: confined workers, forked from a warm process."""

import json
import os
import site
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from autograder import course
from autograder.errors import UserError
from autograder.execution.records import Limits
from autograder.execution.runner import WORKER_ENVIRONMENT, Files, StartWorker, Worker, write_files

# What Python and the numerical libraries need in order to load. No other variable is passed on.
_INHERITED = ("PYTHONPATH", "LD_LIBRARY_PATH", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "TZ")


class CannotConfine(UserError):
    """This system does not offer what confinement needs. The message is the step that failed."""


@dataclass(frozen=True)
class Setup:
    imports: tuple[str, ...] = ()
    hidden: tuple[str, ...] = ()  # Paths to keep out of sight even if they lie within Python's.
    limits: Limits = field(default_factory=Limits)
    guarded: bool = False  # Whether to look for tampering.
    asked_for: tuple[str, ...] = ()  # Names that the student is meant to define.


class WarmRunner:
    """Serves one folder at a time. Use one runner for each thread."""

    def __init__(self, setup: Setup) -> None:
        if sys.platform != "linux":
            raise CannotConfine("this system is not Linux")
        self.control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            start = "from autograder.execution.server import main; main()"
            self.server = subprocess.Popen(
                [sys.executable, "-P", "-c", start, str(theirs.fileno())],
                cwd="/",
                env=_environment(),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            )
        # A copy of the package without the course has site-packages for its root.
        hidden = (*setup.hidden, *[str(course.ROOT)] * course.SOLUTIONS.is_dir())
        self.control.send(json.dumps({**asdict(setup), "hidden": hidden}).encode())
        if (answer := self.control.recv(2**12)) != b"ready":
            self.close()
            raise CannotConfine(answer.decode() or "the confined process ended as it started")

    @contextmanager
    def folder(self, files: Files) -> Iterator[StartWorker]:
        self.control.send(b"folder")
        (handle,) = socket.recv_fds(self.control, 16, 1)[1]
        try:
            folder = Path(f"/proc/self/fd/{handle}")
            write_files(folder, files)
            for path in [folder, *(folder.rglob("*") if files else ())]:
                path.chmod(0o777)  # Under root, the worker is another user.
            yield self._start
        finally:
            os.close(handle)
            with suppress(OSError):
                self.control.send(b"done")

    @contextmanager
    def _start(self) -> Iterator[Worker]:
        ours, theirs = socket.socketpair()
        with theirs:
            socket.send_fds(self.control, [b"worker"], [theirs.fileno()])
        running = [True]

        def kill() -> None:
            with suppress(IndexError, OSError):
                running.pop()
                ours.shutdown(socket.SHUT_RDWR)
                self.control.send(b"stop")

        requests, replies = ours.makefile("wb"), ours.makefile("rb")
        try:
            yield Worker(requests, replies, self.server.pid, kill)
        finally:
            kill()
            for end in (requests, replies, ours):
                with suppress(OSError):
                    end.close()

    def close(self) -> None:
        with suppress(OSError):
            self.control.shutdown(socket.SHUT_RDWR)
        self.control.close()
        self.server.wait()


def _environment() -> dict[str, str]:
    return {
        **{name: os.environ[name] for name in _INHERITED if name in os.environ},
        **WORKER_ENVIRONMENT,
        "PATH": f"{Path(sys.executable).parent}:/usr/local/bin:/usr/bin:/bin",
        "HOME": "/tmp",
        "USER": "student",
        "LANG": "C.UTF-8",
        "PYTHONUSERBASE": site.getuserbase(),
    }
