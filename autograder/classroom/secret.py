"""The random secret that makes a class's seeds impossible to guess."""

import secrets
from pathlib import Path

from autograder.errors import UserError

SECRET = ".bayes-secret"


def class_secret(root: Path) -> bytes:
    if not (path := root / SECRET).exists():
        path.touch(mode=0o600)
        path.write_text(f"{secrets.token_hex(32)}\n")
    if len(secret := path.read_bytes().strip()) < 32:
        raise UserError(f"{path} is damaged. Restore it, or delete it to have a new one made.")
    return secret
