"""Sort the files of a download into students' attempts, by the names that each system gives."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import takewhile

from autograder.classroom.archives import Entry
from autograder.classroom.names import is_notebook, named_for
from autograder.classroom.people import System
from autograder.classroom.roster import Roster

_BLACKBOARD = re.compile(
    r"(?:.*/)?(?P<who>[^/]+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:_(?P<file>[^/]+)|\.txt)"
)
_MOODLE = re.compile(
    r"(?:.*?/)??(?P<name>[^/]*?)_(?P<who>\d+)_assignsubmission_(?:file|onlinetext)_?/?(?P<file>.+)"
)
_CANVAS = re.compile(
    r"(?:.*/)?(?P<name>[^/]*?)_(?P<late>(?:LATE|late)_)?"
    r"(?!20\d\d_[01]?\d_)(?P<who>\d+)_"  # Not a date.
    r"(?:(?P<number>\d+)_(?P<file>[^/]+)|(?P<typed>text\.html|link\.html))"
)
_ANONYMOUS = re.compile(r"(^|/)(LATE_)?anon_[^/]*$")
_RECEIPT = re.compile(r"Name:.*\((.+)\)")


@dataclass
class Attempt:
    who: str  # As the system knows them.
    system: System
    files: dict[str, Entry] = field(default_factory=dict)
    order: str = ""  # Sorts one student's attempts, where the system says which is later.
    time: str = ""
    is_late: bool = False
    is_draft: bool = False
    name: str = ""


@dataclass(frozen=True)
class Download:
    system: System
    attempts: list[Attempt]
    strays: list[str]  # Entries that fit no pattern.


def sort_download(
    entries: list[Entry], assignment: str, notebooks: Sequence[str], roster: Roster
) -> Download:
    anonymous = [entry.name for entry in entries if _ANONYMOUS.search(entry.name)]
    named = [entry for entry in entries if not _ANONYMOUS.search(entry.name)]
    moodle, blackboard, canvas = (_matching(p, named) for p in (_MOODLE, _BLACKBOARD, _CANVAS))
    # Canvas's pattern is loose enough to fit other names, but its download is one flat folder.
    homes = {entry.name.rpartition("/")[0] for entry in named if is_notebook(entry.name)}
    if len(homes) > 1 or roster.find(*(home.rpartition("/")[2] for home in homes)):
        canvas = []
    system: System
    if moodle and len(moodle) >= max(len(blackboard), len(canvas)):
        system, attempts = "moodle", _moodle(moodle)
    elif blackboard and len(blackboard) >= len(canvas):
        system, attempts = "blackboard", _blackboard(blackboard, assignment, roster)
    elif 2 * (len(canvas) + len(anonymous)) >= len(entries):
        system, attempts = "canvas", _canvas(canvas, notebooks)
    else:
        system, attempts = "plain", _plain(named, notebooks, roster)
    placed = {entry.name for attempt in attempts for entry in attempt.files.values()}
    return Download(system, attempts, [e.name for e in entries if e.name not in placed])


Matches = list[tuple[Entry, re.Match[str]]]


def _matching(pattern: re.Pattern[str], entries: list[Entry]) -> Matches:
    return [(entry, match) for entry in entries if (match := pattern.fullmatch(entry.name))]


def _moodle(found: Matches) -> list[Attempt]:
    attempts: dict[tuple[str, str], Attempt] = {}
    for entry, match in found:
        fresh = Attempt(match["who"], "moodle", name=match["name"])
        attempts.setdefault((match["who"], match["name"]), fresh).files[match["file"]] = entry
    return list(attempts.values())


def _canvas(found: Matches, notebooks: Sequence[str]) -> list[Attempt]:
    """A download has one attempt for each student, but may have two copies of a notebook."""
    attempts: dict[str, list[Attempt]] = {}
    for entry, match in sorted(found, key=lambda pair: int(pair[1]["number"] or 0), reverse=True):
        name, own = match["file"] or match["typed"], attempts.setdefault(match["who"], [])
        taken = {named_for(other, notebooks) or other for other in own[0].files} if own else set()
        is_copy = (named_for(name, notebooks) or name) in taken
        if is_copy or not own:
            order = match["number"].zfill(20) if match["number"] else ""
            own.append(Attempt(match["who"], "canvas", order=order, is_late=bool(match["late"])))
        own[-1 if is_copy else 0].files[name] = entry
    return [attempt for own in attempts.values() for attempt in own]


def _blackboard(found: Matches, assignment: str, roster: Roster) -> list[Attempt]:
    title = _blackboard_title(found, assignment, roster)
    attempts: dict[tuple[str, str], Attempt] = {}
    for entry, match in found:
        if title is not None and match["who"].startswith(title):
            who, time = match["who"].removeprefix(title), match["time"]
            moment = f"{time[:10]} {time[11:].replace('-', ':')}"
            attempt = attempts.setdefault((who, time), Attempt(who, "blackboard", {}, time, moment))
            attempt.files[match["file"] or "receipt.txt"] = entry
    return list(attempts.values())


def _blackboard_title(found: Matches, assignment: str, roster: Roster) -> str | None:
    """With its closing `_`. Both it and a username may hold `_`, so the name alone cannot say."""
    for entry, match in found:
        if not match["file"] and entry.size < 2**20 and not entry.is_link:
            receipt = _RECEIPT.match(entry.read().decode("utf-8-sig", "replace"))
            if receipt and match["who"].endswith(f"_{receipt[1]}"):
                return match["who"].removesuffix(receipt[1])
    heads = sorted({match["who"] for _, match in found})
    alike = takewhile(lambda letters: len(set(letters)) == 1, zip(*heads, strict=False))
    shared = "".join(letters[0] for letters in alike)
    titles = [shared[: gap.end()] for gap in re.finditer("_", shared)]

    def known(title: str) -> int:
        return sum(bool(roster.find(head.removeprefix(title))) for head in heads)

    if titles and known(best := max(titles, key=known)):
        return best
    if ours := [title for title in titles if title.casefold() == f"{assignment}_".casefold()]:
        return ours[0]
    return titles[-1] if len(titles) == 1 or (titles and len(heads) > 1) else None


def _plain(entries: list[Entry], notebooks: Sequence[str], roster: Roster) -> list[Attempt]:
    """`ID.ipynb`, or a folder named for each id."""
    paths = [entry.name.split("/") for entry in entries]
    tops = {parts[0] for parts in paths}
    if len(tops) == 1 and all(len(parts) > 1 for parts in paths) and not roster.find(*tops):
        is_one_students = any(len(parts) == 2 and named_for(parts[1], notebooks) for parts in paths)
        if (
            not is_one_students
            and not roster.students
            and sum(is_notebook(e.name) for e in entries) == 1
        ):
            return []  # Either the folder or the file could be named for the student.
        paths = paths if is_one_students else [parts[1:] for parts in paths]
    attempts: dict[str, Attempt] = {}
    for entry, (top, *below) in zip(entries, paths, strict=True):
        if below:
            attempts.setdefault(top, Attempt(top, "plain")).files["/".join(below)] = entry
        elif is_notebook(top) and not named_for(top, notebooks):
            who = top[: top.lower().rindex(".ipynb")]
            attempts.setdefault(who, Attempt(who, "plain")).files[top] = entry
    return list(attempts.values())
