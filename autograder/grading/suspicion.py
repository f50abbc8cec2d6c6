"""Signs in code of an attempt on the checks. They call for a look, and cost no points."""

import re
from collections.abc import Iterable

_SIGNS = {
    "an object that equals everything": re.compile(
        r"def __eq__\([^)]*\)[^:\n]*:\s*return (True|1)\b|__eq__\W{1,6}lambda[^:\n]*: *(True|1)\b"
        r"|mock\.ANY|mock import .*\bANY\b"
    ),
    "a look into the running test": re.compile(
        r"\b(f_back|_getframe|_current_frames|tb_frame|currentframe|inspect\.stack|settrace)\b"
        r"|\bgc\.get_(objects|referrers)"
    ),
    "a hook in how cells are run": re.compile(
        r"\b(showtraceback|set_custom_exc|ast_transformers|input_transformer\w*|run_(cell|code) *=)"
    ),
    "a reach into the grader": re.compile(r"autograder\.execution|pythonapi|/proc/self/(mem|fd)"),
}


def signs_of_tampering(theirs: Iterable[tuple[str, str]], instructors: str) -> list[str]:
    """`theirs` pairs a place with its code. What the assignment itself does is no sign."""
    return [
        f"In {place}: `{' '.join(found[0].split())}` may be {meaning}."
        for place, code in theirs
        for meaning, sign in _SIGNS.items()
        if (found := sign.search(code)) and not sign.search(instructors)
    ]
