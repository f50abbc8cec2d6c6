"""Draw the cases of an assignment's applied challenges, by running the author's own `draw`."""

import copy
import hashlib
import hmac
import io
import json
import random
from collections.abc import Iterator, Sequence
from contextlib import chdir, contextmanager, redirect_stdout, suppress
from traceback import extract_tb
from typing import Any

import numpy as np

from autograder.checks.values import difference, plain
from autograder.errors import UserError
from autograder.execution.alarm import interrupt_after
from autograder.notebooks.cells import Cell
from autograder.notebooks.editions import Draw
from autograder.notebooks.source import Challenge, Source

SECONDS = 30  # For one cell, or one draw.


def keyed_seed(secret: bytes, *labels: str) -> int:
    """Without the secret, knowing the labels and the result gives away no other seed."""
    return int.from_bytes(hmac.digest(secret, json.dumps(labels).encode(), "sha256")[:16])


class Drawer:
    def __init__(self, sources: Sequence[Source]) -> None:
        self.applied = [(s, each) for s in sources for each in s.challenges if each.draw]
        texts = [[each.id, each.draw.source] for _, each in self.applied if each.draw]
        self.definition = hashlib.sha256(json.dumps(texts).encode()).hexdigest()[:16]
        self._namespaces: dict[str, dict[str, Any]] = {}

    def public(self) -> Draw:
        cases = {each.id: self.case(source, each, None) for source, each in self.applied}
        return Draw(cases, self.keys(cases), definition=self.definition)

    def secret(self, secret: bytes, assignment: str, seed: str, student: str) -> Draw:
        cases = {
            each.id: self.case(source, each, keyed_seed(secret, assignment, seed, student, each.id))
            for source, each in self.applied
        }
        check_seed = keyed_seed(secret, assignment, seed, student) >> 64
        return Draw(cases, self.keys(cases), check_seed, seed, student, self.definition)

    def case(self, source: Source, challenge: Challenge, seed: int | None) -> dict[str, Any]:
        """With no seed, the case that the source notebook itself shows."""
        namespace = self._namespace(source, challenge)
        assert challenge.draw
        with _running(source, challenge.draw):
            if seed is None:
                drawn = namespace[challenge.case_name]
            else:
                # In case it uses the global generators rather than the one that it is given.
                random.seed(seed)
                np.random.seed(seed % 2**32)
                drawn = namespace["draw"](np.random.default_rng(seed))
        try:
            case: dict[str, Any] = json.loads(json.dumps(plain(drawn), allow_nan=False))
            if not isinstance(case["story"], str):
                raise TypeError("the story is not text")
        except Exception as error:  # An author's `draw` can return anything.
            raise UserError(
                f"{source.path}, {challenge.draw.place} fails: {error!r}. "
                "`draw` must return a dict of finite numbers, text and lists, with a `story`."
            ) from error
        return case

    def keys(self, cases: dict[str, dict[str, Any]]) -> dict[str, Any]:
        keys = {}
        for source, challenge in self.applied:
            if challenge.id in cases:
                scope = dict(self._namespace(source, challenge))
                scope[challenge.case_name] = copy.deepcopy(cases[challenge.id])
                _execute(source, challenge.answer, scope)
                keys[challenge.id] = plain(scope.get(challenge.id))
                _refuse_given_key(source, challenge, cases[challenge.id], keys[challenge.id])
        return keys

    def _namespace(self, source: Source, challenge: Challenge) -> dict[str, Any]:
        if challenge.id not in self._namespaces:
            namespace = self._namespaces[challenge.id] = {}
            for cell in source.given:
                if cell is challenge.draw:
                    _execute(source, cell, namespace)
                elif not cell.is_draw:
                    # It may try out an answer, and those are not run here.
                    _execute(source, cell, namespace, NameError)
        return self._namespaces[challenge.id]


def _refuse_given_key(source: Source, challenge: Challenge, case: dict[str, Any], key: Any) -> None:
    """`draw` often works the answer out, to reject close calls, and could easily return it."""
    for asked, answer in key.items() if isinstance(key, dict) else ():
        is_telling = isinstance(answer, float) and abs(round(answer, 6) - answer) > 1e-9
        for name, value in case.items():
            if (name == asked or is_telling) and not difference(value, answer, 1e-12, 0):
                raise UserError(
                    f"{source.path}: `draw` returns `{name}`, which is the answer to `{asked}` in "
                    f"`{challenge.id}`. Students get all that it returns: drop one of the two."
                )


def _execute(
    source: Source, cell: Cell, namespace: dict[str, Any], *harmless: type[Exception]
) -> None:
    with _running(source, cell), suppress(*harmless):
        exec(compile(cell.without_magics, cell.place, "exec"), namespace)


@contextmanager
def _running(source: Source, cell: Cell) -> Iterator[None]:
    """Run an author's code beside its notebook, and blame the cell if it fails or never ends."""
    where, quiet = f"{source.path}, {cell.place}", redirect_stdout(io.StringIO())
    with chdir(source.path.parent), quiet, interrupt_after(SECONDS) as rang:
        try:
            yield
        except Exception as error:
            lines = [f.lineno for f in extract_tb(error.__traceback__) if f.filename == cell.place]
            where += "".join(f", line {line}," for line in lines[-1:])
            raise UserError(f"{where} fails: {error!r}. Mend it.") from error
        except KeyboardInterrupt:
            if not rang.is_set():
                raise
            raise UserError(
                f"{where} was stopped after {SECONDS} s. Is there a loop that never ends?"
            ) from None
