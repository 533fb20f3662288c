"""Small edits to Python text."""

import ast
import re
from collections.abc import Collection

from cfgkit.migrate.python.module import Module
from cfgkit.syntax.edits import Edit, line_end, line_start


def _arguments(call: ast.Call) -> list[ast.expr | ast.keyword]:
    return sorted([*call.args, *call.keywords], key=lambda node: (node.lineno, node.col_offset))


def _end_of(module: Module, call: ast.Call, node: ast.expr | ast.keyword) -> int:
    """Behind an argument, and the brackets that it stands in."""
    end, closing = module.span(node).end, module.span(call).end - 1
    brackets = re.match(r"(\s*\))*", module.text[end:closing])
    return end + (brackets.end() if brackets else 0)


def add_argument(module: Module, call: ast.Call, code: str, after: ast.expr | None = None) -> Edit:
    """After the last argument; or after the keyword whose value is `after`."""
    arguments = _arguments(call)
    if not arguments:
        position = module.span(call).end - 1
        return Edit(position, position, code)
    last = next((keyword for keyword in call.keywords if keyword.value is after), arguments[-1])
    start, end = module.span(last).start, _end_of(module, call, last)
    margin = module.text[line_start(module.text, start) : start]
    rest = module.text[end : line_end(module.text, end)]
    if not margin.strip() and re.fullmatch(r",\s*(#.*)?\n", rest):
        return Edit(end + len(rest), end + len(rest), f"{margin}{code},\n")
    return Edit(end, end, f", {code}")


def remove_argument(module: Module, call: ast.Call, value: ast.expr) -> Edit:
    text, arguments = module.text, _arguments(call)
    index = next(i for i, node in enumerate(arguments) if value in (node, getattr(node, "value", None)))
    start, end = module.span(arguments[index]).start, _end_of(module, call, arguments[index])
    comma = re.match(r"\s*,[ \t]*", text[end:])
    if comma and not text[line_start(text, start) : start].strip() and text[end + comma.end()] in "\r\n":
        return Edit(line_start(text, start), line_end(text, end))
    if comma or index == 0:
        return Edit(start, end + (comma.end() if comma else 0))
    previous = _end_of(module, call, arguments[index - 1])
    return Edit(start if "#" in text[previous:start] else previous, end)


def string_like(module: Module, model: ast.expr | None, value: str) -> str:
    """A string literal, in the quotes of `model` where it can be."""
    quote = "'" if model is not None and module.code(model).endswith("'") else '"'
    return f"{quote}{value}{quote}" if re.fullmatch(r"[^\\'\"\n]*", value) else repr(value)


def omegaconf_name(module: Module) -> tuple[str, list[Edit]]:
    """How this file can say `OmegaConf`, and the edit that imports it if need be."""
    top_level = [node for node in module.tree.body if isinstance(node, ast.Import | ast.ImportFrom)]
    for node in top_level:
        for alias in node.names:
            if (
                isinstance(node, ast.ImportFrom)
                and node.module == "omegaconf"
                and alias.name in ("OmegaConf", "*")
            ):
                return alias.asname or "OmegaConf", []
    for node in top_level:
        if isinstance(node, ast.Import) and (found := [a for a in node.names if a.name == "omegaconf"]):
            return f"{found[0].asname or 'omegaconf'}.OmegaConf", []
        if isinstance(node, ast.ImportFrom) and node.module == "omegaconf":
            end = module.span(node.names[-1]).end
            return "OmegaConf", [Edit(end, end, ", OmegaConf")]
    position = _import_position(module, top_level)
    return "OmegaConf", [Edit(position, position, "from omegaconf import OmegaConf\n")]


def _import_position(module: Module, imports: Collection[ast.stmt]) -> int:
    """Below the imports at the top, or those of Hydra among them; else below the docstring."""
    body = module.tree.body
    has_docstring = ast.get_docstring(module.tree) is not None
    leading: list[ast.stmt] = body[:has_docstring]
    for node in body[has_docstring:]:
        if node not in imports:
            break
        leading.append(node)
    hydras = [
        node for node in leading[has_docstring:] if re.match(r"(from|import) hydra\b", module.code(node))
    ]
    if leading:
        return line_end(module.text, module.span((hydras or leading)[-1]).end - 1)
    first = min([body[0], *getattr(body[0], "decorator_list", ())], key=lambda node: node.lineno)
    return line_start(module.text, module.span(first).start)
