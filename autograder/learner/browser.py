"""What the page's worker calls. It runs in Pyodide, and takes and returns JSON."""

import base64
import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

from autograder import colours
from autograder.execution.inprocess import Alarm, run_here
from autograder.execution.records import LEARNER_LIMITS, Outcome
from autograder.grading.explain import explain
from autograder.grading.grade import Outcomes, grade
from autograder.grading.plan import cells_to_run
from autograder.grading.results import advice_on, alike_failures, overall, tidy
from autograder.learner import charts
from autograder.learner.needs import needed, with_needs
from autograder.notebooks.cells import Cell
from autograder.notebooks.merge import Slot, around
from autograder.notebooks.source import Challenge, Source, source_of

LIMITS = replace(LEARNER_LIMITS, output_bytes=20_000)
Request = dict[str, Any]


@dataclass(frozen=True)
class _Chapter:
    source: Source
    folder: str  # Holds its data files.


class Page:
    def __init__(self, set_alarm: Callable[[float], None]) -> None:
        self.chapters: dict[str, _Chapter] = {}

        @contextmanager
        def alarm(seconds: float) -> Iterator[None]:
            set_alarm(seconds)
            try:
                yield
            finally:
                set_alarm(0)

        self.alarm: Alarm = alarm

    def open_chapter(self, name: str, document: str) -> None:
        chapter, folder = json.loads(document), mkdtemp()
        for file, content in chapter["files"].items():
            Path(folder, file).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, file).write_bytes(base64.b64decode(content))
        cells = [Cell(**cell) for cell in chapter["cells"]]
        self.chapters[name] = _Chapter(source_of(Path(name), cells), folder)

    def answer(self, request_json: str) -> str:
        request = json.loads(request_json)
        chapter = self.chapters[request["chapter"]]
        os.chdir(chapter.folder)
        action = {"run": self._run, "check": self._check, "play": self._play}[request["action"]]
        return json.dumps(action(chapter.source, request), allow_nan=False)

    def _run(self, source: Source, request: Request) -> dict[str, Any]:
        slots = around(source, _answer_cells(source, request), [])
        outcomes = self._execute(source, slots, {})
        return {"printed": _printed(slots, outcomes), "error": _first_error(slots, outcomes)}

    def _check(self, source: Source, request: Request) -> dict[str, Any]:
        (challenge,) = (each for each in source.challenges if each.id == request["challenge"])
        cells = _answer_cells(source, request)
        slots = around(source, cells, [challenge], marked=challenge)
        outcomes = self._execute(source, slots, {})
        checks = grade(source, slots, outcomes, LIMITS).checks
        error = _first_error(slots, outcomes)
        # What only the stub names is a default, which the checks replace with their own.
        added = set(request["code"].splitlines()) - set(challenge.stub.splitlines())
        used = with_needs(source, challenge.id, "\n".join(sorted(added)), request["answers"])
        return {
            "verdict": overall(checks),
            "score": tidy(sum(check.points for check in checks)),
            "max_score": tidy(challenge.points),
            "passed": [check.as_json() for check in checks if check.passed],
            "failed": [
                [check.as_json() | {"advice": advice_on(same, checks)} for check in same]
                for same in alike_failures(checks)
            ],
            "uses": [cell.place for cell in cells[:-1] if cell in used],
            "printed": _printed(slots, outcomes),
            "error": "" if any(error in check.hint for check in checks) else error,
        }

    def _play(self, source: Source, request: Request) -> dict[str, Any]:
        """Draw a figure with the learner's passed answers, and the solutions for the rest."""
        own = {name: request["answers"][name] for name in request["own"]}
        published = [each for each in source.challenges if each.id not in own and not each.draw]
        figure = Cell("code", request["source"], place="the figure")
        theirs = needed(" ".join(own), request["answers"], source)
        defined = {name for cell in theirs for name in cell.defines}
        cells = [
            *theirs,
            *(_solution(each) for each in published if not each.names & defined),
            figure,
            Cell(
                "code", f"_chart = {request['name']}(**{request['values']!r})", place="the figure"
            ),
        ]
        slots, namespace = around(source, cells, []), vars(charts) | vars(colours)
        namespace["play"] = lambda **controls: lambda function: function
        outcomes = self._execute(source, slots, namespace)
        if "_chart" not in namespace:
            return {"error": explain(outcomes[len(slots) - 1], slots, LIMITS)}
        return {"chart": asdict(namespace["_chart"])}

    def _execute(self, source: Source, slots: list[Slot], namespace: dict[str, Any]) -> Outcomes:
        namespace["__name__"] = "__main__"
        cells = cells_to_run(source, slots, isolate_checks=True)
        outcomes = run_here(cells, namespace, LIMITS, self.alarm)
        return {at: _with_advice(outcome) for at, outcome in outcomes.items()}


def _with_advice(outcome: Outcome) -> Outcome:
    if not outcome.failure or outcome.failure.kind != "ModuleNotFoundError":
        return outcome
    advice = "The page has only NumPy and the standard library, and no challenge needs more."
    return replace(outcome, failure=replace(outcome.failure, notes=(advice,)))


def _solution(challenge: Challenge) -> Cell:
    return Cell("code", challenge.solution, place=f"the solution of {challenge.id}")


def _answer_cells(source: Source, request: Request) -> list[Cell]:
    return with_needs(source, request["challenge"], request["code"], request["answers"])


def _printed(slots: list[Slot], outcomes: Outcomes) -> str:
    """What the answer printed by itself and under the visible checks."""

    def is_shown(slot: Slot) -> bool:
        is_visible_check = slot.cell.is_check and slot.cell.as_released == slot.cell.source
        return slot.cell.place == "your code" or is_visible_check

    shown: list[Outcome] = [outcome for at, outcome in outcomes.items() if is_shown(slots[at])]
    text = "".join(output["text"] for outcome in shown for output in outcome.outputs)
    return text + "\n[Output was cut.]" * any(outcome.output_cut for outcome in shown)


def _first_error(slots: list[Slot], outcomes: Outcomes) -> str:
    broken = [o for at, o in outcomes.items() if slots[at].is_students and o.ending != "finished"]
    return explain(broken[0], slots, LIMITS) if broken else ""
