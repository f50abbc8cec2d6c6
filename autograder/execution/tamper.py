"""Notice, and where possible undo, changes to what the instructor's cells rely on."""

import builtins
import sys
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dis import get_instructions, hasjrel, opmap
from types import CodeType, FunctionType, LazyImportType, ModuleType
from typing import Any, NamedTuple

from autograder.execution.given_data import is_other_data

_ALWAYS_WATCHED = ("autograder", "builtins", "ast")
_MADE_AT_RUN_TIME = 1 << 9  # A class's flag. The others cannot be patched.


class _Binding(NamedTuple):
    owner: Any  # A module or a class.
    name: str
    value: Any
    code: CodeType | None


class Guard:
    """Records builtins, our own modules and the assignment's packages, before any cell runs."""

    def __init__(
        self, imports: Collection[str], asked_for: Collection[str], namespace: dict[str, Any]
    ) -> None:
        self.asked_for = {"_", *asked_for}
        self.always: list[_Binding] = []
        self.by_name: dict[str, list[_Binding]] = defaultdict(list)
        self.modules: dict[str, ModuleType] = {}
        # Functions and modules that trusted cells have bound, or IPython, which has its own `open`.
        self.given = {name: value for name, value in namespace.items() if _is_named_thing(value)}
        self.data: dict[str, Any] = {}  # All else that trusted cells have bound.
        packages = {name.partition(".")[0] for name in imports} - {"sys"}
        seen: set[int] = set()
        for name, module in list(sys.modules.items()):
            package = name.partition(".")[0]
            always = package in _ALWAYS_WATCHED
            if always or name in packages or name in imports:
                self.modules[name] = module
            if always or (package in packages and "._" not in name):
                for binding in _bindings(module, seen):
                    (self.always if always else self.by_name[binding.name]).append(binding)

    def restore_basics(self) -> list[str]:
        """Put back what every cell relies on, and say what had been replaced."""
        changed = _restore(self.always)
        for name, module in self.modules.items():
            if sys.modules.get(name) is not module:
                sys.modules[name] = module
                changed.append(f"sys.modules[{name!r}]")
        sys.settrace(None)  # A trace function can jump over an assertion.
        sys.setprofile(None)
        return changed

    @contextmanager
    def watching(
        self, namespace: dict[str, Any], parts: list[CodeType], tampered: list[str]
    ) -> Iterator[None]:
        """Around a trusted cell. It calls the student's code, so look again afterwards."""
        codes = [code for part in parts for code in _nested(part)]
        names = {name for code in codes for name in code.co_names}
        used = [binding for name in names for binding in self.by_name.get(name, ())]
        tampered += _restore(used) + self._shadowed(namespace, names, codes)
        tampered += self._other_data(namespace, names, codes)
        before = dict(namespace)
        try:
            yield
        finally:
            if changed := _changed(self.always + used):
                # The instructor's cell may itself patch a library, and mean it to last.
                meant = {name for op, name in _steps(codes) if op in ("STORE_ATTR", "DELETE_ATTR")}
                self.always = [binding for binding in self.always if binding.name not in meant]
                for name in meant:
                    self.by_name.pop(name, None)
                tampered += _restore([b for b in changed if b.name not in meant])
            tampered += self._shadowed(namespace, names, codes)
            for name, value in list(namespace.items()):
                if value is not before.get(name):
                    (self.given if _is_named_thing(value) else self.data)[name] = value

    def _other_data(
        self, namespace: dict[str, Any], names: set[str], codes: list[CodeType]
    ) -> list[str]:
        """A check that works out the right answer from the student's value agrees with them."""
        held = (names & self.data.keys() & namespace.keys()) - self.asked_for
        suspects = {name for name in held if is_other_data(namespace[name], self.data[name])}
        if not suspects:
            return []
        read, bound = _globals(codes)
        return sorted((suspects & read) - bound)

    def _shadowed(
        self, namespace: dict[str, Any], names: set[str], codes: list[CodeType]
    ) -> list[str]:
        """Names that the cell reads, which no longer mean what the instructor meant."""
        suspects = {
            name
            for name in (names & namespace.keys()) - self.asked_for
            if (meant := self.given.get(name, vars(builtins).get(name))) is not None
            if not name.startswith("__") and not _stands_for(namespace[name], meant, name)
        }
        if not suspects:
            return []
        read, bound = _globals(codes)
        for name in suspects & bound & vars(builtins).keys():
            self.asked_for.add(name)  # The instructor uses this builtin's name as a variable.
        return sorted((suspects & read) - bound)


def _changed(bindings: list[_Binding]) -> list[_Binding]:
    return [
        _Binding(owner, name, value, code)
        for owner, name, value, code in bindings
        if owner.__dict__.get(name) is not value or (code and value.__code__ is not code)
    ]


def _restore(bindings: list[_Binding]) -> list[str]:
    changed = _changed(bindings)
    for owner, name, value, code in changed:
        setattr(owner, name, value)
        if code:
            value.__code__ = code
    return [f"{binding.owner.__name__}.{binding.name}" for binding in changed]


def _is_named_thing(value: Any) -> bool:
    return isinstance(value, ModuleType) or (callable(value) and hasattr(value, "__name__"))


def _stands_for(value: Any, meant: Any, name: str) -> bool:
    """Pasting the same function again, or importing a library's of that name, is honest."""
    if type(value) is LazyImportType:
        with suppress(Exception):  # Then it stands for nothing.
            value = value.resolve()
    if value is meant:
        return True
    if isinstance(value, FunctionType) and value.__code__.co_filename.startswith("<"):
        return isinstance(meant, FunctionType) and _body(value.__code__) == _body(meant.__code__)
    home = sys.modules.get(getattr(value, "__module__", None) or "")
    is_library = getattr(home, "__name__", "__main__") != "__main__"
    return is_library and getattr(home, name, None) is value


def _body(code: CodeType) -> list[tuple[str, Any]]:
    """Less what differs when `math.log(x)` is compiled in the cell that imports `math`."""
    return [
        (op.replace("LOAD_METHOD", "LOAD_ATTR"), None if opmap[op] in hasjrel else value)
        for op, value in _steps(list(_nested(code)))
        if op not in ("PUSH_NULL", "EXTENDED_ARG") and not isinstance(value, CodeType)
    ]


def _bindings(owner: Any, seen: set[int]) -> Iterator[_Binding]:
    for name, value in list(getattr(owner, "__dict__", {}).items()):
        if callable(value) or isinstance(value, ModuleType):
            code = value.__code__ if type(value) is FunctionType else None
            yield _Binding(owner, name, value, code)
        if (
            isinstance(owner, ModuleType)
            and isinstance(value, type)
            and value.__flags__ & _MADE_AT_RUN_TIME
            and str(value.__module__).partition(".")[0] == owner.__name__.partition(".")[0]
            and id(value) not in seen
        ):
            seen.add(id(value))
            yield from _bindings(value, seen)


def _globals(codes: list[CodeType]) -> tuple[set[str], set[str]]:
    """The names that the code reads, and those that it binds."""
    steps = _steps(codes)
    return (
        {name for op, name in steps if op in ("LOAD_NAME", "LOAD_GLOBAL")},
        {name for op, name in steps if op in ("STORE_NAME", "STORE_GLOBAL")},
    )


def _steps(codes: list[CodeType]) -> list[tuple[str, Any]]:
    return [(step.opname, step.argval) for code in codes for step in get_instructions(code)]


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)
