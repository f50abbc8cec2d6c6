"""The stored record of everything drawn for an assignment. docs/formats.md describes the file."""

import json
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from autograder.notebooks.editions import Draw, varied
from autograder.notebooks.source import Source, read_source
from autograder.notebooks.stored import read_stored

FORMAT = 1
_SETTINGS = ("seed", "each_student", "released")


@dataclass(frozen=True)
class Draws:
    seed: str | None = None  # That of the edition released last.
    each_student: bool = False
    draws: list[Draw] = field(default_factory=list)  # Oldest first.
    released: bool = False  # False while it holds only what `bayes init` copied in.

    @cached_property
    def latest(self) -> dict[tuple[str | None, str], Draw]:
        """By seed and student."""
        return {(draw.seed, draw.student): draw for draw in self.draws}

    @property
    def public(self) -> Draw:
        return self.latest.get((None, ""), Draw())

    def released_to(self, student: str) -> Draw | None:
        if self.seed is None:
            return self.public
        return self.latest.get((self.seed, student if self.each_student else ""))

    def graded_against(self, student: str) -> Draw:
        return self.released_to(student) or self.public

    def to_bytes(self) -> bytes:
        head = {"format": FORMAT, **{name: getattr(self, name) for name in _SETTINGS}}
        draws = ",\n".join(json.dumps(vars(draw)) for draw in self.draws)
        return f'{json.dumps(head)[:-1]}, "draws": [\n{draws}\n]}}\n'.encode()


def draws_path(root: Path, assignment: str) -> Path:
    return root / "editions" / f"{assignment}.json"


def read_draws(path: Path) -> Draws:
    advice = (
        "It records what each student was given: restore it from a backup, or delete it and "
        "release again with the same seed and roster."
    )
    return read_stored(path, FORMAT, _parsed, advice) if path.exists() else Draws()


def _parsed(stored: dict[str, Any]) -> Draws:
    draws = [Draw(**draw) for draw in stored["draws"]]
    return Draws(draws=draws, **{name: stored[name] for name in _SETTINGS})


def read_public(path: Path) -> Source:
    """A source notebook, with the cases of the public edition."""
    assignment = path.resolve().parent
    return varied(
        read_source(path), read_draws(draws_path(assignment.parents[1], assignment.name)).public
    )
