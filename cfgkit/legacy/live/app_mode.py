"""Whether an app behaves as on Hydra 1.1, read from its call of `hydra.main`."""

import ast

from cfgkit.syntax.python_code import parse_quietly

# An app that passes one of these was written for today's behaviour, since 1.4 refuses an old version_base.
_MODERN_KEYWORDS = {"version_base", "execution_whitelist"}


def omits_version_base(source: str, function: str) -> bool | None:
    """For the app whose task function has that name. None where the source does not show it."""
    try:
        nodes = list(ast.walk(parse_quietly(source)))
    except (SyntaxError, ValueError):
        return None
    functions = (node for node in nodes if isinstance(node, ast.FunctionDef) and node.name == function)
    decorators = [decorator for node in functions for decorator in node.decorator_list]
    calls = _main_calls(decorators) or _main_calls(nodes)
    answers = {_omits(call) for call in calls}
    return answers.pop() if len(answers) == 1 else None


def _main_calls(nodes: list[ast.AST] | list[ast.expr]) -> list[ast.Call]:
    return [node for node in nodes if isinstance(node, ast.Call) and ast.unparse(node.func) == "hydra.main"]


def _omits(call: ast.Call) -> bool | None:
    if call.args[2:] or any(keyword.arg in _MODERN_KEYWORDS for keyword in call.keywords):
        return False
    spread = [ast.unparse(keyword.value) for keyword in call.keywords if keyword.arg is None]
    if any("hydra_options(" in text for text in spread):
        return False
    return None if spread else True
