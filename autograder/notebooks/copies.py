"""Tell a source notebook's data from copies of it in other forms, which hold its secrets."""

import re
from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath

from autograder.notebooks.cells import Cell
from autograder.notebooks.source import Source

_MARKERS = ("BEGIN SOLUTION", "BEGIN HIDDEN TESTS")
_KEY_OR_AUDIT = re.compile(r"student\W+challenge\W+entry\W+answer|^\[\[.+\.(wrong|right)\]\]", re.M)
_TELLING = 20  # Characters. A shorter line could be in any program.
_LARGEST_SCRATCH = 2**20  # Bytes. A larger file with no markers is data.


def secret_lines(cell: Cell) -> set[str]:
    """Those that students do not get, and that would not be met elsewhere by chance."""
    lines = {
        line.strip() for line in set(cell.source.splitlines()) - set(cell.as_released.splitlines())
    }
    return {line for line in lines if len(line) >= _TELLING and not line.startswith("#")}


def repeats(text: str, lines: set[str]) -> bool:
    """Whether it has most of a cell's secret lines, under whatever name or behind a `#`."""
    return 2 * sum(line in text for line in lines) > len(lines)


def without_copies(files: Mapping[str, bytes], sources: Sequence[Source]) -> dict[str, bytes]:
    """Less the script that jupytext wrote, an editor's backup, a scratch file and the like."""
    stems = tuple(source.path.stem for source in sources)
    cells = [cell for source in sources for cell in source.cells]
    secrets = list(map(secret_lines, cells))
    code = "\n".join(cell.source for cell in cells if cell.kind == "code")

    def is_copy(path: PurePosixPath, content: bytes) -> bool:
        if any(marker.encode() in content for marker in _MARKERS):
            text = content.decode(errors="replace")
            quotes = (line in text for lines in secrets for line in lines)
            return path.name.startswith(stems) or any(quotes)
        if len(content) > _LARGEST_SCRATCH or _is_used(path, code):
            return False
        text = content.decode(errors="replace")
        return bool(_KEY_OR_AUDIT.search(text)) or any(repeats(text, lines) for lines in secrets)

    return {name: data for name, data in files.items() if not is_copy(PurePosixPath(name), data)}


def _is_used(path: PurePosixPath, code: str) -> bool:
    """What the notebook opens or imports must go with it, whatever it holds."""
    module = re.escape(path.parts[0].removesuffix(".py"))
    return path.name in code or bool(re.search(rf"\b(import|from) .*\b{module}\b", code))
