"""An IPython namespace in which to run cells.

IPython supplies magics and rich display. Outside a magic it neither runs the cells nor reports
their errors, so hooking it cannot change how a cell is seen to end.
"""

import linecache
import sys
from contextlib import nullcontext, suppress
from types import CodeType
from typing import Any

from IPython.core.displaypub import DisplayPublisher
from IPython.core.inputtransformer2 import TransformerManager
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils import process
from traitlets.config import Config

from autograder.execution.capture import Capture, Stream
from autograder.execution.evaluate import as_score, compile_cell, evaluate, failure_of, future_flags
from autograder.execution.records import Code, Outcome
from autograder.execution.tamper import Guard


class _Publisher(DisplayPublisher):
    capture: Capture

    def publish(self, data: dict[str, Any], *args: Any, **kwargs: Any) -> None:
        self.capture.display("display_data", data)

    def clear_output(self, wait: bool = False) -> None:
        self.capture.outputs.clear()


class _Headless(InteractiveShell):
    # Magics such as %%capture and %run report an error this way, instead of raising it.
    reported: BaseException | None = None

    def showtraceback(self, exc_tuple: Any = None, *args: Any, **kwargs: Any) -> None:
        self.reported = self.reported or (exc_tuple or sys.exc_info())[1]

    def showsyntaxerror(self, *args: Any, **kwargs: Any) -> None:
        self.showtraceback()

    def showindentationerror(self) -> None:
        self.showtraceback()

    def system(self, cmd: str) -> None:
        """IPython's own way to run a `!` line needs a terminal, and the sandbox has none."""
        line = self.var_expand(cmd, depth=1)  # type: ignore[no-untyped-call]
        out, err, status = process.get_output_error_code(line)  # type: ignore[attr-defined]
        self.user_ns["_exit_code"] = status
        print(out + err, end="")

    def enable_gui(self, gui: str | None = None) -> None:
        """There is no window to open."""

    def enable_matplotlib(self, gui: str | None = None) -> Any:
        return super().enable_matplotlib("inline")  # type: ignore[no-untyped-call]

    def init_virtualenv(self) -> None:
        """The worker was started by the right Python already."""


def _install_nothing(line: str) -> None:
    print("Packages are not installed while checking.")


class Shell:
    def __init__(self) -> None:
        config = Config({"HistoryManager": {"enabled": False}})
        ipython: Any = _Headless.instance(config=config, display_pub_class=_Publisher)
        self.ipython = ipython
        self.namespace: dict[str, Any] = self.ipython.user_ns
        self.namespace.update(exit=sys.exit, quit=sys.exit)
        for installer in ("pip", "conda", "mamba", "micromamba", "uv"):
            self.ipython.register_magic_function(_install_nothing, magic_name=installer)
        self.capture = self.ipython.display_pub.capture = Capture()
        sys.stdout, sys.stderr = Stream("stdout", self.capture), Stream("stderr", self.capture)
        self.magics = TransformerManager()  # Our own, since a cell can add to the shell's.
        self.guard: Guard | None = None

    def run(self, code: Code, output_budget: int) -> Outcome:
        guard = self.guard if code.trusted else None
        tampered = guard.restore_basics() if guard else []
        self.capture.start(output_budget)
        namespace = dict(self.namespace) if code.isolated else self.namespace
        score = failure = self.ipython.reported = None
        try:
            parts = self._compile(code)
            with guard.watching(namespace, parts, tampered) if guard else nullcontext():
                values = [evaluate(part, namespace, self.ipython.loop_runner) for part in parts]
            if self.ipython.reported:
                raise self.ipython.reported
            score = as_score(values[-1])
            self._display(values[-1])
        except BaseException as error:
            failure = failure_of(error)
        with suppress(BaseException):
            self.ipython.events.trigger("post_execute")  # Matplotlib shows its figures here.
        return Outcome(
            "raised" if failure else "finished",
            failure,
            score,
            self.capture.collected(),
            self.capture.cut,
            tuple(tampered),
        )

    def _compile(self, code: Code) -> list[CodeType]:
        flags = future_flags(self.namespace)
        try:
            compiled = compile_cell(code.name, code.source, flags)
        except SyntaxError:
            # IPython drops leading blank lines, and line numbers must stay the writer's own.
            blank = code.source[: len(code.source) - len(code.source.lstrip())].count("\n")
            python = self.magics.transform_cell(code.source)
            compiled = compile_cell(code.name, "\n" * blank + python, flags)
        if not code.trusted:  # So that `inspect` finds the student's code, and never a check's.
            filename, lines = compiled[0].co_filename, code.source.splitlines(keepends=True)
            linecache.cache[filename] = (len(code.source), None, lines, filename)
        return compiled

    def _display(self, value: Any) -> None:
        if value is not None:
            self.namespace["_"] = value
            with suppress(Exception):
                self.capture.display(
                    "execute_result", self.ipython.display_formatter.format(value)[0]
                )
