"""The overrides in a call of `compose`, as far as they are written out."""

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from cfgkit.migrate.changes import Patch
from cfgkit.migrate.edit.python_text import string_like
from cfgkit.migrate.read.python.bindings import assigned_value
from cfgkit.migrate.read.python.module import Module, argument, last_name, literal_text
from cfgkit.migrate.read.python.program import Program

_COMPUTED = "$computed"  # as a shell variable, which the translation of command lines knows


class OverrideText(NamedTuple):
    module: Module
    node: ast.expr
    text: str

    def shown(self, new: str) -> str:
        return new.replace(_COMPUTED, "…")

    def respelled(self, new: str) -> Patch | None:
        """None where the change is not in the part that is written out."""
        if literal_text(self.node) is not None:
            return self.module.replace(self.node, string_like(self.module, self.node, new))
        kept = next(size for size in range(len(new), -1, -1) if self.text.endswith(new[len(new) - size :]))
        before, after = self.text[: len(self.text) - kept], new[: len(new) - kept]
        opening = re.match(r"""[fFrRuU]*["']""", self.module.code(self.node))
        start = self.module.span(self.node).start + (opening.end() if opening else 0)
        if opening and self.module.text.startswith(before, start) and re.fullmatch(r"[\w.+~/=@-]*", after):
            return self.module.edit(start, start + len(before), after)
        return None


def override_texts(program: Program, module: Module, call: ast.Call) -> list[OverrideText]:
    items = _items(program, module, argument(call, "overrides", 1), 0)
    return [OverrideText(home, node, text) for home, node in items if (text := text_of(node))]


def _items(
    program: Program, module: Module, node: ast.expr | None, depth: int
) -> Iterator[tuple[Module, ast.expr]]:
    if isinstance(node, ast.List | ast.Tuple):
        yield from ((module, item) for item in node.elts)
    elif isinstance(node, ast.BinOp):
        for side in (node.left, node.right):
            yield from _items(program, module, side, depth)
    elif node and depth < 3 and (variable := program.codebase.variable(module, node)):
        for home, use in program.codebase.references(variable):
            is_store = isinstance(getattr(use, "ctx", None), ast.Store)
            parent = home.parent(use)
            method = home.call_of(parent) if isinstance(parent, ast.Attribute) else None
            if is_store:
                value = parent.value if isinstance(parent, ast.AugAssign) else assigned_value(home, use)
                yield from _items(program, home, value, depth + 1)
            elif method and method.args and last_name(parent) == "append":
                yield home, method.args[0]
            elif method and method.args and last_name(parent) == "extend":
                yield from _items(program, home, method.args[0], depth + 1)


def text_of(node: ast.expr) -> str | None:
    """The text, with a mark for each part that is computed."""
    if isinstance(node, ast.JoinedStr):
        return "".join(literal_text(part) or _COMPUTED for part in node.values)
    if isinstance(node, ast.BinOp) and (left := text_of(node.left)):
        return re.sub(r"%[-.\d]*\w", _COMPUTED, left) if isinstance(node.op, ast.Mod) else left + _COMPUTED
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and node.func.attr == "format":
        template = literal_text(node.func.value)
        return template and re.sub(r"\{[^{}]*\}", _COMPUTED, template)
    return literal_text(node)
