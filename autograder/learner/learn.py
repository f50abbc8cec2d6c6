"""Lay out the exercises for a learner, without touching what is already there."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

from autograder import course
from autograder.errors import UserError


def lay_out(folder: Path) -> list[Path]:
    """Copy each exercise file that `folder` lacks, and return the new ones."""
    added = []
    try:
        for assignment in course.assignments_in(course.EXERCISES):
            for original in course.files_in(assignment):
                copy = folder / original.relative_to(course.EXERCISES)
                if not copy.exists():
                    copy.parent.mkdir(parents=True, exist_ok=True)
                    added.append(shutil.copyfile(original, copy))
    except OSError as error:
        raise UserError(f"Cannot write to {folder}: {error.strerror}. Name another.") from error
    return added


def open_lab(folder: Path) -> int:
    """Run JupyterLab until it is closed, and return its exit status."""
    # So that the kernel is this Python, and `bayes` works in JupyterLab's terminal.
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
    command = [sys.executable, "-m", "jupyterlab", "--allow-root"]
    with subprocess.Popen(command, cwd=folder, env={**os.environ, "PATH": path}) as lab:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # JupyterLab asks before it shuts down.
        return lab.wait()
