"""Read and write tables as spreadsheets and learning systems save them."""

import csv
import io
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from bs4.dammit import UnicodeDammit

from autograder.errors import UserError

MAX_BYTES = 20 * 2**20
HEADER_WITHIN = 30  # Rows of titles and blanks that may stand above the header.


@dataclass(frozen=True)
class Table:
    path: Path
    rows: list[list[str]]  # Every row, those above the header too.
    header_at: int
    # How it was saved, so that it can be written back in the same way.
    encoding: str
    mark: bytes
    separator: str
    line_ending: str
    quotes_all: bool

    @property
    def header(self) -> list[str]:
        return self.rows[self.header_at]

    def column(self, *names: str) -> int | None:
        titles = [folded(title) for title in self.header]
        return next((titles.index(name) for name in names if name in titles), None)

    def records(self) -> list[tuple[int, dict[str, str]]]:
        """Each row under the header that is not blank: its index, and its cells by title."""
        titles = [folded(title) for title in self.header]
        return [
            (at, dict(reversed([(t, cell.strip()) for t, cell in zip(titles, row, strict=False)])))
            for at, row in enumerate(self.rows)
            if at > self.header_at and "".join(row).strip() and row != self.header
        ]

    def saved_with(self, rows: Iterable[Sequence[str]]) -> bytes:
        text = io.StringIO()
        csv.writer(
            text,
            delimiter=self.separator,
            lineterminator=self.line_ending,
            quoting=csv.QUOTE_ALL if self.quotes_all else csv.QUOTE_MINIMAL,
        ).writerows(rows)
        return self.mark + text.getvalue().encode(self.encoding)


def folded(title: str) -> str:
    return "".join(character for character in title.casefold() if character.isalnum())


def read_table(path: Path, key_titles: Collection[str], needs: str) -> Table:
    """The header is the first row that has one of the (folded) `key_titles`."""
    if path.stat().st_size > MAX_BYTES:
        raise UserError(f"{path} is larger than {MAX_BYTES >> 20} MB. Is it the right file?")
    content = path.read_bytes()
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise UserError(f"{path} is a workbook. Save it as CSV, and give that file.")
    decoded = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252", "latin-1"])
    text = decoded.unicode_markup or ""
    found = []
    for separator in ",;\t":
        try:
            reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, strict=True)
            rows = list(reader)
        except csv.Error:
            continue
        for at, row in enumerate(rows[:HEADER_WITHIN]):
            if any(folded(title) in key_titles for title in row):
                found.append((len(row), separator, at, rows))
                break
    if not found:
        raise UserError(f"{path} has no header with {needs}, or has an unclosed quotation mark.")
    _, separator, at, rows = max(found, key=lambda reading: reading[0])
    return Table(
        path,
        rows,
        at,
        decoded.original_encoding or "utf-8",
        content[: len(content) - len(decoded.markup)],
        separator,
        "\r\n" if "\r\n" in text else "\n",
        quotes_all=separator.join(f'"{title}"' for title in rows[at]) in text,
    )


def csv_bytes(rows: Iterable[Sequence[object]]) -> bytes:
    """For a spreadsheet, which would run text that starts like a formula."""

    def inert(cell: object) -> object:
        is_risky = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
        return f"'{cell}" if is_risky else cell

    text = io.StringIO()
    csv.writer(text).writerows([inert(cell) for cell in row] for row in rows)
    return text.getvalue().encode(errors="replace")
