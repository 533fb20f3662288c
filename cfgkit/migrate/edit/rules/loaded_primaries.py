"""Reports code that loads a config file by hand, and would meet the `hydra` or `_self_` that it gains."""

import ast
from collections.abc import Iterator

from cfgkit.legacy.rule import rule
from cfgkit.migrate.changes import FileChange
from cfgkit.migrate.edit.scope import CodeOutput, Scope
from cfgkit.migrate.read.python.graph import Guess
from cfgkit.migrate.read.python.module import Expression, Module, last_name, literal_text
from cfgkit.migrate.read.python.steps import step_of
from cfgkit.releases import HYDRA_NEWS, Release

_LOADS = ("load", "safe_load", "full_load")


@rule(changed_in=Release.V1_4, upstream=HYDRA_NEWS)
def apply(scope: Scope) -> Iterator[CodeOutput]:
    for change in scope.config_changes:
        added = [word for word in ("hydra:", "_self_") if _gains(change, word)]
        for module in scope.modules(change.path.name) if added else ():
            for call in (each for each in module.index.calls if _loads(module, each, change)):
                for home, node in _holding(Expression(module, call), scope):
                    if (entry := _meets(home, node)) in added:
                        problem = f"this goes through {change.path.name}, which now has `{entry}`"
                        yield home.finding(node, problem, "leave that entry out after loading")


def _gains(change: FileChange, word: str) -> bool:
    return change.old is not None and word.encode() in change.new and word.encode() not in change.old


def _loads(module: Module, call: ast.Call, change: FileChange) -> bool:
    """The path is written in the call, or in the `with` around it."""
    if last_name(call.func) not in _LOADS:
        return False
    blocks = (each for each in module.ancestors(call) if isinstance(each, ast.With))
    parts = [call, *(item.context_expr for block in blocks for item in block.items)]
    words = {
        word for part in parts for each in ast.walk(part) for word in (literal_text(each) or "").split("/")
    }
    is_its_folder = change.path.parent.name in words or change.path.parent == module.path.parent
    return change.path.name in words and is_its_folder and ".hydra" not in words


def _holding(loaded: Expression, scope: Scope) -> list[Expression]:
    """It, and the places that read a name which it is given."""
    graph = scope.project.program.graph
    holders = [
        edge.target for edge in graph.out_of(*loaded) if not isinstance(edge.target, Expression | Guess)
    ]
    readers = (each for holder in holders for each in graph.readers(holder, everywhere=False))
    return [loaded, *(each for each in readers if isinstance(each, Expression))]


def _meets(module: Module, node: ast.expr) -> str | None:
    user = module.parent(node)
    if isinstance(user, ast.keyword) and user.arg is None:
        return "hydra:"
    step = step_of(module.call_using(node) or user, module)
    return "_self_" if step and step[1] == ("defaults",) else None
