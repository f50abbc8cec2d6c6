"""Lay out the exercises for a learner, without touching what is already there."""

import os
import signal
import subprocess
import sys
from pathlib import Path

from autograder import course


def lay_out(folder: Path) -> list[Path]:
    return course.copy_new_files(course.EXERCISES, folder)


def open_lab(folder: Path) -> int:
    """Run JupyterLab until it is closed, and return its exit status."""
    course.put_our_programs_on_path()
    # These settings turn off nbgrader's menus and services, which are for teachers.
    settings = [str(Path(__file__).with_name("jupyter")), os.environ.get("JUPYTER_CONFIG_PATH")]
    os.environ["JUPYTER_CONFIG_PATH"] = os.pathsep.join(filter(None, settings))
    with subprocess.Popen([sys.executable, "-m", "jupyterlab", "--allow-root"], cwd=folder) as lab:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # JupyterLab asks before it shuts down.
        return lab.wait()
