"""A source notebook as challenges: a prompt, an answer and the checks that follow it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import takewhile
from pathlib import Path

from autograder.notebooks import regions
from autograder.notebooks.cells import Cell, read_cells

_HINT = re.compile(r"<details>\s*<summary>Hint.*?</summary>(.*?)</details>", re.S)
_TITLE = re.compile(r"\A#+ *(?:\d+\. *)?(.*)\n?")


@dataclass(frozen=True)
class Check:
    challenge: str
    cell: Cell

    @property
    def name(self) -> str:
        return self.cell.grade_id.removeprefix(f"{self.challenge}-")

    @property
    def tier(self) -> str:
        return "edge" if "edge" in self.cell.tags else "core"

    @property
    def claim(self) -> str:
        """What passing shows: the comment that the cell opens with."""
        lines = self.cell.as_released.splitlines()
        comment = takewhile(lambda line: line.startswith("# "), lines)
        text = " ".join(line[2:] for line in comment).removeprefix("Hidden check: ")
        return text[:1].upper() + text[1:]


@dataclass(frozen=True)
class Challenge:
    id: str
    title: str
    prompt: str
    hints: tuple[str, ...]
    answer: Cell
    checks: tuple[Check, ...]
    prompt_cell: Cell | None
    draw: Cell | None  # In an applied challenge, the cell between the prompt and the answer.

    @cached_property
    def case_name(self) -> str:
        """The variable in which an applied challenge's case arrives."""
        names = re.findall(r"^(\w+) = (?:draw\(|\{)", self.draw.source if self.draw else "", re.M)
        return str(names[-1]) if names else ""

    @cached_property
    def stub(self) -> str:
        return self.answer.as_released

    @cached_property
    def names(self) -> set[str]:
        """What the learner is asked to define."""
        if named := replace(self.answer, source=self.stub).defines:
            return named
        tested = " ".join(check.cell.source for check in self.checks)
        return self.answer.defines & set(re.findall(r"\w+", tested))

    @property
    def cells(self) -> list[Cell]:
        above = filter(None, [self.prompt_cell, self.draw])
        return [*above, self.answer, *(check.cell for check in self.checks)]

    @property
    def solution(self) -> str:
        return regions.unmarked(self.answer.source)

    @property
    def points(self) -> float:
        return sum(check.cell.points for check in self.checks)


@dataclass(frozen=True)
class Source:
    path: Path
    cells: tuple[Cell, ...]
    challenges: tuple[Challenge, ...]
    checks: tuple[Check, ...]  # Those of the challenges, and any that precede the first answer.

    @property
    def assignment(self) -> str:
        return self.path.parent.name

    @property
    def given(self) -> list[Cell]:
        """The code that the learner gets ready-made."""
        return [c for c in self.cells if c.kind == "code" and not (c.is_answer or c.is_check)]

    @property
    def definitions(self) -> list[Cell]:
        """The given code and the solutions, but for the applied ones, which are scripts."""
        applied = {each.id for each in self.challenges if each.draw}
        code = (cell for cell in self.cells if cell.kind == "code" and not cell.is_check)
        return [cell for cell in code if cell.grade_id not in applied]

    def only(self, challenges: Sequence[Challenge]) -> Source:
        checks = tuple(check for each in challenges for check in each.checks)
        return replace(self, challenges=tuple(challenges), checks=checks)


def without_hints(prompt: str) -> str:
    return _HINT.sub("", prompt).strip()


def read_source(path: Path) -> Source:
    return source_of(path, read_cells(path))


def source_of(path: Path, cells: list[Cell]) -> Source:
    checks, challenge = [], ""
    for cell in cells:
        if cell.is_answer and cell.kind == "code":
            challenge = cell.grade_id
        elif cell.is_check:
            checks.append(Check(challenge or cell.grade_id, cell))
    challenges = [
        _challenge(cells[max(0, at - 2) : at], cell, checks)
        for at, cell in enumerate(cells)
        if cell.is_answer and cell.kind == "code"
    ]
    return Source(path, tuple(cells), tuple(challenges), tuple(checks))


def _challenge(above: list[Cell], answer: Cell, checks: list[Check]) -> Challenge:
    draw = above.pop() if above and above[-1].is_draw else None
    prompt = (
        above[-1] if above and above[-1].kind == "markdown" and not above[-1].is_answer else None
    )
    text = prompt.source if prompt else ""
    title = _TITLE.match(text)
    return Challenge(
        id=answer.grade_id,
        title=title[1] if title else answer.grade_id,
        prompt=without_hints(_TITLE.sub("", text)),
        hints=tuple(hint.strip() for hint in _HINT.findall(text)),
        answer=answer,
        checks=tuple(check for check in checks if check.challenge == answer.grade_id),
        prompt_cell=prompt,
        draw=draw,
    )
