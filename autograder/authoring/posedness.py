"""Whether an applied challenge's draws make a fair set of variants."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from autograder.authoring.layout import dollar_faults
from autograder.authoring.trial import Bench, try_answer
from autograder.notebooks.editions import signature
from autograder.notebooks.source import Challenge

DRAWS = 200
MOST_ALIKE = 0.8  # No one decision may be right in more than this share of the draws.
MOST_COPYABLE = 0.02


def variety_faults(
    bench: Bench, challenge: Challenge, cases: list[dict[str, Any]], keys: list[Any]
) -> Iterator[str]:
    yield from dollar_faults("The story", cases[0]["story"])
    if len(set(map(signature, cases))) < len(cases):
        yield "Two draws have the same numbers. Draw from more possibilities."
    if not all(isinstance(key, dict) for key in keys):
        yield f"The solution must leave a dict of results in `{challenge.id}`."
        return
    decisions = [name for name, value in keys[0].items() if isinstance(value, str | bool)]
    if not decisions:
        yield "The answer has no decision. Ask for one, as text or as True or False."
    for name in decisions:
        value, count = Counter(key[name] for key in keys).most_common(1)[0]
        if count > MOST_ALIKE * len(keys):
            yield f"`{name}` is {value!r} in {count} of {len(keys)} draws, so it can be guessed."
    # Each draw is given the right answer to the one before it.
    copying = (
        f"{challenge.id} = _borrowed.pop(0) if '_borrowed' in globals() else "
        f"globals().setdefault('_borrowed', {[keys[-1], *keys[:-1]]!r}).pop(0)"
    )
    copied = sum(not t.failed for t in try_answer(bench, challenge, copying, 5, cases=cases))
    if copied > MOST_COPYABLE * len(cases):
        yield f"A classmate's numbers pass in {copied} of {len(cases)} draws. Check more finely."
