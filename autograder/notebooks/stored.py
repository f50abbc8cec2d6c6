"""Read one of our own JSON files, which must not be guessed at. docs/formats.md lists them."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from autograder.errors import UserError


def read_stored[T](path: Path, newest: int, parse: Callable[[dict[str, Any]], T], advice: str) -> T:
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] > newest:
            raise UserError(f"{path} was written by a later version of `bayes`. Upgrade this one.")
        return parse(stored)
    except (ValueError, LookupError, TypeError) as error:
        raise UserError(f"{path} is damaged ({error}). {advice}") from error
