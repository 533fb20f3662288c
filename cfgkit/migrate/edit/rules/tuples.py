"""A tuple that the code puts into a config becomes a list, as OmegaConf used to make it."""

import ast
import re
from collections.abc import Iterator

from cfgkit.errors import Finding
from cfgkit.legacy.rule import rule
from cfgkit.migrate.changes import Patch
from cfgkit.migrate.edit.scope import CodeOutput, Scope
from cfgkit.migrate.read.python.bindings import assigned_value
from cfgkit.migrate.read.python.classes import own_fields
from cfgkit.migrate.read.python.codebase import Definition
from cfgkit.migrate.read.python.module import Expression, Module, argument, last_name
from cfgkit.migrate.read.python.steps import MERGE, UPDATE
from cfgkit.releases import Release, upgrade_note

_MAKES_AN_ARRAY = re.compile(
    r"(numpy|torch|jax\.numpy)\.(random\.)?(as)?(array|tensor|zeros|ones|empty|full|randn?|stack|arange)"
)
_TAKE_DATA = (MERGE, UPDATE, "omegaconf.OmegaConf.create", "omegaconf.DictConfig", "omegaconf.ListConfig")


@rule(changed_in=Release.V1_4, upstream=upgrade_note("1.3_to_1.4/breaking_changes.md"))
def apply(scope: Scope) -> Iterator[CodeOutput]:
    for chain in scope.chains():
        if chain.is_write and not isinstance(chain.end, ast.Call):
            value = assigned_value(chain.module, chain.end)
            yield from _put_into(chain.module, chain.base, chain.end, [value] if value else [], scope)
    for where, places in list(scope.project.reading.flow.held.items()):
        if isinstance(where, Expression) and (call := where.module.call_using(where.node)):
            values = _added_by(call, where.node) if scope.covers(places) else []
            yield from _put_into(*where, call, values, scope)
    for store in (each for each in scope.project.stores if scope.has(each.module)):
        if isinstance(node := argument(store.call, "node", 1), ast.Dict):
            yield from _as_lists(store.module, node, scope)
    for module, call in scope.calls_to(*_TAKE_DATA):
        for value in call.args:
            yield from _as_lists(module, value, scope)
            yield from _report_shared_data(module, value, scope)
    yield from _report_fields(scope)


def _added_by(call: ast.Call, config: ast.expr) -> list[ast.expr]:
    """What a call such as `config.append(x)` or `setattr(config, key, x)` puts into the config."""
    if isinstance(call.func, ast.Name):
        return call.args[2:] if call.func.id == "setattr" and call.args[0] is config else []
    if getattr(call.func, "value", None) is not config:
        return []
    if last_name(call.func) in ("update", "merge_with", "extend"):
        return [*(item for each in call.args for item in _items(each)), *(e.value for e in call.keywords)]
    return call.args[-1:] if last_name(call.func) in ("append", "insert", "setdefault") else []


def _put_into(
    module: Module, config: ast.expr, place: ast.expr, values: list[ast.expr], scope: Scope
) -> Iterator[Patch | Finding]:
    are_plain = [each.is_plain for each in scope.project.reading.flow.places(module, config)]
    outputs = [] if all(are_plain) else [out for each in values for out in _as_lists(module, each, scope)]
    if outputs and not any(are_plain) and scope.project.reading.is_certain(module, config):
        yield from outputs
    elif outputs:
        yield _stays_a_tuple(module, place)


def _as_lists(module: Module, value: ast.expr, scope: Scope) -> Iterator[Patch | Finding]:
    start, end = module.span(value)
    if isinstance(value, ast.Tuple):
        if _has_brackets(module.code(value)) and module.is_placed(value):
            yield from (module.edit(start, start + 1, "["), module.edit(end - 1, end, "]"))
        else:
            yield from module.wrap(value, "[", "]")
    else:
        origins = list(scope.project.program.graph.origins(module, value))
        makes = [isinstance(each, Expression) and _makes_a_tuple(*each, scope) for each in origins]
        if makes and all(makes):
            yield from module.wrap(value, "list(", ")")
        elif any(makes) or any(
            isinstance(each, Expression) and _may_be_a_shape(*each, scope) for each in origins
        ):
            problem = "this may be a tuple, which used to become a list in a config, and now stays a tuple"
            yield module.finding(value, problem, "if it is one, pass list(…)")
        elif any(isinstance(each, Expression) and _holds_tuples(*each, scope) for each in origins):
            yield _stays_a_tuple(module, value)
    for item in _items(value):
        yield from _as_lists(module, item, scope)


def _has_brackets(code: str) -> bool:
    """`(1), (2)` has none of its own."""
    try:
        return code[0] + code[-1] == "()" and bool(ast.parse(f"[{code[1:-1]}]"))
    except SyntaxError:
        return False


