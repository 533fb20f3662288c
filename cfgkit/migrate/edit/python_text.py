"""Small edits to Python text: strings, imports and whole statements."""

import ast
import re
import sys
from itertools import takewhile

from cfgkit.migrate.changes import Patch
from cfgkit.migrate.read.python.module import Module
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
            return name, [_added_to(module, each.statement, name)]
    return name, [new_import(module, f"from {package} import {name}")]


def new_import(
    module: Module, statement: str, beside: ast.stmt | None = None, *, is_the_projects: bool = False
) -> Patch:
    """In sorted order: in the block of `beside`, or else in one of the blocks at the top."""
    body = module.tree.body
    skipped = int(ast.get_docstring(module.tree) is not None)
    start = body.index(beside) if beside else skipped
    while beside and start and _is_import(body[start - 1]):
        start -= 1
    blocks: list[list[ast.stmt]] = []
    for node in takewhile(_is_import, body[start:]):
        gap = module.text[module.span(blocks[-1][-1]).end : module.span(node).start] if blocks else "\n\n"
        blocks.append([node]) if "\n\n" in gap else blocks[-1].append(node)
    if not blocks:
        if skipped:
            return _below(module, body[0], f"\n{statement}", "")
        position = line_start(module.text, _start(module, body[0]))
        return module.edit(position, position, f"{statement}\n", owner=len(module.text))
    block = next((each for each in blocks if beside in each), None)
    if not (block or is_the_projects):
        alike = (each for each in blocks if _is_standard(module.code(each[-1])) == _is_standard(statement))
        block = next((each for each in alike if "__future__" not in module.code(each[-1])), None)
    if block is None and _is_standard(statement) and "__future__" not in module.code(blocks[0][0]):
        return insert_above(module, blocks[0][0], statement, "") or _below(
            module, blocks[-1][-1], statement, ""
        )
    if block is None:
        return _below(module, blocks[-1][-1], f"\n{statement}", "")
    joinable = [
        (_heading(node), node) for node in block if isinstance(node, ast.ImportFrom) and _is_plain(node)
    ]
    if len(dict(joinable)) == len(joinable):  # else the file gives each name a statement of its own
        for heading, node in joinable:
            if statement.startswith(heading):
                return _added_to(module, node, statement.removeprefix(heading))
    later = next((node for node in block if _order(module.code(node)) > _order(statement)), None)
    return (later and insert_above(module, later, statement)) or _below(module, block[-1], statement, "")


def _heading(statement: ast.ImportFrom) -> str:
    return f"from {'.' * statement.level}{statement.module or ''} import "


def _is_plain(statement: ast.ImportFrom) -> bool:
    return all(each.name != "*" and not each.asname for each in statement.names)


def _added_to(module: Module, statement: ast.ImportFrom, name: str) -> Patch:
    """In sorted order, and on a line of its own if the other names are."""
    last = statement.names[-1]
    later = next((each for each in statement.names if _name_order(each.name) > _name_order(name)), None)
    start, end = module.span(later or last)
    margin = module.text[line_start(module.text, start) : start]
    gap = f",\n{margin}" if margin.isspace() and module.code(statement).endswith(")") else ", "
    return module.edit(start, start, name + gap) if later else module.edit(end, end, gap + name)


def _name_order(name: str) -> tuple[bool, bool, str]:
    """As isort has it: constants, classes, and the rest."""
    return not name.isupper(), not name[0].isupper(), name.lower()


def _is_import(node: ast.stmt) -> bool:
    return isinstance(node, ast.Import | ast.ImportFrom)


def _is_standard(statement: str) -> bool:
    return statement.split()[1].partition(".")[0] in sys.stdlib_module_names


def _order(statement: str) -> tuple[bool, bool, bool, int, str]:
    """As isort has it."""
    keyword, name = statement.split()[:2]
    dots = len(name) - len(name.lstrip("."))
    return name != "__future__", dots > 0, keyword == "from", -dots, name.lower()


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
    # Comments above the first import are the file's, such as its licence.
    if statement is module.tree.body[0] and _is_import(statement):
        position = line_start(text, _start(module, statement))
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
