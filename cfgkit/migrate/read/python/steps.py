"""The expressions that step into a config, or give the same config back."""

import ast
from collections.abc import Iterator

from cfgkit.migrate.read.python.codebase import Codebase
from cfgkit.migrate.read.python.module import Module, argument, last_name, literal_text

ANY = "*"  # a key that the code computes
COMPAT_MODULE = "hydra_compat"
INSTANTIATE = ("hydra.utils.instantiate", "hydra.utils.call")
SELECT, UPDATE, MERGE = (f"omegaconf.OmegaConf.{name}" for name in ("select", "update", "merge"))
_MERGES = (MERGE, "omegaconf.OmegaConf.unsafe_merge")
_TO_PLAIN = ("omegaconf.OmegaConf.to_container", "omegaconf.OmegaConf.to_object")
_TO_CONFIG = ("omegaconf.OmegaConf.create", "omegaconf.OmegaConf.structured", "omegaconf.DictConfig")
_COPIES = ("copy.copy", "copy.deepcopy", *_TO_PLAIN, *_TO_CONFIG)


def is_instantiate(codebase: Codebase, module: Module, call: ast.Call) -> bool:
    name = module.qualified(call.func)
    if name in INSTANTIATE or f"{COMPAT_MODULE}.instantiate" in name:
        return True
    return name.endswith(".instantiate") and codebase.full_name(module, call.func) in INSTANTIATE


def instantiate_calls(codebase: Codebase) -> Iterator[tuple[Module, ast.Call]]:
    for module in codebase.mentioning("instantiate", "hydra.utils"):
        names = {"instantiate", "call", COMPAT_MODULE}
        if module.path.stem != COMPAT_MODULE and (
            ".instantiate(" in module.text
            or "utils.call" in module.text
            or "hydra.utils.*" in module.loads
            or any(names.intersection(each.split(".")) for each in module.loads)
        ):
            yield from (
                (module, call) for call in module.index.calls if is_instantiate(codebase, module, call)
            )


def step_of(node: ast.AST, module: Module) -> tuple[ast.expr, tuple[str, ...]] | None:
    """For `x.a`, `x["a"]`, `x.get("a")` and the like: `x` and the keys."""
    if isinstance(node, ast.Attribute):
        return None if module.call_of(node) else (node.value, (node.attr,))
    if isinstance(node, ast.Subscript):
        return node.value, (_key(node.slice),)
    if not (isinstance(node, ast.Call) and node.args):
        return None
    if isinstance(node.func, ast.Attribute) and node.func.attr in ("get", "pop", "setdefault"):
        return node.func.value, (_key(node.args[0]),)
    if (
        node.args[1:]
        and isinstance(node.func, ast.Name)
        and node.func.id in ("getattr", "hasattr", "setattr")
    ):
        return node.args[0], (_key(node.args[1]),)
    dotted = literal_text(argument(node, "key", 1))
    if dotted and not dotted.startswith(".") and module.qualified(node.func) in (SELECT, UPDATE):
        return node.args[0], tuple(dotted.split("."))
    return None


def fallbacks(step: ast.expr, base: ast.expr) -> list[ast.expr]:
    """The default of `get`, `getattr` and `select`."""
    if not isinstance(step, ast.Call):
        return []
    given = step.args[step.args.index(base) + 2 :] if base in step.args else step.args[1:]
    is_write = last_name(step.func) in ("setattr", "update")
    return [] if is_write else [*given, *(each.value for each in step.keywords if each.arg == "default")]


def _key(node: ast.expr) -> str:
    return str(node.value) if isinstance(node, ast.Constant) and isinstance(node.value, str | int) else ANY


def alternatives(node: ast.AST) -> list[ast.expr]:
    """The parts of which the expression gives one."""
    if isinstance(node, ast.BoolOp):
        return node.values if isinstance(node.op, ast.Or) else node.values[-1:]
    if isinstance(node, ast.IfExp):
        return [node.body, node.orelse]
    return [node.value] if isinstance(node, ast.NamedExpr | ast.Await) else []


def copied(module: Module, node: ast.AST) -> list[ast.expr]:
    """The arguments whose keys the result of this call has."""
    if not isinstance(node, ast.Call):
        return []
    name = module.qualified(node.func)
    if name in _MERGES:
        return node.args
    if name in _COPIES:
        return node.args[:1] or [each.value for each in node.keywords[:1]]
    if name == "typing.cast":
        return node.args[1:]
    is_copy = isinstance(node.func, ast.Attribute) and last_name(node.func) == "copy" and not name
    return [node.func.value] if is_copy and isinstance(node.func, ast.Attribute) else []


def gives_plain_data(module: Module, call: ast.Call) -> bool | None:
    """None where the call keeps the kind of its argument."""
    name = module.qualified(call.func)
    return True if name in _TO_PLAIN else False if name in (*_TO_CONFIG, *_MERGES) else None


def in_open_dict(module: Module, node: ast.expr) -> bool:
    blocks = (each for each in module.ancestors(node) if isinstance(each, ast.With))
    return any("open_dict" in module.code(item.context_expr) for each in blocks for item in each.items)
