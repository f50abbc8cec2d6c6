"""The runner for trusted code on any system: a new Python process each time, not confined."""

import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from autograder.execution.runner import WORKER_ENVIRONMENT, Files, StartWorker, Worker, write_files

_START = "import sys; sys.path += sys.argv[1:]; del sys.argv[1:]; from autograder.execution.worker import main; main()"  # noqa: E501


class SpawnedRunner:
    def __init__(self, import_from: Sequence[Path] = ()) -> None:
        self.import_from = [str(folder.resolve()) for folder in import_from]

    @contextmanager
    def folder(self, files: Files) -> Iterator[StartWorker]:
        with TemporaryDirectory(prefix="bayes-", ignore_cleanup_errors=True) as scratch:
            folder = Path(scratch, "submission")
            folder.mkdir()
            write_files(folder, files)
            yield partial(self._start, folder)

    def close(self) -> None:
        """Nothing outlives a folder."""

    @contextmanager
    def _start(self, folder: Path) -> Iterator[Worker]:
        process = subprocess.Popen(
            [sys.executable, "-P", "-c", _START, *self.import_from],
            cwd=folder,
            env={**os.environ, **WORKER_ENVIRONMENT, "IPYTHONDIR": str(folder.parent)},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        assert process.stdin and process.stdout
        kill = partial(_kill_family, psutil.Process(process.pid))
        with suppress(BrokenPipeError), process:
            try:
                yield Worker(process.stdin, process.stdout, process.pid, kill)
            finally:
                kill()


def _kill_family(head: psutil.Process) -> None:
    with suppress(psutil.Error):
        for process in [*head.children(recursive=True), head]:
            with suppress(psutil.Error):
                process.kill()
