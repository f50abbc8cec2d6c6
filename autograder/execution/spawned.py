"""The runner for trusted code on any system: a new Python process each time, not confined."""

import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from autograder.execution.runner import WORKER_ENVIRONMENT, Files, StartWorker, Worker, write_files

_START = "import sys; sys.path += sys.argv[1:]; del sys.argv[1:]; from autograder.execution.worker import main; main()"  # noqa: E501


@dataclass(frozen=True)
class OtherUser:
    """For root to run cells as a user who owns nothing, where file permissions are all there is."""

    uid: int


class SpawnedRunner:
    def __init__(self, import_from: Sequence[Path] = (), user: OtherUser | None = None) -> None:
        self.user = user
        self.import_from = [str(folder.resolve()) for folder in import_from]

    @contextmanager
    def folder(self, files: Files) -> Iterator[StartWorker]:
        with TemporaryDirectory(prefix="bayes-", ignore_cleanup_errors=True) as scratch:
            folder = Path(scratch, "submission")
            folder.mkdir()
            write_files(folder, files)
            if self.user:
                for path in [folder.parent, *folder.parent.rglob("*")]:
                    os.chown(path, self.user.uid, self.user.uid)
            yield partial(self._start, folder)

    def close(self) -> None:
        """Nothing outlives a folder."""

    @contextmanager
    def _start(self, folder: Path) -> Iterator[Worker]:
        uid = self.user.uid if self.user else None
        inherited = {"PATH": os.defpath, "HOME": str(folder.parent)} if self.user else os.environ
        process = subprocess.Popen(
            [sys.executable, "-P", "-c", _START, *self.import_from],
            cwd=folder,
            env={**inherited, **WORKER_ENVIRONMENT, "IPYTHONDIR": str(folder.parent)},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            user=uid,
            group=uid,
            extra_groups=[] if self.user else None,
        )
        assert process.stdin and process.stdout
        kill = partial(_kill_family, psutil.Process(process.pid), uid)
        with suppress(BrokenPipeError), process:
            try:
                yield Worker(process.stdin, process.stdout, process.pid, kill)
            finally:
                kill()


def _kill_family(head: psutil.Process, uid: int | None) -> None:
    family = [head]
    with suppress(psutil.Error):
        family += head.children(recursive=True)
    if uid is not None:  # This finds those that have detached themselves too.
        everyone = psutil.process_iter(["uids"])
        family += [each for each in everyone if each.info["uids"] and each.info["uids"].real == uid]
    for process in family:
        with suppress(psutil.Error):
            process.kill()
