"""A class folder, as its nbgrader configuration lays it out."""

import glob
import os
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import chdir, contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout
from jupyter_core.paths import jupyter_config_path
from nbgrader.coursedir import CourseDirectory
from nbgrader.preprocessors import Execute
from traitlets.config import Config
from traitlets.config.loader import PyFileConfigLoader

from autograder import course
from autograder.errors import UserError
from autograder.execution.records import Limits

CONFIG = "nbgrader_config.py"
# `c.Bayes.NAME`: the field of Limits that it sets, and its unit.
_LIMITS = {
    "memory_mb": ("memory_bytes", 2**20),
    "output_mb": ("output_bytes", 2**20),
    "disk_mb": ("disk_bytes", 2**20),
    "processes": ("processes", 1),
}
_NO_TIMEOUT = 3600  # What nbgrader's "no limit" means here, so that grading always ends.


@dataclass(frozen=True)
class ClassFolder:
    config: Config
    layout: CourseDirectory

    @property
    def root(self) -> Path:
        return Path(self.layout.root)

    @property
    def submitted(self) -> Path:
        """The folder that holds every student's work, however the layout is arranged."""
        return Path(str(self.path("submitted", "\0", "\0")).partition("\0")[0] + "_").parent

    def path(self, step: str, assignment: str, student: str = ".") -> Path:
        """`step` is source, release, submitted, autograded or feedback."""
        name = getattr(self.layout, f"{step}_directory")
        return Path(os.path.normpath(self.layout.format_path(name, student, assignment)))

    def assignments(self, wanted: Sequence[str] = ()) -> list[str]:
        found = self._matches(lambda name: self.path("source", name))
        names = [name for name in found if course.notebooks_in(self.path("source", name))]
        if not names:
            raise UserError(
                f"{self.path('source', '.')} holds no assignment. Go to a class folder, name one "
                "with --course, or make one with `bayes init`."
            )
        return course.chosen(names, wanted, self.path("source", "."))

    def students(self, assignment: str) -> list[str]:
        """Those who have a folder for this assignment in `submitted`."""
        left_out = self.layout.student_id_exclude.split(",")
        found = self._matches(lambda name: self.path("submitted", assignment, name))
        return [student for student in found if student not in left_out]

    def _matches(self, path_of: Callable[[str], Path]) -> list[str]:
        before, _, after = str(path_of("\0")).partition("\0")
        pattern = re.compile(f"{re.escape(before)}(.+){re.escape(after)}")
        paths = glob.glob(f"{glob.escape(before)}*{glob.escape(after)}")
        return sorted(m[1] for p in paths if not os.path.isfile(p) and (m := pattern.fullmatch(p)))

    @property
    def limits(self) -> Limits:
        seconds = Execute(config=self.config).timeout
        settings = {}
        for name, value in self.config.get("Bayes", {}).items():
            if name not in _LIMITS or not isinstance(value, int | float) or not value > 0:
                raise UserError(
                    f"{self.root / CONFIG} sets c.Bayes.{name} to {value!r}. "
                    f"Give a positive number to one of: {', '.join(_LIMITS)}."
                )
            field, unit = _LIMITS[name]
            settings[field] = int(value * unit)
        return Limits(seconds if seconds and seconds > 0 else _NO_TIMEOUT, None, **settings)

    @contextmanager
    def locked(self, on_wait: Callable[[], None]) -> Iterator[None]:
        """Two commands at once take turns. The system frees the lock if its holder is killed."""
        lock = FileLock(self.root / ".bayes.lock")
        try:
            lock.acquire(blocking=False)
        except Timeout:
            on_wait()
            lock.acquire()
        try:
            yield
        finally:
            lock.release()


def open_folder(path: Path) -> ClassFolder:
    path = path.resolve()
    config = Config()
    with chdir(path):
        # A late-penalty plugin lives beside the configuration, and is imported by name later.
        sys.path.append(str(path))
        for folder in [*reversed(jupyter_config_path()), str(path)]:
            if (file := Path(folder, CONFIG)).is_file():
                try:
                    config.merge(PyFileConfigLoader(str(file)).load_config())
                except Exception as error:
                    raise UserError(f"{file} fails when run: {error!r}. Mend it.") from error
        layout = CourseDirectory(config=config)
        layout.root = os.path.abspath(layout.root)
    return ClassFolder(config, layout)
