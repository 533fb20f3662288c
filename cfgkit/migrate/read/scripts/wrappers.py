"""Scripts that do nothing but call an app's main function, which lives in another module."""

import ast
from collections.abc import Iterable

from cfgkit.syntax.python_code import parse_quietly

_LONGEST_WRAPPER = 2000  # characters, with a licence at the top


def may_be_a_wrapper(code: str, modules: Iterable[str]) -> bool:
    return len(code) <= _LONGEST_WRAPPER and any(name in code for name in modules)


def called_modules(code: str) -> list[str]:
    """The modules that the script's one call may lead to. None at all if it does anything else."""
    try:
        nodes = list(ast.walk(parse_quietly(code)))
    except (SyntaxError, ValueError, RecursionError):
        return []
    statements = (ast.Import, ast.ImportFrom, ast.If, ast.Expr)
    calls = [node for node in nodes if isinstance(node, ast.Call)]
    if len(calls) != 1 or any(isinstance(n, ast.stmt) and not isinstance(n, statements) for n in nodes):
        return []
    imported = {}
    for node in nodes:
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) and node.module else ""
            imported.update({alias.asname or alias.name: prefix + alias.name for alias in node.names})
    called = ast.unparse(calls[0].func)
    return [
        (full + called.removeprefix(name)).rpartition(".")[0]
        for name, full in imported.items()
        if f"{called}.".startswith(f"{name}.") and not (calls[0].args or calls[0].keywords)
    ]
