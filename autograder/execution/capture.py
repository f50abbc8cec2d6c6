"""Collect what cells print and display, in a notebook's own format and within a budget."""

import base64
import io
import json
from typing import Any


class Capture:
    def __init__(self) -> None:
        self.start(0)

    def start(self, budget: int) -> None:
        self.outputs: list[dict[str, Any]] = []
        self.budget = budget
        self.cut = False

    def write(self, stream: str, text: str) -> None:
        if len(text) > self.budget:
            text, self.cut = text[: self.budget], True
        if not text:
            return
        if not self.outputs or self.outputs[-1].get("name") != stream:
            self.outputs.append({"output_type": "stream", "name": stream, "text": []})
            self.budget -= 50
        self.outputs[-1]["text"].append(text)
        self.budget = max(0, self.budget - len(text))

    def display(self, kind: str, data: dict[str, Any]) -> None:
        data = {
            mime: base64.b64encode(item).decode() if isinstance(item, bytes) else item
            for mime, item in data.items()
        }
        size = len(json.dumps(data, default=str)) + 50
        if size > self.budget:
            self.cut = True
        elif data:
            self.budget -= size
            self.outputs.append({"output_type": kind, "data": data})

    def collected(self) -> list[dict[str, Any]]:
        return [
            {**output, "text": "".join(output["text"])} if "text" in output else output
            for output in self.outputs
        ]


class Stream(io.TextIOBase):
    encoding = "utf-8"

    def __init__(self, name: str, capture: Capture) -> None:
        self.name, self._capture = name, capture

    def writable(self) -> bool:
        return True

    def write(self, text: str) -> int:
        if not isinstance(text, str):
            raise TypeError(f"write() argument must be str, not {type(text).__name__}")
        self._capture.write(self.name, text)
        return len(text)

    def fileno(self) -> int:
        return 1 if self.name == "stdout" else 2
