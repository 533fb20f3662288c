"""Whether an expression can hold nothing but a config. That is so if everything bound to it is one."""

import ast
from collections.abc import Iterator
from itertools import chain

from cfgkit.migrate.python.calls import Caller, default_of, is_partial
from cfgkit.migrate.python.classes import decorator, own_fields
from cfgkit.migrate.python.codebase import Definition, Variable, assigned_value
from cfgkit.migrate.python.flow import syntax
from cfgkit.migrate.python.flow.following import Flow
from cfgkit.migrate.python.flow.holders import Field, Holder, Result, returns
from cfgkit.migrate.python.module import Expression, Function, Module, is_constant

Source = Expression | Holder | None  # None is something that cannot be told
_UNKNOWN: list[Source] = [None]
_PLAIN_DECORATORS = ("dataclass", "no_grad", "inference_mode", "wraps", "rank_zero_only", "staticmethod")


class Certainty:
    def __init__(self, flow: Flow) -> None:
        self._flow, self._program = flow, flow.program
        self._known: dict[Expression | Holder, bool] = {}

    def is_certain(self, module: Module, node: ast.expr) -> bool:
        start = Expression(module, node)
        seen: set[Expression | Holder] = {start}
        pending = list(seen)
        while pending:
            where = pending.pop()
            if self._known.get(where) or self._is_nothing(where):
                continue
            for source in _UNKNOWN if where in self._known else self._sources(where):
                if source is None:
                    self._known[start] = self._known[where] = False
                    return False
                if source not in seen:
                    seen.add(source)
                    pending.append(source)
        self._known.update(dict.fromkeys(seen, True))
        return True

    def _is_nothing(self, where: Expression | Holder) -> bool:
        return isinstance(where, Expression) and is_constant(where.node, None)

    def _sources(self, where: Expression | Holder) -> Iterator[Source]:
        if not self._flow.origins.get(where, True):
            yield None
        elif isinstance(where, Expression):
            yield from self._of_expression(*where) if where not in self._flow.origins else ()
        elif isinstance(where, Result):
            yield from self._of_result(where)
        else:
            yield from self._flow.constructor_arguments.get(where, ())
            yield from self._of_variable(where) if isinstance(where, Variable) else self._of_field(where)

    def _of_expression(self, module: Module, node: ast.expr) -> Iterator[Source]:
        step = syntax.step_of(node, module)
        if step and self._flow.places(module, step[0]):
            yield Expression(module, step[0])
            if isinstance(node, ast.Call):  # the default of `get`, `getattr` and `select`
                given = node.args[node.args.index(step[0]) + 2 :] if step[0] in node.args else node.args[1:]
                yield from (Expression(module, each) for each in (*given, *(k.value for k in node.keywords)))
        elif parts := syntax.alternatives(node):
            yield from (Expression(module, part) for part in parts)
        elif parts := syntax.copied(module, node):
            configs = [Expression(module, part) for part in parts if self._flow.places(module, part)]
            yield from configs or _UNKNOWN
        elif isinstance(node, ast.Call):
            yield from self._results(module, node, None)
        else:
            yield from self._flow.holders.named_by(module, node) or _UNKNOWN

    def _results(self, module: Module, call: ast.Call, position: int | None) -> Iterator[Source]:
        functions = self._program.calls.callees(module, call.func).definitions
        if not functions or any(
            each.node.name == "__init__" or not isinstance(each.node, Function) for each in functions
        ):
            yield None
        yield from (Result(each, position) for each in functions)

    def _of_result(self, result: Result) -> Iterator[Source]:
        module = result.function.module
        for value in filter(None, (node.value for node in returns(result.function))):
            if result.position is None:
                yield Expression(module, value)
            elif isinstance(value, ast.Tuple) and result.position < len(value.elts):
                yield Expression(module, value.elts[result.position])
            else:
                yield None

    def _of_variable(self, variable: Variable) -> Iterator[Source]:
        for binding in variable.bindings:
            if not isinstance(binding, ast.arg):
                yield from self._assigned(variable.module, binding)
            elif isinstance(variable.scope, Function):
                default = default_of(variable.scope, variable.name)
                yield from self._passed(Definition(variable.module, variable.scope), variable, default)
            else:
                yield None
        for module, node in self._program.codebase.references(variable):  # set from another file
            if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
                yield from self._assigned(module, node)

    def _of_field(self, field: Field) -> Iterator[Source]:
        for holder in (field, None):
            for module, node in self._flow.holders.uses(holder, field.name, everywhere=True):
                is_store = isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)
                if is_store and isinstance(node, ast.Attribute) and not self._flow.places(module, node.value):
                    yield from self._assigned(module, node)
        for cls in (field.cls, *self._program.classes.descendants(field.cls)):
            assert isinstance(cls.node, ast.ClassDef)
            if field.name in self._program.classes.fields(cls) and self._program.calls.entered(cls) == [cls]:
                declared = own_fields(cls.node).get(field.name)
                yield from self._passed(cls, field, declared.value if declared else None)
            else:
                for binding in cls.module.index.bindings(field.name).get(cls.node, ()):
                    yield from self._assigned(cls.module, binding)

    def _assigned(self, module: Module, target: ast.AST) -> Iterator[Source]:
        parent = module.parent(target)
        whole = assigned_value(module, parent) if isinstance(parent, ast.Tuple) else None
        if value := assigned_value(module, target) or syntax.looped_over(module, target):
            yield Expression(module, value)
        elif isinstance(whole, ast.Call) and isinstance(parent, ast.Tuple) and isinstance(target, ast.expr):
            yield from self._results(module, whole, parent.elts.index(target))
        elif not isinstance(parent, ast.AnnAssign):  # a bare annotation binds nothing
            yield None

    def _passed(
        self, callee: Definition, holder: Variable | Field, default: ast.expr | None
    ) -> Iterator[Source]:
        calls = self._program.calls
        callers = calls.callers(callee)
        is_started = holder in self._flow.origins
        if not (callers or is_started or holder in self._flow.constructor_arguments):
            yield None  # nothing certainly calls it
        guessed: list[Caller] = []
        if callee.is_method and callee.node.name != "__init__":
            guessed = calls.guessed_callers(callee.node.name)
        elif callee.node.decorator_list and not is_started and not decorator(callee.node, *_PLAIN_DECORATORS):
            yield None  # a registry, for one, calls it with what it likes
        for caller in chain(callers, guessed):
            passed = calls.passed(caller, callee, holder.name) if caller.call else None
            if passed:
                yield Expression(caller.module, passed)
            elif caller.call is None or is_partial(caller.module, caller.call):
                yield from [] if is_started and caller.call is None else [None]
            elif default and not is_started:
                yield Expression(callee.module, default)
