"""Small automatic changes to a solution, each of which good checks should notice."""

import ast
import copy
from collections import Counter
from collections.abc import Iterator
from typing import Any

from autograder.authoring.answers import Answer

_OPERATORS: dict[type, list[type]] = {
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div],
    ast.Div: [ast.Mult],
    ast.FloorDiv: [ast.Div],
    ast.Mod: [ast.FloorDiv],
    ast.Pow: [ast.Mult],
    ast.MatMult: [ast.Mult],
    ast.BitAnd: [ast.BitOr],
    ast.BitOr: [ast.BitAnd],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
    ast.Lt: [ast.LtE, ast.GtE],
    ast.LtE: [ast.Lt, ast.Gt],
    ast.Gt: [ast.GtE, ast.LtE],
    ast.GtE: [ast.Gt, ast.Lt],
    ast.Eq: [ast.NotEq],
    ast.NotEq: [ast.Eq],
    ast.Is: [ast.IsNot],
    ast.IsNot: [ast.Is],
    ast.In: [ast.NotIn],
    ast.NotIn: [ast.In],
}
_SYMMETRIC = {"max", "min", "maximum", "minimum", "logaddexp", "hypot", "isclose", "add"}
_DROPPABLE = (ast.Assign, ast.AugAssign, ast.Expr, ast.If, ast.Break, ast.Continue)


def mutants(source: str) -> list[Answer]:
    """Mutants of the solution regions of an answer cell, labelled `before -> after`."""
    tree, lines = ast.parse(source), _solution_lines(source)
    seen, labels = {ast.unparse(tree)}, Counter[str]()
    found = []
    for statement, siblings, index in list(_statements(tree)):
        if statement.lineno not in lines or isinstance(statement, ast.Raise):
            continue
        for changed in _changed_statements(statement):
            siblings[index] = changed
            code = ast.unparse(tree)
            siblings[index] = statement
            if code not in seen:
                seen.add(code)
                label = f"{_heading(statement)} -> {_heading(changed)}"
                labels[label] += 1
                suffix = f" (#{labels[label]})" if labels[label] > 1 else ""
                found.append(Answer(label + suffix, code))
    return found


def _solution_lines(source: str) -> set[int]:
    inside, lines = "BEGIN SOLUTION" not in source, set()
    for number, line in enumerate(source.split("\n"), 1):
        inside = (inside or "BEGIN SOLUTION" in line) and "END SOLUTION" not in line
        if inside:
            lines.add(number)
    return lines


def _statements(tree: ast.AST) -> Iterator[tuple[ast.stmt, list[ast.stmt], int]]:
    for parent in ast.walk(tree):
        for _, children in ast.iter_fields(parent):
            for index, child in enumerate(children if isinstance(children, list) else []):
                if isinstance(child, ast.stmt):
                    yield child, children, index


def _changed_statements(statement: ast.stmt) -> Iterator[ast.stmt]:
    if isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant):
        return  # A docstring.
    if isinstance(statement, _DROPPABLE):
        yield ast.Pass()
    yield from _variants(statement)


def _variants(node: Any) -> Iterator[Any]:
    """Copies of a node with one change, in it or in an expression under it."""
    yield from _own_variants(node)
    if isinstance(node, ast.keyword) and node.arg == "strict":
        return
    for name, value in ast.iter_fields(node):
        if isinstance(value, list):
            for index, item in enumerate(value):
                if isinstance(item, ast.AST) and not isinstance(item, ast.stmt):
                    for variant in _variants(item):
                        yield _with(node, name, [*value[:index], variant, *value[index + 1 :]])
        elif isinstance(value, ast.AST) and name not in ("annotation", "returns"):
            yield from (_with(node, name, variant) for variant in _variants(value))


def _own_variants(node: ast.AST) -> Iterator[ast.AST]:
    yield from (operator() for operator in _OPERATORS.get(type(node), []))
    match node:
        case ast.UnaryOp(operand=operand):
            yield operand
        case ast.Constant(value=bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(value=int(value)):
            yield ast.Constant(value + 1)
        case ast.Constant(value=float(value)):
            yield ast.Constant(2 * value or 1.0)
        case ast.Call(func=function, args=[first, second, *rest]):
            if ast.unparse(function).rpartition(".")[2] not in _SYMMETRIC:
                yield _with(node, "args", [second, first, *rest])


def _with(node: ast.AST, name: str, value: Any) -> ast.AST:
    changed = copy.copy(node)
    setattr(changed, name, value)
    return changed


def _heading(statement: ast.stmt) -> str:
    return ast.unparse(statement).partition("\n")[0]
