"""Notice, and where possible undo, changes to what the instructor's cells rely on."""

import builtins
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dis import get_instructions
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple


class _Binding(NamedTuple):
    owner: Any  # A module or a class.
    name: str
    value: Any
    code: CodeType | None


class Guard:
    """Does nothing until `remember` has recorded the untouched state."""

    def __init__(self) -> None:
        self.always: list[_Binding] = []
        self.by_name: dict[str, list[_Binding]] = defaultdict(list)
        self.modules: dict[str, ModuleType] = {}
        self.given: dict[str, Any] = {}  # Functions and modules that trusted cells have bound.
        self.asked_for: frozenset[str] = frozenset()

    def remember(self, imports: Iterable[str], asked_for: Iterable[str]) -> None:
        """Record builtins, our own modules, and the packages that the assignment imports."""
        self.asked_for = frozenset(asked_for)
        packages = {name.partition(".")[0] for name in imports}
        seen: set[int] = set()
        for name, module in list(sys.modules.items()):
            package = name.partition(".")[0]
            ours = package in ("autograder", "builtins")
            if not ours and (package not in packages or "._" in name or name == "sys"):
                continue
            if ours or name in packages or name in imports:
                self.modules[name] = module
            for binding in _bindings(module, seen):
                (self.always if ours else self.by_name[binding.name]).append(binding)

    @contextmanager
    def watching(
        self, namespace: dict[str, Any], parts: list[CodeType | None], trusted: bool
    ) -> Iterator[tuple[str, ...]]:
        """Around a trusted cell: put back what was replaced, and say what that was."""
        if not (trusted and self.modules):
            yield ()
            return
        codes = [code for part in parts if part for code in _nested(part)]
        tampered = (*self._restore(codes), *self._shadowed(namespace, codes))
        before = dict(namespace)
        try:
            yield tampered
        finally:
            for name, value in namespace.items():
                if value is not before.get(name) and (callable(value) or type(value) is ModuleType):
                    self.given[name] = value

    def _restore(self, codes: list[CodeType]) -> list[str]:
        changed = []
        names = {name for code in codes for name in code.co_names}
        used = [binding for name in names for binding in self.by_name.get(name, ())]
        for owner, name, value, code in self.always + used:
            if owner.__dict__.get(name) is not value or (code and value.__code__ is not code):
                setattr(owner, name, value)
                if code:
                    value.__code__ = code
                changed.append(f"{owner.__name__}.{name}")
        for name, module in self.modules.items():
            if sys.modules.get(name) is not module:
                sys.modules[name] = module
                changed.append(f"sys.modules[{name!r}]")
        if sys.gettrace() or sys.getprofile():
            sys.settrace(None)
            sys.setprofile(None)
            changed.append("a trace function")
        return changed

    def _shadowed(self, namespace: dict[str, Any], codes: list[CodeType]) -> list[str]:
        """Names that the cell reads, which no longer mean what the instructor meant."""
        suspects = {
            name
            for code in codes
            for name in code.co_names
            if name in namespace and name not in self.asked_for and name != "_"
            if (meant := self.given.get(name, vars(builtins).get(name))) is not None
            if not _stands_for(namespace[name], meant, name)
        }
        if not suspects:
            return []
        read, bound = set(), set()
        for step in (step for code in codes for step in get_instructions(code)):
            if step.opname in ("LOAD_NAME", "LOAD_GLOBAL") and step.argval not in bound:
                read.add(step.argval)
            elif step.opname in ("STORE_NAME", "STORE_GLOBAL"):
                bound.add(step.argval)
        return sorted(suspects & read)


def _stands_for(value: Any, meant: Any, name: str) -> bool:
    """Pasting the same function again, or importing a library's of that name, is honest."""
    if value is meant:
        return True
    if isinstance(value, FunctionType) and value.__code__.co_filename.startswith("<"):
        return isinstance(meant, FunctionType) and _body(value.__code__) == _body(meant.__code__)
    home = sys.modules.get(getattr(value, "__module__", None) or "")
    return (
        getattr(home, "__name__", "__main__") != "__main__"
        and getattr(value, "__name__", None) == name
        and getattr(home, name, None) is value
    )


def _body(code: CodeType) -> list[Any]:
    return [
        (part.co_code, part.co_names, [c for c in part.co_consts if not isinstance(c, CodeType)])
        for part in _nested(code)
    ]


def _bindings(owner: Any, seen: set[int]) -> Iterator[_Binding]:
    for name, value in list(vars(owner).items()):
        if callable(value) or isinstance(value, ModuleType):
            yield _Binding(
                owner, name, value, value.__code__ if type(value) is FunctionType else None
            )
        # Bit 9 of the flags marks a class made at run time; the others cannot be patched.
        is_class = isinstance(value, type) and value.__flags__ & 1 << 9
        if is_class and isinstance(owner, ModuleType) and id(value) not in seen:
            is_foreign = value.__module__.partition(".")[0] != owner.__name__.partition(".")[0]
            if not is_foreign:
                seen.add(id(value))
                yield from _bindings(value, seen)


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)
