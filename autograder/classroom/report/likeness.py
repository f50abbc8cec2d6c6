"""Find answers that are unusually alike. It looks at structure, so renaming hides nothing."""

import ast
import builtins
import warnings
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache

from copydetect.utils import get_document_fingerprints

from autograder.notebooks.source import Challenge

RUN, WINDOW = 8, 2  # A fingerprint covers this many nodes; one is kept from each window.
LEAST_NODES = 45  # Beyond the stub's. Shorter answers are alike by nature.
LONGEST = 20_000  # Characters.
ALIKE = 0.85  # The share of two answers' fingerprints that they have in common.
# A form that this much of a class arrives at is the natural one. A few students never are.
NATURAL_SHARE, FEW = 0.25, 5
MOST_POSTINGS = 30  # A fingerprint in more distinct answers than this is no clue to a pair.
_BUILTINS = frozenset(vars(builtins))

Prints = frozenset[int]


@dataclass(frozen=True)
class Group:
    challenge: str
    students: list[str]
    like_solution: bool
    shown: list[tuple[str, str]]  # Two answers to set side by side, each under a heading.


def alike_answers(challenge: Challenge, answers: Mapping[str, str]) -> list[Group]:
    stub = _nodes(challenge.stub)
    common = _fingerprints(stub)
    by_shape: dict[tuple[int, ...], list[str]] = defaultdict(list)
    for student, code in answers.items():
        if len(shape := _nodes(code)) >= len(stub) + LEAST_NODES:
            by_shape[shape].append(student)
    forms = [(_fingerprints(shape) - common, students) for shape, students in by_shape.items()]
    solution = _fingerprints(_nodes(challenge.solution)) - common

    groups = []
    if like_ours := sorted(
        s for prints, group in forms if _are_alike(prints, solution) for s in group
    ):
        shown = [(like_ours[0], answers[like_ours[0]]), ("The solution", challenge.solution)]
        groups.append(Group(challenge.id, like_ours, True, shown))
    for students in _clusters([form for form in forms if not _are_alike(form[0], solution)]):
        if 1 < len(students) <= max(FEW, NATURAL_SHARE * len(answers)):
            shown = [(student, answers[student]) for student in (students[0], students[-1])]
            groups.append(Group(challenge.id, sorted(students), False, shown))
    return groups


def _clusters(forms: list[tuple[Prints, list[str]]]) -> Iterator[list[str]]:
    """Only forms that share a rare fingerprint are compared, so the work grows with the class."""
    postings: dict[int, list[int]] = defaultdict(list)
    for at, (prints, _) in enumerate(forms):
        for fingerprint in prints:
            postings[fingerprint].append(at)
    taken: set[int] = set()
    for at, (prints, _) in enumerate(forms):
        if at in taken:
            continue
        rare = (postings[each] for each in prints if len(postings[each]) <= MOST_POSTINGS)
        nearest = Counter(other for holders in rare for other in holders).most_common(MOST_POSTINGS)
        members = {at} | {
            o for o, _ in nearest if o not in taken and _are_alike(prints, forms[o][0])
        }
        taken |= members
        yield [student for member in sorted(members) for student in forms[member][1]]


def _are_alike(one: Prints, other: Prints) -> bool:
    return bool(one) and len(one & other) >= ALIKE * max(len(one), len(other))


def _fingerprints(nodes: tuple[int, ...]) -> Prints:
    if len(nodes) < RUN:
        return frozenset()
    return frozenset(map(int, get_document_fingerprints(nodes, RUN, WINDOW)[0]))


def _nodes(code: str) -> tuple[int, ...]:
    """The syntax tree in reading order, without comments, text or the writer's own names."""
    try:
        with warnings.catch_warnings(action="ignore"):
            pending: list[ast.AST] = [ast.parse(code if len(code) <= LONGEST else "")]
    except SyntaxError, ValueError, RecursionError, MemoryError:
        return ()
    words = []
    while pending:
        match node := pending.pop():
            case ast.expr_context() | ast.Expr(ast.Constant()):
                continue
            case ast.Name(name) if name in _BUILTINS:
                words.append(name)
            case ast.Attribute(attr=name):
                words.append(name)
            case _:
                words.append(type(node).__name__)
        pending += reversed(list(ast.iter_child_nodes(node)))
    return tuple(map(_number, words))


@cache
def _number(word: str) -> int:
    """Python's hash of text changes from run to run, and the report must not."""
    return zlib.crc32(word.encode())
