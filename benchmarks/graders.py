"""Each grader's whole command on a class folder: the time it takes and the scores it gives."""

import json
import os
import subprocess
import sys
import time
from contextlib import chdir, redirect_stdout
from dataclasses import dataclass
from pathlib import Path

from nbgrader.api import Gradebook
from workloads import Workload

from autograder.notebooks.cells import read_cells
from autograder.notebooks.draws import read_public
from autograder.notebooks.merge import merge


@dataclass(frozen=True)
class Timing:
    seconds: float
    scores: dict[str, float]
    peak_megabytes: float = 0

    @property
    def each(self) -> float:
        return self.seconds / len(self.scores)


def timed(command: list[str | Path], folder: Path) -> tuple[float, float]:
    """Wall seconds, and the peak memory of the largest process in megabytes."""
    path = os.pathsep.join([str(Path(command[0]).parent), os.environ["PATH"]])
    # Without bytecode, a peer that starts Python for each submission would look slower than it is.
    environment = {**os.environ, "PATH": path, "PYTHONDONTWRITEBYTECODE": ""}
    with open(folder / "benchmark.log", "w") as log:
        began = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command} failed:\n{(folder / 'benchmark.log').read_text()[-2000:]}")
    return time.perf_counter() - began, usage.ru_maxrss / 1024


def _scores(folder: Path, assignment: str) -> dict[str, float]:
    with Gradebook(f"sqlite:///{folder / 'gradebook.db'}") as gradebook:
        return {
            each.student_id: each.score for each in gradebook.assignment_submissions(assignment)
        }


def bayes(folder: Path, assignment: str) -> Timing:
    seconds, peak = timed([sys.executable, "-m", "autograder", "grade", assignment], folder)
    return Timing(seconds, _scores(folder, assignment), peak)


def nbgrader(folder: Path, assignment: str) -> Timing:
    steps = ("autograde", "generate_feedback")
    runs = [timed([sys.executable, "-m", "nbgrader", step, assignment], folder) for step in steps]
    return Timing(sum(seconds for seconds, _ in runs), _scores(folder, assignment))


def otter(program: Path, folder: Path, workload: Workload, sample: int) -> Timing:
    """`otter run` takes one submission at a time, so a sample gives its time for each."""
    (folder / "tests").mkdir()
    for each in workload.questions:
        (folder / "tests" / f"{each.name}.py").write_text(
            f"from otter.test_files import test_case\nOK_FORMAT = False\nname = {each.name!r}\n"
            f"@test_case(points=2)\ndef test(env):\n"
            f"    exec({each.visible!r}, env)\n    exec({each.hidden!r}, env)\n"
        )
    timed([program, "generate", "--output-path", "autograder.zip"], folder)
    seconds, scores = 0.0, {}
    for notebook in sorted(folder.glob("submitted/*/*/*.ipynb"))[:sample]:
        seconds += timed([program, "run", "--autograder", "autograder.zip", notebook], folder)[0]
        tests = json.loads((folder / "results.json").read_bytes())["tests"]
        scores[notebook.parts[-3]] = sum(test.get("score", 0) for test in tests)
    return Timing(seconds, scores)


def cells_alone(folder: Path, assignment: str, sample: int = 40) -> float:
    """Mean seconds that a submission's cells take in a plain IPython that has run them before."""
    from IPython.core.interactiveshell import InteractiveShell

    shell = InteractiveShell.instance()
    shell.showtraceback = shell.enable_gui = lambda *args, **kwargs: None
    shell.enable_matplotlib("inline")
    (path,) = (folder / "source" / assignment).glob("*.ipynb")
    source, times = read_public(path), []
    with chdir(path.parent), open(os.devnull, "w") as nothing, redirect_stdout(nothing):
        # If the solution fails here, this is not timing the work that the graders do.
        for cell in (cell for cell in source.cells if cell.kind == "code"):
            shell.run_cell(cell.source).raise_error()
        for notebook in sorted(folder.glob("submitted/*/*/*.ipynb"))[:sample]:
            cells = [slot.cell for slot in merge(source, read_cells(notebook)).slots]
            began = time.perf_counter()
            for cell in (cell for cell in cells if cell.kind == "code"):
                shell.run_cell(cell.source)
            times.append(time.perf_counter() - began)
    return sum(times) / len(times)
