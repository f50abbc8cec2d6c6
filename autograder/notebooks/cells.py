"""A notebook's cells as plain records, read without importing Jupyter."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from autograder.errors import UserError
from autograder.notebooks import regions

MAX_FILE_BYTES = 100 * 2**20
MAX_CELLS = 5000
_MAGIC = re.compile(r"^[%!][%\w].*", re.M)
_COMMA = re.compile(r"\s*,\s*")
_DEFINITION = re.compile(r"^(?:(?:async +)?def +|class +)(\w+)|^(\w+) *(?::[^=\n]+)?=(?!=)", re.M)


@dataclass(frozen=True)
class Cell:
    kind: str  # "code", "markdown" or "raw"
    source: str
    id: str = ""
    metadata: dict[str, Any] = field(default_factory=dict)
    place: str = ""  # How to point its owner to it: "cell 7", or a file's name.
    first_line: int = 1
    attachments: Any = None
    released: str | None = None  # A source cell's text as students got it, if nbgrader has said.

    @cached_property
    def nbgrader(self) -> dict[str, Any]:
        found = self.metadata.get("nbgrader")
        return found if isinstance(found, dict) else {}

    @cached_property
    def grade_id(self) -> str:
        return str(self.nbgrader.get("grade_id") or "")

    @cached_property
    def is_answer(self) -> bool:
        return bool(self.nbgrader.get("solution"))

    @cached_property
    def is_check(self) -> bool:
        return bool(self.nbgrader.get("grade")) and not self.is_answer and self.kind == "code"

    @property
    def is_by_hand(self) -> bool:
        """Whether it carries points that a person awards."""
        return bool(self.nbgrader.get("grade") or self.nbgrader.get("task")) and not self.is_check

    @cached_property
    def is_fixed(self) -> bool:
        """Whether its text is the instructor's, whatever the student did to it."""
        return not self.is_answer and any(map(self.nbgrader.get, ("grade", "locked", "task")))

    @property
    def tags(self) -> list[Any]:
        found = self.metadata.get("tags")
        return found if isinstance(found, list) else []

    @property
    def is_draw(self) -> bool:
        """Whether it holds the case of an applied challenge."""
        return self.kind == "code" and "draw" in self.tags

    @property
    def points(self) -> float:
        return float(self.nbgrader.get("points") or 0)

    @cached_property
    def as_released(self) -> str:
        if self.released is not None:
            return self.released
        return regions.stub(self.source) if self.is_answer else regions.visible(self.source)

    @property
    def without_magics(self) -> str:
        """For where there is no IPython to run a line such as `%matplotlib inline`."""
        return _MAGIC.sub("", self.source)

    @property
    def has_code(self) -> bool:
        """Whether students get more of it than comments."""
        return bool(re.search(r"^[ \t]*[^#\s]", self.as_released, re.M))

    @property
    def defines(self) -> set[str]:
        """Names bound at the top level. By pattern, so that it sees past a syntax error."""
        if self.kind != "code":
            return set()
        return {named or assigned for named, assigned in _DEFINITION.findall(self.source)}


def read_bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise UserError(
                f"{path} is larger than {MAX_FILE_BYTES >> 20} MB. "
                "Clear its outputs and save it again."
            )
        return path.read_bytes()
    except OSError as error:
        raise UserError(f"{path} cannot be read: {error.strerror}. Check the path.") from error


def read_cells(path: Path) -> list[Cell]:
    return parse_cells(read_bytes(path), str(path))


def parse_cells(content: bytes, name: str) -> list[Cell]:
    advice = "Save it again from Jupyter, as an .ipynb file."
    if not content.strip():
        raise UserError(f"{name} is empty. {advice}")
    try:
        document = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise UserError(f"{name} is cut off or is not a notebook ({error}). {advice}") from error
    cells = document.get("cells") if isinstance(document, dict) else None
    if not isinstance(cells, list):
        raise UserError(f"{name} has no list of cells, so it is not a notebook. {advice}")
    if len(cells) > MAX_CELLS:
        raise UserError(f"{name} has more than {MAX_CELLS:,} cells. Delete those it does not need.")
    return cells_of(cells)


def salvage_cells(content: bytes) -> list[Cell]:
    """The whole cells at the start of a file that is cut off or damaged further on."""
    text, decoder = content.decode(errors="replace"), json.JSONDecoder(strict=False)
    cells: list[Any] = []
    gap = re.search(r'"cells"\s*:\s*\[\s*', text)
    with suppress(ValueError, RecursionError):
        while gap and len(cells) < MAX_CELLS:
            cell, end = decoder.raw_decode(text, gap.end())
            cells.append(cell)
            gap = _COMMA.match(text, end)
    return cells_of(cells)


def cells_of(cells: list[Any]) -> list[Cell]:
    """Records for the `cells` list of a notebook document."""
    return [_cell(raw, number) for number, raw in enumerate(cells, 1) if isinstance(raw, dict)]


def _cell(raw: dict[str, Any], number: int) -> Cell:
    source, metadata, kind = raw.get("source") or "", raw.get("metadata"), raw.get("cell_type")
    text = "".join(map(str, source)) if isinstance(source, list) else str(source)
    return Cell(
        kind=kind if kind in ("code", "markdown") else "raw",
        # JSON can spell half of a surrogate pair, which could never be written out again.
        source=text.replace("\r\n", "\n").encode(errors="replace").decode(),
        id=str(raw.get("id") or ""),
        metadata=metadata if isinstance(metadata, dict) else {},
        place=f"cell {number}",
        attachments=raw.get("attachments"),
    )
