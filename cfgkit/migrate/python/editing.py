"""Small edits to Python text: strings, imports and whole statements."""

import ast
import re

from cfgkit.migrate.changes import Patch
from cfgkit.migrate.python.index import Import
from cfgkit.migrate.python.module import Module
from cfgkit.syntax.edits import NO_OWNER, line_end, line_start


def string_like(module: Module, model: ast.expr | None, value: str) -> str:
    """A string literal, in the quotes of `model` where it can be."""
    quote = "'" if model is not None and module.code(model).endswith("'") else '"'
    return f"{quote}{value}{quote}" if re.fullmatch(r"[^\\'\"\n]*", value) else repr(value)


def imported(module: Module, package: str, name: str) -> tuple[str, list[Patch]]:
    """How this file can say `package.name`, and the edit that imports it if need be."""
    top_level = [each for each in module.all_imports if each.statement in module.tree.body]
    for each in top_level:
        if each.target == f"{package}.{name}":
            return each.name, []
        if each.target == f"{package}.*":
            return name, []
    for each in top_level:
        if each.target == package:
            return f"{each.name}.{name}", []
        if isinstance(each.statement, ast.ImportFrom) and each.target.rpartition(".")[0] == package:
            end = module.span(each.statement.names[-1]).end
            return name, [module.edit(end, end, f", {name}")]
    return name, [new_import(module, f"from {package} import {name}")]


def new_import(module: Module, statement: str) -> Patch:
    """Below the imports at the top, or those of Hydra among them; else below the docstring."""
    body = module.tree.body
    skipped = int(ast.get_docstring(module.tree) is not None)
    leading: list[ast.stmt] = body[:skipped]
    for node in body[skipped:]:
        if not isinstance(node, ast.Import | ast.ImportFrom):
            break
        leading.append(node)
    hydras = [node for node in leading[skipped:] if re.match(r"(from|import) hydra\b", module.code(node))]
    if leading:
        return _below(module, (hydras or leading)[-1], statement, "")
    position = line_start(module.text, _start(module, body[0]))
    return module.edit(position, position, f"{statement}\n", owner=len(module.text))


def without_import(module: Module, unused: Import) -> list[Patch]:
    """Only where the name has a line of its own, outside any block."""
    statement = unused.statement
    if len(statement.names) > 1 or statement not in module.tree.body or margin_of(module, statement) is None:
        return []
    start, end = module.span(statement)
    return [module.edit(start, line_end(module.text, end - 1))]


def _start(module: Module, statement: ast.stmt) -> int:
    decorators = getattr(statement, "decorator_list", ())
    return (
        module.text.rindex("@", 0, module.span(decorators[0]).start)
        if decorators
        else module.span(statement).start
    )


def margin_of(module: Module, statement: ast.stmt) -> str | None:
    """Its indentation. None where it shares a line with another statement."""
    text, start, end = module.text, _start(module, statement), module.span(statement).end
    margin, rest = text[line_start(text, start) : start], text[end : line_end(text, end - 1)].strip()
    return None if margin.strip() or (rest and not rest.startswith("#")) else margin


def insert_above(module: Module, statement: ast.stmt, *lines: str) -> Patch | None:
    """Above the statement and its comments."""
    margin, text = margin_of(module, statement), module.text
    if margin is None:
        return None
    position = line_start(text, _start(module, statement))
    while position and text[(above := line_start(text, position - 1)) : position].startswith(f"{margin}# "):
        position = above
    return module.edit(
        position, position, "".join(f"{margin}{line}\n" if line else "\n" for line in lines), owner=NO_OWNER
    )


def insert_below(module: Module, statement: ast.stmt, code: str) -> Patch | None:
    margin = margin_of(module, statement)
    return None if margin is None else _below(module, statement, code, margin)


def _below(module: Module, statement: ast.stmt, code: str, margin: str) -> Patch:
    position = line_end(module.text, module.span(statement).end - 1)
    ends_the_line = module.text[:position].endswith("\n")
    return module.edit(position, position, f"{margin}{code}\n" if ends_the_line else f"\n{margin}{code}")
