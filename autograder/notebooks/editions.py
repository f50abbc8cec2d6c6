"""Put a drawn case into a source's cells, and find which case a student's notebook holds."""

import ast
import json
import re
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pprint import pformat
from typing import Any

from autograder.notebooks import regions
from autograder.notebooks.cells import Cell
from autograder.notebooks.source import Challenge, Source, source_of

_HIDDEN_START = re.compile(r"^.*BEGIN HIDDEN TESTS.*\n", re.M)


@dataclass(frozen=True)
class Draw:
    """What was drawn for one student, or for a whole class."""

    cases: dict[str, dict[str, Any]] = field(default_factory=dict)  # By challenge.
    keys: dict[str, Any] = field(default_factory=dict)  # The solution's answer to each case.
    check_seed: int = 0
    seed: str | None = None  # None for the public edition.
    student: str = ""
    definition: str = ""  # A digest of the code that drew it.


def varied(source: Source, draw: Draw) -> Source:
    """The source with these cases as plain values, and its hidden checks on this seed."""
    changed: dict[int, Cell] = {}
    for challenge in source.challenges:
        prelude = []
        if draw.check_seed:
            prelude.append(f'__import__("os").environ["BAYES_CHECK_SEED"] = "{draw.check_seed}"')
        if challenge.draw and (case := draw.cases.get(challenge.id)):
            literal = case_literal(challenge, case)
            prelude.append(literal)  # Again, in case the student's code has changed it.
            changed[id(challenge.draw)] = replace(challenge.draw, source=literal, released=literal)
            if prompt := challenge.prompt_cell:
                text = _with_story(prompt.as_released, case["story"])
                changed[id(prompt)] = replace(prompt, source=text, released=text)
        for cell in (check.cell for check in challenge.checks if prelude):
            if challenge.draw or "autograder" in regions.hidden(cell.source):
                changed[id(cell)] = replace(cell, source=_after_hidden_start(cell.source, prelude))
    return source_of(source.path, [changed.get(id(cell), cell) for cell in source.cells])


def case_literal(challenge: Challenge, case: dict[str, Any]) -> str:
    lines = [f"{challenge.case_name} = {{"]
    for name, value in _facts(case).items():
        text = pformat(value, width=76, compact=True, sort_dicts=False)
        lines.append(f"    {json.dumps(name)}: " + text.replace("\n", "\n       ") + ",")
    return "\n".join([*lines, "}"])


def signature(case: dict[str, Any]) -> str:
    """Equal for two cases with the same numbers."""
    return json.dumps(_facts(case), sort_keys=True)


def case_held(challenge: Challenge, handed_in: list[Cell]) -> str | None:
    """The signature of the case that a notebook spells out, if it has one."""
    for cell in (cell for cell in handed_in if challenge.case_name in cell.defines):
        with suppress(SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
            for node in ast.parse(cell.source).body:
                match node:
                    case ast.Assign([ast.Name(challenge.case_name)], ast.Dict() as value):
                        return signature(ast.literal_eval(value))
    return None


def cases_held(source: Source, handed_in: list[Cell]) -> dict[str, str]:
    """By challenge."""
    held = {each.id: case_held(each, handed_in) for each in source.challenges if each.draw}
    return {name: found for name, found in held.items() if found}


def other_cases(draw: Draw, held: dict[str, str]) -> dict[str, str]:
    """Those of the cases held that are not this draw's."""
    own = {name: signature(case) for name, case in draw.cases.items()}
    return {name: found for name, found in held.items() if own.get(name, found) != found}


def _facts(case: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in case.items() if name != "story"}


def _with_story(prompt: str, story: str) -> str:
    heading, _, rest = prompt.partition("\n") if prompt.startswith("#") else ("", "", prompt)
    return "\n\n".join(filter(None, [heading, story.strip(), rest.strip()]))


def _after_hidden_start(text: str, lines: list[str]) -> str:
    return _HIDDEN_START.sub(lambda start: start[0] + "\n".join(lines) + "\n", text, count=1)
