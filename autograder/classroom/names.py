"""What the name of a student's file says, once others have added to it."""

import re
from collections.abc import Mapping, Sequence

_COPY_SUFFIX = re.compile(r"(-\d+|-[0-9a-f-]{36}| ?\(\d+\))(?=\.\w+$)", re.I)
# Browsers and mail programs add an ending of their own.
_NOTEBOOK = re.compile(r"\.ipynb(\.txt|\.json)?$", re.I)


def is_notebook(name: str) -> bool:
    return bool(_NOTEBOOK.search(name))


def is_script(name: str) -> bool:
    return name.lower().endswith(".py")


def named_for(name: str, notebooks: Sequence[str]) -> str | None:
    """The notebook that a file is named for, apart from what is added to tell copies apart."""
    known = {notebook.casefold(): notebook for notebook in notebooks}
    base, had_suffix = name.rpartition("/")[2].casefold(), 1
    while had_suffix and base not in known:
        base, had_suffix = _COPY_SUFFIX.subn("", base)
    return known.get(base)


def under_first_names(files: Mapping[str, bytes]) -> dict[str, bytes]:
    """An LMS renames a module that is sent again, but the notebook imports it as before."""
    latest_last = sorted(filter(is_script, files), key=lambda name: (len(name), name))
    return {_COPY_SUFFIX.sub("", name): files[name] for name in latest_last} | dict(files)