def _report_shared_data(module: Module, value: ast.expr, scope: Scope) -> Iterator[Finding]:
    """A dict that has a name may be used elsewhere too, so it is not edited."""
    for home, node in scope.project.program.graph.written_origins(module, value):
        if node is not value and _items(node) and any(_as_lists(home, node, scope)):
            yield _stays_a_tuple(module, value)


def _stays_a_tuple(module: Module, node: ast.expr) -> Finding:
    return module.finding(
        node, "a tuple that is put into a config used to become a list, and now stays a tuple", "pass a list"
    )


def _items(value: ast.expr) -> list[ast.expr]:
    if isinstance(value, ast.Call) and last_name(value.func) == "dict":
        return [each.value for each in value.keywords]
    if isinstance(value, ast.Dict):
        return value.values
    if isinstance(value, ast.ListComp | ast.DictComp):
        return [value.elt if isinstance(value, ast.ListComp) else value.value]
    return value.elts if isinstance(value, ast.Tuple | ast.List) else []


def _whole(value: ast.expr) -> ast.expr:
    return value.value if isinstance(value, ast.Subscript) and isinstance(value.slice, ast.Slice) else value


def _makes_a_tuple(module: Module, value: ast.expr, scope: Scope) -> bool:
    value = _whole(value)
    if isinstance(value, ast.BinOp) and isinstance(value.op, ast.Add | ast.Mult):
        return any(_makes_a_tuple(module, each, scope) for each in (value.left, value.right))
    if isinstance(value, ast.Attribute) and value.attr == "shape":
        owners = list(scope.project.program.graph.origins(module, value.value))
        return bool(owners) and all(
            isinstance(each, Expression) and _makes_an_array(*each) for each in owners
        )
    is_built_in = (
        isinstance(value, ast.Call)
        and isinstance(value.func, ast.Name)
        and not module.index.scope_of(value.func)
    )
    return isinstance(value, ast.Tuple) or (
        is_built_in and last_name(getattr(value, "func", value)) in ("tuple", "divmod")
    )


def _holds_tuples(module: Module, value: ast.expr, scope: Scope) -> bool:
    """As `list(zip(…))` does, and the dict of a dataclass or of parsed arguments may."""
    if not (isinstance(value, ast.Call) and value.args):
        return False
    name, given = last_name(value.func), value.args[0]
    if name in ("list", "sorted"):
        return isinstance(given, ast.Call) and last_name(given.func) in (
            "zip",
            "enumerate",
            "items",
            "product",
        )
    if name == "vars":
        options = (each for each in module.index.calls if last_name(each.func) == "add_argument")
        return any(isinstance(argument(each, "default"), ast.Tuple) for each in options)
    cls = scope.project.program.classes.class_of(module, given) if name == "asdict" else None
    fields = own_fields(cls.node).values() if isinstance(cls, Definition) else ()  # type: ignore[arg-type]
    return any(isinstance(each.value, ast.Tuple) for each in fields)


def _makes_an_array(module: Module, value: ast.expr) -> bool:
    return isinstance(value, ast.Call) and bool(_MAKES_AN_ARRAY.fullmatch(module.qualified(value.func)))


def _may_be_a_shape(module: Module, value: ast.expr, scope: Scope) -> bool:
    """The name alone prompts a finding, and never an edit."""
    value = _whole(value)
    if not (isinstance(value, ast.Attribute) and value.attr == "shape"):
        return False
    return not scope.project.reading.flow.places(module, value.value) and "cfg" not in module.code(value)


def _report_fields(scope: Scope) -> Iterator[Finding]:
    program = scope.project.program
    nodes = [(store.module, argument(store.call, "node", 1)) for store in scope.project.stores]
    nodes += [
        (module, argument(call, "obj", 0))
        for module, call in scope.calls_to("omegaconf.OmegaConf.structured")
    ]
    found = (program.classes.class_of(module, node) for module, node in nodes if node and scope.has(module))
    schemas = list(dict.fromkeys(each for each in found if isinstance(each, Definition)))
    for module, cls in schemas:  # the list grows with their bases and the types of their fields
        assert isinstance(cls, ast.ClassDef)
        for field in own_fields(cls).values():
            if last_name(field.annotation) == "Any" and isinstance(field.value, ast.Tuple):
                yield _stays_a_tuple(module, field.value)
            elif re.search(r"\b[Tt]uple\b", module.code(field.annotation)):
                problem = (
                    "a `Tuple` field was a list in the config, "
                    "and is now a tuple of fixed length that cannot be edited"
                )
                yield module.finding(
                    field, problem, "declare it as a `List`, if the code or a config uses it as one"
                )
        named = (
            node
            for each in (*cls.bases, *(f.annotation for f in own_fields(cls).values()))
            for node in ast.walk(each)
        )
        for each in (program.codebase.definition(module, node) for node in named):
            if each and isinstance(each.node, ast.ClassDef) and each not in schemas:
                schemas.append(each)
