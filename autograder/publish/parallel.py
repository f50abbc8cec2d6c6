"""Share the pages out among the cores. Sphinx's own rules suit pages that take milliseconds."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import sphinx.builders
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.util.parallel import parallel_available


def read_in_parallel(app: Sphinx, env: BuildEnvironment, pages: list[str]) -> None:
    """Sphinx reads five pages or fewer on one core, and more in batches. It has no setting."""
    if parallel_available and app.parallel > 1 and len(pages) > 1:
        builder: Any = app.builder
        builder._read_serial = partial(builder._read_parallel, nproc=app.parallel)
        vars(sphinx.builders)["make_chunks"] = _singly


def _singly(pages: Sequence[str], cores: int) -> list[list[str]]:
    return [[page] for page in pages]
