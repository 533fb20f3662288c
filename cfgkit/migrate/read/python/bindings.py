"""What binds a name or an attribute. Every walk through the code asks here."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from cfgkit.migrate.read.python.codebase import Codebase, Variable
from cfgkit.migrate.read.python.module import Expression, Module, last_name, literal_text


class Unknown(NamedTuple):
    """A value that reading cannot tell. It is never taken for harmless."""

    reason: str


class Item(NamedTuple):
    """One of the values in `whole`, as a loop takes them."""

    whole: Expression


class Unpacked(NamedTuple):
    whole: Expression
    position: int


class Parameter(NamedTuple):
    variable: Variable
    node: ast.arg


Bound = Expression | Item | Unpacked | Parameter | Unknown


def assigned_value(module: Module, target: ast.AST) -> ast.expr | None:
    """The `value` of `target = value`, also where both stand in tuples."""
    parent = module.parent(target)
    if isinstance(parent, ast.Assign | ast.AnnAssign | ast.NamedExpr):
        return parent.value
    whole = assigned_value(module, parent) if isinstance(parent, ast.Tuple | ast.List) else None
    if isinstance(parent, ast.Tuple | ast.List) and isinstance(whole, ast.Tuple | ast.List):
        is_spread = any(isinstance(each, ast.Starred) for each in (*whole.elts, *parent.elts))
        return None if is_spread else dict(zip(parent.elts, whole.elts, strict=False)).get(target)  # type: ignore[call-overload]
    return None


def bound_at(module: Module, target: ast.AST) -> Iterator[Bound]:
    """What one statement gives to one of its targets."""
    parent = module.parent(target)
    position = parent.elts.index(target) if isinstance(parent, ast.Tuple) else None  # type: ignore[arg-type]
    loop = parent if position is None else module.parent(parent)
    if value := assigned_value(module, target):
        yield Expression(module, value)
    elif isinstance(loop, ast.For | ast.comprehension) and (whole := _looped_over(loop.iter, position)):
        yield Item(Expression(module, whole))
    elif position is not None and (whole := assigned_value(module, parent)):
        is_spread = any(isinstance(each, ast.Starred) for each in ast.iter_child_nodes(parent))
        yield Unknown("a star") if is_spread else Unpacked(Expression(module, whole), position)
    elif not isinstance(parent, ast.AnnAssign):  # a bare annotation binds nothing
        yield Unknown(f"bound by {type(parent).__name__}")


def _looped_over(items: ast.expr, position: int | None) -> ast.expr | None:
    """The `x` of `x`, `x.values()`, `x.items()` or `enumerate(x)`."""
    if isinstance(items, ast.Call) and (last_name(items.func), position) == ("enumerate", 1) and items.args:
        return items.args[0]
    method = items.func if isinstance(items, ast.Call) else None
    if isinstance(method, ast.Attribute) and (method.attr, position) in (("values", None), ("items", 1)):
        return method.value
    return items if position is None else None


def bound_to(codebase: Codebase, variable: Variable) -> Iterator[Bound]:
    module = variable.module
    for node in variable.bindings:
        yield from [Parameter(variable, node)] if isinstance(node, ast.arg) else bound_at(module, node)
    if variable.scope is module.tree:
        for other in codebase.assigning(variable.name):  # from another file, as in `state.cfg = cfg`
            for node in stores_of(other, variable.name):
                if codebase.variable(other, node) == variable:
                    yield from bound_at(other, node)
        if "globals()[" in module.text or "globals().update" in module.text:
            yield Unknown("globals()")


def stores_of(module: Module, name: str) -> list[ast.Attribute]:
    return [node for node in module.index.attributes.get(name, ()) if isinstance(node.ctx, ast.Store)]


def set_by_name(module: Module, name: str) -> Iterator[tuple[ast.expr, bool]]:
    """The objects on which `setattr` or `__dict__` may set this attribute, and whether it is spelled out."""
    for call in module.index.calls:
        if last_name(call.func) in ("setattr", "__setattr__") and len(call.args) == 3:
            if (key := literal_text(call.args[1])) in (name, None):
                yield call.args[0], key is not None
        elif last_name(call.func) == "vars" and call.args and _is_edited(module, call):
            yield call.args[0], False
    for node in module.index.attributes.get("__dict__", ()):
        if _is_edited(module, node):
            yield node.value, False


def _is_edited(module: Module, node: ast.expr) -> bool:
    user = module.parent(node)
    return last_name(user) == "update" or any(
        isinstance(getattr(each, "ctx", None), ast.Store) for each in (node, user)
    )
