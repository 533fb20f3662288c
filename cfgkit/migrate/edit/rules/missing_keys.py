"""Reports code that relies on a missing key reading as `None`."""

import ast
from collections.abc import Iterator
from enum import Enum, auto

from cfgkit.errors import Finding
from cfgkit.legacy.command_lines.overrides import parse_override
from cfgkit.legacy.rule import rule
from cfgkit.migrate.edit.scope import CodeOutput, Scope
from cfgkit.migrate.read.python.apps import COMPOSE, strict_argument
from cfgkit.migrate.read.python.flow.chains import KeyChain, chain_from
from cfgkit.migrate.read.python.flow.places import ConfigPlace, Shapes
from cfgkit.migrate.read.python.module import Module, argument, is_constant, last_name, literal_text
from cfgkit.migrate.read.python.steps import ANY, in_open_dict
from cfgkit.plumbing.wording import listed
from cfgkit.releases import OMEGACONF_NEWS, Release


class _Presence(Enum):
    """Whether the files set a key, over all choices of options."""

    ALWAYS = auto()
    SOMETIMES = auto()
    NEVER = auto()


@rule(changed_in=Release.V1_1, upstream=OMEGACONF_NEWS)
def apply(scope: Scope) -> Iterator[CodeOutput]:
    reading = scope.project.reading
    written = {chain.keys[-1] for chain in reading.chains if chain.is_write}
    is_open, nulled = _opens_its_config(scope), _set_to_null_by_scripts(scope)
    for chain in scope.chains():
        module, key = chain.module, chain.keys[-1]
        holders = [place.child(*chain.keys[:-1]) for place in chain.places if not place.is_plain]
        sites = [site for place in holders for site in reading.shapes.sites(place)]
        if _has_default(chain.end) and (
            any(value is None for site in sites for name, value in site.data.items() if key in (name, ANY))
            or any(".".join(place.child(key).path) in nulled for place in holders)
        ):
            problem = "`.get(key, default)` gave the default for a null value, and today it gives None"
            yield module.finding(chain.end, problem, "test for None, or take the null out of the config")
        is_asked = isinstance(chain.end, ast.Call) and last_name(chain.end.func) in ("hasattr", "getattr")
        if not (chain.is_read or is_asked) or key == ANY or not holders:
            continue
        states = {_presence(place, key, reading.shapes) for place in holders}
        is_tested = _is_tested(module, chain.end)
        is_lenient = (
            is_open or any(place.is_handed_on for place in holders) or in_open_dict(module, chain.end)
        )
        if is_asked:  # `hasattr` was true, and `getattr` never gave its default
            was_none = states != {_Presence.ALWAYS} and is_lenient and not _has_no_effect(chain.end)
        elif key in written:  # it may be set before it is read
            was_none = states == {_Presence.NEVER} and is_tested and is_lenient
        elif states == {_Presence.NEVER}:
            was_none = is_tested or is_lenient
        else:
            was_none = _Presence.SOMETIMES in states and is_tested and is_lenient
        if was_none and reading.is_certain(module, chain.base):
            yield _read_as_none(module, chain.end)
    for module, call in scope.calls_to(
        "omegaconf.OmegaConf.load", "omegaconf.OmegaConf.create", "omegaconf.OmegaConf.from_cli"
    ):
        yield from _report_own_config(module, call, scope)


def _set_to_null_by_scripts(scope: Scope) -> set[str]:
    words = (word.value for launch in scope.project.launches for word in launch.arguments)
    overrides = filter(None, map(parse_override, words))
    return {each.key for each in overrides if "null" in each.rest[1:].lower().split(",")}


def _read_as_none(module: Module, node: ast.expr) -> Finding:
    problem = "a key that is not there used to read as None, and today that raises"
    return module.finding(node, problem, "if it can be missing, read it with .get(key), or set it to null")


def _has_no_effect(call: ast.expr) -> bool:
    return isinstance(call, ast.Call) and len(call.args) == 3 and is_constant(call.args[2], None)


def _report_own_config(module: Module, call: ast.Call, scope: Scope) -> Iterator[Finding]:
    """One that the code loads or creates was never strict."""
    statement, codebase = module.parent(call), scope.project.program.codebase
    variable = codebase.variable(module, statement.targets[0]) if isinstance(statement, ast.Assign) else None
    if variable is None or scope.project.reading.flow.places(module, call):
        return
    written = {literal_text(node) for node in ast.walk(call)}
    chains = [chain_from(home, use, frozenset()) for home, use in codebase.references(variable)]
    unknown = [chain for chain in chains if chain.steps and chain.keys[-1] not in written]
    if tested := [chain for chain in unknown if chain.is_read and _is_tested(chain.module, chain.end)]:
        problem = f"if this config lacks {_named(tested)}, that used to read as None, and today it raises"
        yield module.finding(call, problem, "read the keys that can be missing with .get(key)")
    if defaulted := [chain for chain in unknown if _has_default(chain.end)]:
        problem = f"if {_named(defaulted)} is null here, `.get` used to give its default, and now gives None"
        yield module.finding(call, problem, "if it can be null, test for None")


def _named(chains: list[KeyChain]) -> str:
    return listed(sorted({f"`{'.'.join(chain.keys)}`" for chain in chains}), most=8)


def _opens_its_config(scope: Scope) -> bool:
    flags = [app.strict for app in scope.apps]
    flags += [strict_argument(call, first=2) for _, call in scope.calls_to(*COMPOSE)]
    flags += [argument(call, "value", 1) for _, call in scope.calls_to("omegaconf.OmegaConf.set_struct")]
    return any(is_constant(flag, False) for flag in flags)


def _has_default(node: ast.expr) -> bool:
    if not (isinstance(node, ast.Call) and last_name(node.func) == "get"):
        return False
    default = argument(node, "default_value", 1)
    return default is not None and not is_constant(default, None)


def _is_tested(module: Module, node: ast.expr) -> bool:
    parent = module.parent(node)
    if isinstance(parent, ast.Compare):
        return any(is_constant(side, None) for side in parent.comparators)
    return isinstance(parent, ast.BoolOp | ast.UnaryOp) or getattr(parent, "test", None) is node


def _presence(place: ConfigPlace, key: str, shapes: Shapes) -> _Presence:
    sites = shapes.sites(place)
    having = [site.layer.slot for site in sites if key in map(str, site.data)]
    if not sites or shapes.configs[place.folder].tree.settings.stored:  # a schema may have the key
        return _Presence.ALWAYS
    if any(having.count(slot) >= slot.size or slot.primary for slot in set(having)):
        return _Presence.ALWAYS
    return _Presence.SOMETIMES if having else _Presence.NEVER
