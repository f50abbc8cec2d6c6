"""Which of a reader's other answers must run before one of them."""

import ast
import re
from collections.abc import Collection

from autograder.notebooks.cells import Cell
from autograder.notebooks.source import Source


def with_needs(source: Source, challenge: str, code: str, answers: dict[str, str]) -> list[Cell]:
    """The answer, after those of the learner's other answers that it refers to."""
    others = {each.id: each.stub for each in source.challenges} | answers
    del others[challenge]
    answer = Cell("code", code, place="your code")
    # What a given cell supplies in working order is not replaced by the learner's attempt at it.
    given = {
        n for cell in source.given if "YOUR CODE HERE" not in cell.source for n in cell.defines
    }
    others = {name: text for name, text in others.items() if name not in given}
    return [*needed(code, others, source, answer.defines), answer]


def needed(
    code: str, answers: dict[str, str], source: Source, supplied: Collection[str] = ()
) -> list[Cell]:
    """Only these are run, so that a mistake in one answer cannot hold up an unrelated one."""
    unused = {n: Cell("code", text, place=f"your answer to {n}") for n, text in answers.items()}
    helpers = _given_functions(source)
    cells: list[Cell] = []
    supplied, pending = set(supplied), [code]
    while pending:
        wanted = set(re.findall(r"(?<![.\w])\w+", pending.pop())) - supplied
        pending += [helpers.pop(name) for name in sorted(wanted & helpers.keys())]
        for name in [name for name, cell in unused.items() if _offers(name, cell) & wanted]:
            cell = unused.pop(name)
            cells.insert(0, cell)
            supplied |= cell.defines
            pending.append(cell.source)
    return cells


def _given_functions(source: Source) -> dict[str, str]:
    """These are always there, but may call the learner's answers in their turn."""
    return {
        node.name: ast.unparse(node)
        for cell in source.given
        for node in ast.parse(cell.without_magics).body
        if isinstance(node, ast.FunctionDef | ast.ClassDef)
    }


def _offers(challenge: str, cell: Cell) -> set[str]:
    """Its functions and classes. Its variables have names that any answer might use for its own."""
    return {challenge, *re.findall(r"^(?:def|class) +(\w+)", cell.source, re.M)}
