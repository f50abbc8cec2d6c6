"""Tell a source notebook's data from copies of it in other forms, which hold its secrets."""

from collections.abc import Mapping, Sequence

from autograder.notebooks.cells import Cell
from autograder.notebooks.source import Source

_MARKERS = (b"BEGIN SOLUTION", b"BEGIN HIDDEN TESTS")
_TELLING = 20  # Characters. A shorter line could be in any program.


def secret_lines(cell: Cell) -> set[str]:
    """Those that students do not get, and that would not be met elsewhere by chance."""
    lines = {
        line.strip() for line in set(cell.source.splitlines()) - set(cell.as_released.splitlines())
    }
    return {line for line in lines if len(line) >= _TELLING and not line.startswith("#")}


def without_copies(files: Mapping[str, bytes], sources: Sequence[Source]) -> dict[str, bytes]:
    """Less the script that jupytext wrote, an editor's backup, an export to HTML and the like."""
    stems = tuple(source.path.stem for source in sources)
    lines = {
        line.encode() for each in sources for cell in each.cells for line in secret_lines(cell)
    }

    def is_copy(name: str, content: bytes) -> bool:
        return any(marker in content for marker in _MARKERS) and (
            name.rpartition("/")[2].startswith(stems) or any(line in content for line in lines)
        )

    return {name: content for name, content in files.items() if not is_copy(name, content)}
