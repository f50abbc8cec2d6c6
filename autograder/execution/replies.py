"""Read a worker's reply. Cells ran in that process, so nothing in it is taken on trust."""

import json
from typing import Any

from autograder.execution.records import Failure, Frame, Outcome

# What reading a reply of the wrong shape can raise.
MALFORMED = (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RecursionError)


def outcome_of(reply: dict[str, Any]) -> Outcome:
    failure, value = reply["failure"], reply["value"]
    return Outcome(
        ending="raised" if failure else "finished",
        failure=_failure(failure) if failure else None,
        value=value if value is None or isinstance(value, bool) else float(value),
        outputs=[_output(output) for output in reply["outputs"]],
        output_cut=bool(reply["output_cut"]),
        tampered=tuple(map(_text, reply["tampered"][:20])),
    )


def frames_of(frames: list[dict[str, Any]]) -> tuple[Frame, ...]:
    return tuple(Frame(_text(frame["cell"]), int(frame["line"])) for frame in frames)


def _failure(failure: dict[str, Any]) -> Failure:
    return Failure(
        _text(failure["kind"]),
        _text(failure["message"]),
        frames_of(failure["frames"]),
        tuple(map(_text, failure["notes"])),
        bool(failure["in_library"]),
    )


def _output(output: dict[str, Any]) -> dict[str, Any]:
    kind = output["output_type"]
    if kind == "stream":
        name = "stderr" if output["name"] == "stderr" else "stdout"
        return {"output_type": kind, "name": name, "text": _text(output["text"])}
    data = {
        _text(mime): json.loads(_text(json.dumps(item))) if mime.endswith("json") else _text(item)
        for mime, item in output["data"].items()
    }
    if kind == "execute_result":
        return {"output_type": kind, "data": data, "metadata": {}, "execution_count": None}
    return {"output_type": "display_data", "data": data, "metadata": {}}


def _text(value: Any) -> str:
    return str(value).encode(errors="replace").decode()
