"""Made-up assignments and classes for the benchmarks."""

import json
import random
import shutil
import subprocess
import sys
import timeit
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import nbformat

from autograder.notebooks import regions


@dataclass(frozen=True)
class Question:
    name: str
    answer: str
    mistake: tuple[str, str]  # The edit that makes it wrong.
    visible: str
    hidden: str


@dataclass(frozen=True)
class Workload:
    setup: str
    questions: list[Question]


def _function(signature: str, body: str) -> str:
    return f"def {signature}:\n    ### BEGIN SOLUTION\n    {body}\n    ### END SOLUTION"


@cache
def light() -> Workload:
    """An assignment whose cells take about 50 ms on this machine."""
    code = "f = math.exp; n = 100_000; sum(f((i + 0.5) / n) for i in range(n))"
    steps = int(100_000 * 0.05 / min(timeit.repeat(code, "import math", number=1, repeat=20)))
    return Workload(
        "import math\nimport numpy as np",
        [
            Question(
                "mean",
                _function("mean(values)", "return sum(values) / len(values)"),
                ("len(values)", "2"),
                "assert mean([1, 3]) == 2",
                "assert mean([1, 2, 9]) == 4",
            ),
            Question(
                "normalize",
                _function("normalize(weights)", "return np.asarray(weights) / np.sum(weights)"),
                ("np.sum(weights)", "4"),
                "assert np.allclose(normalize([2, 2]), 0.5)",
                "assert np.allclose(normalize([1, 4]), [0.2, 0.8])",
            ),
            Question(
                "odds",
                _function("odds(p)", "return p / (1 - p)"),
                ("(1 - p)", "p"),
                "assert odds(0.5) == 1",
                "assert math.isclose(odds(0.2), 0.25)",
            ),
            Question(
                "area",
                _function("area(f, n)", "return sum(f((i + 0.5) / n) for i in range(n)) / n"),
                ("0.5", "1"),
                "assert math.isclose(area(lambda x: 1, 10), 1)",
                # Nearly all of the cells' time is here.
                f"assert math.isclose(area(math.exp, {steps}), math.e - 1, rel_tol=1e-9)",
            ),
        ],
    )


PLOTS = Workload(
    "import matplotlib.pyplot as plt\nimport numpy as np\nimport pandas as pd\n\n"
    'table = pd.DataFrame({"group": np.arange(600) % 3, "x": np.arange(600.0)})',
    [
        Question(
            "group_means",
            _function("group_means(table)", 'return table.groupby("group")["x"].mean()'),
            ("mean()", "sum()"),
            "assert len(group_means(table)) == 3",
            "assert group_means(table)[0] == 298.5",
        ),
        Question(
            "histogram",
            _function("histogram(table)", 'return table["x"].plot.hist(bins=20)'),
            ("20", "10"),
            'ax = histogram(table)\nassert ax.get_ylabel() == "Frequency"',
            "assert len(ax.patches) == 20",
        ),
    ],
)


def _cell(source: str, name: str, **flags: float) -> nbformat.NotebookNode:
    plain = {"grade": False, "solution": False, "locked": True, "task": False}
    metadata = {"nbgrader": {**plain, "grade_id": name, "schema_version": 3, **flags}}
    return nbformat.v4.new_code_cell(source, metadata=metadata)


def source_notebook(workload: Workload) -> nbformat.NotebookNode:
    cells = [_cell(workload.setup, "setup")]
    for each in workload.questions:
        test = f"{each.visible}\n### BEGIN HIDDEN TESTS\n{each.hidden}\n### END HIDDEN TESTS"
        cells += [
            nbformat.v4.new_markdown_cell(f"Write `{each.name}`."),
            _cell(each.answer, each.name, solution=True, locked=False),
            _cell(test, f"test_{each.name}", grade=True, points=2),
        ]
    kernel = {"name": "python3", "language": "python", "display_name": "Python 3"}
    return nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel})


def _signature(number: int) -> str:
    """A harmless line whose structure is this student's alone, so that no two answers are equal."""
    return f"_ = [{', '.join('-1' if digit == '1' else '0' for digit in f'{number:b}')}]"


def make_class(folder: Path, workload: Workload | str, size: int) -> str:
    """A released assignment and `size` submissions. A string names one of our chapters."""
    bayes = [sys.executable, "-m", "autograder"]
    if isinstance(workload, str):
        name, mistakes = workload, {}
        subprocess.run([*bayes, "init", folder, name], check=True, capture_output=True)
    else:
        name, mistakes = "ps1", {each.name: each.mistake for each in workload.questions}
        (folder / "source" / name).mkdir(parents=True)
        nbformat.write(source_notebook(workload), folder / "source" / name / "problems.ipynb")
    subprocess.run([*bayes, "release", "--course", folder], check=True, capture_output=True)

    (path,) = (folder / "source" / name).glob("*.ipynb")
    solutions = {cell.id: regions.unmarked(cell.source) for cell in nbformat.read(path, 4).cells}
    released, rng = folder / "release" / name, random.Random(0)
    for number in range(size):
        notebook = json.loads((released / path.name).read_bytes())
        for cell in notebook["cells"]:
            facts = cell["metadata"].get("nbgrader", {})
            if not facts.get("solution"):
                continue
            # One answer in five is wrong: a mistake where we have one, and else left undone.
            if rng.random() > 0.2:
                cell["source"] = f"{solutions[cell['id']]}\n{_signature(number)}"
            elif facts["grade_id"] in mistakes:
                cell["source"] = solutions[cell["id"]].replace(*mistakes[facts["grade_id"]])
        target = folder / "submitted" / f"s{number:04}" / name
        shutil.copytree(released, target)
        (target / path.name).write_text(json.dumps(notebook))
    return name
