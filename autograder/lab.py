"""In a notebook: `from autograder.lab import check; check()`."""

import random
import sys
from pathlib import Path
from typing import Any

import numpy as np
from IPython.core.getipython import get_ipython

from autograder.cli.verdicts import print_report
from autograder.course import source_folder
from autograder.errors import UserError
from autograder.learner.check import read_course
from autograder.learner.memory import check_memory


def check(*challenges: Any, hints: int = 0, course: str | None = None) -> None:
    """Check the answers that you have run: those named, or else all of this notebook's.

    `check("normalize", hints=1)` also opens that challenge's first hint.
    """
    names = [getattr(each, "__name__", each) for each in challenges]
    try:
        if (shell := get_ipython()) is None:
            raise UserError("This works in a notebook. In a terminal, run `bayes check FILE`.")
        if not all(isinstance(name, str) for name in names):
            raise UserError('Name each challenge in quotes, as in check("normalize").')
        sources = read_course(source_folder(Path(course) if course else None))
        # The checks seed the global generators, which the learner's own cells must not feel.
        python_state, numpy_state = random.getstate(), np.random.get_state()
        report = check_memory(shell, sources, names)
        random.setstate(python_state)
        np.random.set_state(numpy_state)
        print_report(report, hints, "hints=1")
    except UserError as error:
        print(error, file=sys.stderr)
