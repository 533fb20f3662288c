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
        is_assigned = chain.is_write and not isinstance(chain.end, ast.Call)
        value = assigned_value(chain.module, chain.end) if is_assigned else None
        outputs = list(_as_lists(chain.module, value, scope)) if value else []
        if not outputs or all(place.is_plain for place in chain.places):
            continue
        if not any(place.is_plain for place in chain.places) and scope.project.reading.is_certain(
            chain.module, chain.base
        ):
            yield from outputs
        else:
            yield _stays_a_tuple(chain.module, chain.end)
    for module, call in scope.calls_to(*_TAKE_DATA):
        for value in call.args:
            yield from _as_lists(module, value, scope)
            yield from _report_shared_data(module, value, scope)
    yield from _report_fields(scope)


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
    return value.elts if isinstance(value, ast.Tuple | ast.List) else []


def _whole(value: ast.expr) -> ast.expr:
    return value.value if isinstance(value, ast.Subscript) and isinstance(value.slice, ast.Slice) else value


def _makes_a_tuple(module: Module, value: ast.expr, scope: Scope) -> bool:
    value = _whole(value)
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
            if re.search(r"\b[Tt]uple\b", module.code(field.annotation)):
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
