"""The executed notebook that the formgrader opens."""

import json
from collections.abc import Sequence
from textwrap import fill
from typing import Any

from autograder.classroom.assignment import Notebook
from autograder.execution.records import Limits, Outcome
from autograder.grading.explain import explain, what_happened
from autograder.grading.grade import Outcomes
from autograder.notebooks.merge import Slot


def autograded_notebook(
    notebook: Notebook, slots: list[Slot], outcomes: Outcomes, limits: Limits
) -> bytes:
    cells, count = [], 0
    for at, slot in enumerate(slots):
        cell: dict[str, Any] = {
            "cell_type": slot.cell.kind,
            "id": f"cell-{at}",
            # The formgrader trusts this metadata, so it is the source's and never the student's.
            "metadata": slot.original.metadata if slot.original else {},
            "source": slot.cell.source,
        }
        if slot.cell.kind == "code":
            count += 1
            outputs = _outputs(outcomes[at], slots, limits) if at in outcomes else []
            cell |= {"execution_count": count, "outputs": outputs}
        elif attachments := _images(slot.cell.attachments):
            cell["attachments"] = attachments
        cells.append(cell)
    document = {"cells": cells, "metadata": notebook.metadata, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(document).encode()


def headed_by_notes(notebook: bytes, notes: Sequence[str]) -> bytes:
    """The formgrader shows a flag, but has no place for its reason."""
    # Indented, they are a block of plain text, whatever a student has put in a file's name.
    blocks = (fill(note, 100, initial_indent="    ", subsequent_indent="      ") for note in notes)
    text = "\n".join(["**Why this was held for review**\n", *blocks])
    document = json.loads(notebook)
    cell = {"cell_type": "markdown", "id": "notes", "metadata": {}, "source": text}
    return json.dumps({**document, "cells": [cell, *document["cells"]]}).encode()


def _outputs(outcome: Outcome, slots: list[Slot], limits: Limits) -> list[dict[str, Any]]:
    outputs = list(outcome.outputs)
    if outcome.output_cut:
        outputs.append({"output_type": "stream", "name": "stdout", "text": "\n[Output was cut.]\n"})
    if outcome.ending != "finished":
        outputs.append(
            {
                "output_type": "error",
                "ename": outcome.failure.kind if outcome.failure else "Crash",
                "evalue": what_happened(outcome, limits),
                "traceback": explain(outcome, slots, limits).split("\n"),
            }
        )
    return outputs


def _images(attachments: Any) -> dict[str, dict[str, str]]:
    """Pictures pasted into a written answer, if they have the shape that nbformat requires."""
    return {
        name: {mime: data for mime, data in bundle.items() if isinstance(data, str)}
        for name, bundle in (attachments.items() if isinstance(attachments, dict) else ())
        if isinstance(bundle, dict)
    }
