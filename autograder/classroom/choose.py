"""Decide which of a student's files is their answer to each notebook."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

from autograder.classroom.assignment import Notebook
from autograder.classroom.names import is_notebook, is_script, named_for
from autograder.errors import UserError
from autograder.notebooks.cells import Cell, parse_cells, salvage_cells
from autograder.notebooks.graft import answered_in, answered_otherwise, graft
from autograder.notebooks.recognise import attempted
from autograder.notebooks.script import parse_script
from autograder.notebooks.source import Source

MAX_CANDIDATES = 50


@dataclass(frozen=True)
class Choice:
    file: str | None = None  # None if there is nothing to grade.
    cells: list[Cell] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    in_doubt: bool = False
    # By challenge, a file that was not graded and has a different answer.
    elsewhere: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class _Candidate:
    cells: list[Cell]
    damage: str = ""


def choose(notebooks: Sequence[Notebook], files: Mapping[str, bytes]) -> list[Choice]:
    scripts = {}
    for name in sorted(filter(is_script, files))[:MAX_CANDIDATES]:
        with suppress(UserError):
            scripts[name] = parse_script(files[name], PurePosixPath(name))
    expected = [f"{notebook.name}.ipynb" for notebook in notebooks]
    names = sorted(filter(is_notebook, files), key=lambda name: (name not in expected, name))
    candidates = {name: _read(name, files[name]) for name in names[:MAX_CANDIDATES]}
    choices = _among_notebooks(notebooks, candidates, files)
    spare = {n: c.cells for n, c in candidates.items() if all(n != each.file for each in choices)}
    return [
        _with_spare(each.source, _with_scripts(each.source, choice, scripts), spare | scripts)
        for each, choice in zip(notebooks, choices, strict=True)
    ]


def _among_notebooks(
    notebooks: Sequence[Notebook], candidates: dict[str, _Candidate], files: Mapping[str, bytes]
) -> list[Choice]:
    expected = [f"{notebook.name}.ipynb" for notebook in notebooks]
    if (
        len(expected) == 1
        and list(candidates) == expected
        and not any(c.damage for c in candidates.values())
    ):
        return [Choice(name, candidates[name].cells) for name in expected]

    # A file belongs to the notebook that it is named for, unless it answers only another.
    answered = {
        name: [len(attempted(notebook.source, candidate.cells)) for notebook in notebooks]
        for name, candidate in candidates.items()
    }

    def owner(name: str) -> int:
        base = named_for(name, expected) or name.rpartition("/")[2]
        if base in expected and (answered[name][expected.index(base)] or not any(answered[name])):
            return expected.index(base)
        stems = [notebook.name.casefold() in base.casefold() for notebook in notebooks]
        return max(range(len(notebooks)), key=lambda at: (answered[name][at], stems[at]))

    choices = []
    for at, wanted in enumerate(expected):
        own = {n: (c, answered[n][at]) for n, c in candidates.items() if owner(n) == at}
        # With no file of its own, it may have been pasted into another notebook's.
        joined = {n: (c, answered[n][at]) for n, c in candidates.items() if answered[n][at]}
        choice = _best(wanted, own or joined, files)
        is_misplaced = choice.file != wanted and choice.file in expected
        choices.append(replace(choice, in_doubt=True) if is_misplaced else choice)
    return choices


def _with_scripts(source: Source, choice: Choice, scripts: dict[str, list[Cell]]) -> Choice:
    """Answers that the notebook lacks come from the .py files, the fullest first."""
    for name in sorted(scripts, key=lambda name: -len(answered_in(source, scripts[name]))):
        if cells := graft(source, choice.cells, scripts[name]):
            note = f"`{name}` has answers that no notebook has, and those were graded."
            kept = choice if attempted(source, choice.cells) else Choice(name)
            choice = Choice(kept.file, cells, [*kept.notes, note], in_doubt=True)
    return choice


def _with_spare(source: Source, choice: Choice, spare: dict[str, list[Cell]]) -> Choice:
    elsewhere = {
        challenge.id: name
        for name, cells in spare.items()
        for challenge in answered_otherwise(source, choice.cells, cells)
    }
    return replace(choice, elsewhere=elsewhere)


def _read(name: str, content: bytes) -> _Candidate:
    try:
        return _Candidate(parse_cells(content, f"`{name}`"))
    except UserError as error:
        return _Candidate(salvage_cells(content), str(error))


def _best(
    wanted: str, candidates: dict[str, tuple[_Candidate, int]], files: Mapping[str, bytes]
) -> Choice:
    usable = {n: count for n, (c, count) in candidates.items() if count or not c.damage}
    if not usable:
        others = ", ".join(f"`{name}`" for name in sorted(files)[:5]) or "no file"
        damage = [candidate.damage for candidate, _ in candidates.values()]
        return Choice(notes=damage or [f"`{wanted}` was not handed in. Found: {others}."])

    def is_named_right(name: str) -> bool:
        return named_for(name, [wanted]) is not None

    name = max(usable, key=lambda n: (is_named_right(n) and usable[n] > 0, usable[n], n == wanted))
    chosen = candidates[name][0]
    texts = {n: [cell.source for cell in c.cells] for n, (c, _) in candidates.items()}
    rivals = [n for n, count in usable.items() if count and texts[n] != texts[name]]
    rivals += [n for n in candidates if n not in usable]
    notes = []
    if name != wanted or rivals:
        notes.append(f"Graded `{name}`" + f" as `{wanted}`" * (name != wanted) + ".")
    if rivals:
        notes.append(f"It could also have been {', '.join(f'`{n}`' for n in rivals)}.")
    if chosen.damage:
        notes.append(
            f"`{name}` is cut off or damaged. Its first {len(chosen.cells)} cells were graded."
        )
    # The right name settles it, unless another file has that too, or has more of the answers.
    is_settled = is_named_right(name) and not any(
        is_named_right(rival) or usable.get(rival, 0) > usable[name] for rival in rivals
    )
    return Choice(name, chosen.cells, notes, bool(chosen.damage or (rivals and not is_settled)))
