"""Turn a merged notebook into the cells to run."""

import ast
import symtable
import warnings
from collections.abc import Iterable
from contextlib import suppress

from autograder.execution.records import Code
from autograder.notebooks.cells import Cell
from autograder.notebooks.merge import Slot
from autograder.notebooks.source import Source


def cells_to_run(source: Source, slots: list[Slot], *, isolate_checks: bool = False) -> list[Code]:
    """The code cells, each named by its slot's position."""
    challenge_of = {check.cell.grade_id: check.challenge for check in source.checks}
    return [
        Code(
            name=str(position),
            source=slot.cell.source,
            trusted=not slot.is_students,
            isolated=isolate_checks and not slot.is_students and slot.cell.is_check,
            group="" if slot.is_students else challenge_of.get(slot.cell.grade_id, ""),
        )
        for position, slot in enumerate(slots)
        if slot.cell.kind == "code"
    ]


def imports_of(sources: Iterable[str], unless_in: Iterable[str]) -> tuple[str, ...]:
    """The modules that this code may import, in order, for a warm process to load ahead.

    A module that is among the files `unless_in` is the assignment's own, and is left out.
    """
    names: list[str] = []
    for line in (line.strip() for source in sources for line in source.splitlines()):
        if not line.startswith(("import ", "from ")):
            continue
        try:
            statement = ast.parse(line.replace("(", "_ #") if line.endswith("(") else line).body[0]
        except SyntaxError:
            continue
        if isinstance(statement, ast.Import):
            names += [alias.name for alias in statement.names]
        elif isinstance(statement, ast.ImportFrom) and statement.module and not statement.level:
            names += [statement.module, *(f"{statement.module}.{a.name}" for a in statement.names)]
    if "numpy" in names:
        names.append("numpy.random")  # NumPy loads it on first use, too late to be seeded.
    own = {path.partition("/")[0].removesuffix(".py") for path in unless_in}
    return tuple(dict.fromkeys(name for name in names if name.partition(".")[0] not in own))


def students_names(cells: Iterable[Cell]) -> tuple[str, ...]:
    """The names that a student's cells may bind, since the source's own answers do."""
    names: set[str] = set()
    for cell in (cell for cell in cells if cell.kind == "code"):
        if not cell.is_fixed:
            names |= cell.defines
        with suppress(SyntaxError, ValueError), warnings.catch_warnings(action="ignore"):
            names.update(
                symbol.get_name()
                for symbol in symtable.symtable(cell.without_magics, "", "exec").get_symbols()
                # A given function binds its `global` in whichever cell calls it.
                if symbol.is_declared_global() or (symbol.is_assigned() and not cell.is_fixed)
            )
    return tuple(sorted(names))
