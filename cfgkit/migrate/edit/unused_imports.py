"""Removing the imports whose last use an edit has taken away."""

import ast
import re
from collections.abc import Iterable

from cfgkit.migrate.read.files.notebook import Language
from cfgkit.migrate.read.python.codebase import Codebase
from cfgkit.migrate.read.python.module import Module, literal_text

_READ_NAMES_FROM_TEXT = frozenset({"__all__", "eval", "exec", "globals", "cast", "TypeVar"})
_LIBRARIES = ("hydra", "omegaconf")  # no package offers these to its users


def without_unused_imports(old: Module, new: Module, codebase: Codebase) -> str:
    unused = _unused(new)
    left_over = unused - _unused(old) if unused else unused
    names = {
        name for name in left_over if not (_is_exported(old, name, codebase) or _is_in_a_magic(new, name))
    }
    return _without_imports(new, names) if names else new.text


def _is_exported(module: Module, name: str, codebase: Codebase) -> bool:
    if module.path.stem == "__init__" and name not in _LIBRARIES:
        return True
    for other in codebase.naming(name):
        if other is not module and module in codebase.loaded_by(other):
            home = module.path.parent.name if module.path.stem == "__init__" else module.path.stem
            taken = (each.removesuffix(name) for each in other.loads if each.endswith(f".{name}"))
            is_taken = f"{home}.{name}" in other.text or any(
                each.endswith(f"{home}.") or not each.strip(".") for each in taken
            )
            if is_taken or ("*" in other.imports and name not in other.imports):
                return True
    return False


def _is_in_a_magic(module: Module, name: str) -> bool:
    notebook = module.source.notebook
    spans = notebook.spans(Language.PYTHON, Language.UNREAD_PYTHON, Language.OTHER) if notebook else []
    return any(
        module.text.count(name, *span) > (module.source.python or "").count(name, *span) for span in spans
    )


def _imports(nodes: Iterable[ast.AST]) -> list[ast.Import | ast.ImportFrom]:
    return [node for node in nodes if isinstance(node, ast.Import | ast.ImportFrom)]


def _bound(alias: ast.alias) -> str:
    return alias.asname or alias.name.partition(".")[0]


def _unused(module: Module) -> set[str]:
    used = {node.id for node in module.index.of_type(ast.Name)}
    # A string can use a name too.
    places = [module.tree] if used & _READ_NAMES_FROM_TEXT else _annotations(module)
    for node in (each for place in places for each in ast.walk(place)):
        used.update(re.findall(r"\w+", literal_text(node) or ""))
    return module.imports.keys() - used


def _annotations(module: Module) -> list[ast.AST]:
    kinds = (ast.arg, ast.AnnAssign, ast.FunctionDef, ast.AsyncFunctionDef)
    nodes = (node for kind in kinds for node in module.index.by_type.get(kind, ()))
    found = (getattr(node, "annotation", None) or getattr(node, "returns", None) for node in nodes)
    return [each for each in found if each]


def _without_imports(module: Module, names: set[str]) -> str:
    lines, tree = module.text.split("\n"), module.tree
    bodies = (getattr(node, field, None) for node in ast.walk(tree) for field in ("body", "orelse"))
    blocks = {each: body for body in bodies if isinstance(body, list) for each in body}
    for node in sorted(_imports(ast.walk(tree)), key=lambda each: -each.lineno):
        first, last = node.lineno - 1, node.end_lineno or node.lineno
        gone = [alias for alias in node.names if _bound(alias) in names]
        if not gone or ";" in lines[first] or lines[first][: node.col_offset].strip():
            continue
        if len(gone) < len(node.names):
            code = "\n".join(lines[first:last])
            head, word, listed = code.partition("import ")
            for alias in gone:
                name = re.escape(alias.name) + (f" as {alias.asname}" if alias.asname else "")
                listed = re.sub(
                    rf"\n *{name},(?=\n)|(?<![\w.]){name}, *|, *{name}(?![\w.])", "", listed, count=1
                )
            lines[first:last] = (head + word + listed).split("\n")
        elif len(blocks.get(node, ())) > 1:
            is_alone = (first == 0 or not lines[first - 1].strip()) and not lines[last].strip()
            del lines[first : last + is_alone]
    return "\n".join(lines)
