"""How values move through a project's Python: one graph, whose edges are worked out on demand."""

import ast
from collections.abc import Iterator
from enum import Enum, auto
from functools import cache
from typing import NamedTuple

from cfgkit.migrate.read.python import bindings, steps
from cfgkit.migrate.read.python.bindings import Bound, Unknown
from cfgkit.migrate.read.python.calls import Caller, Calls, default_of, is_partial
from cfgkit.migrate.read.python.classes import Classes, Unnamed, decorator, own_fields
from cfgkit.migrate.read.python.codebase import Codebase, Definition, Variable, function_around
from cfgkit.migrate.read.python.module import Expression, Function, Module, last_name

# These call a function with the arguments of its caller, and give back its result.
_PLAIN_DECORATORS = {
    *("dataclass", "wraps", "staticmethod", "classmethod", "property", "cached_property", "abstractmethod"),
    *("override", "no_grad", "enable_grad", "inference_mode", "rank_zero_only", "lru_cache", "cache"),
}
STARTED_BY_OTHERS = Unknown("it has no caller in sight, or is handed on")


class Field(NamedTuple):
    cls: Definition  # the most basic class that sets it
    name: str


class Result(NamedTuple):
    function: Definition
    position: int | None = None  # in a returned tuple


class Guess(NamedTuple):
    """Every attribute of one name, or one parameter of every method of that name. No name leads nowhere."""

    name: str
    argument: str | int | None = None


class GuessedArgument(NamedTuple):
    """What calls on objects of unknown class give for a parameter. Methods of one name share this vertex."""

    method: str
    name: str
    position: int | None


class _Arguments(NamedTuple):
    written: list[Expression]
    unknown: list[Unknown]
    is_left_out: bool  # by some caller


Holder = Variable | Field | Result
Vertex = Expression | Holder | Guess | GuessedArgument


class Step(Enum):
    SAME = auto()
    PART = auto()  # a key, if the source is a config
    ITEM = auto()  # of a loop
    COPY = auto()
    TO_PLAIN = auto()
    TO_CONFIG = auto()


class Edge(NamedTuple):
    source: Vertex | Unknown
    target: Vertex
    step: Step = Step.SAME
    keys: tuple[str, ...] = ()
    owner: Expression | None = None  # for an attribute that is set on an object whose class is unknown


class Graph:
    def __init__(self, codebase: Codebase, classes: Classes, calls: Calls) -> None:
        self._codebase, self._classes, self._calls = codebase, classes, calls
        self.into = cache(lambda vertex: list(self._into(vertex)))
        self.out_of = cache(lambda module, node: list(self._out_of(module, node)))
        self._attribute_uses = cache(self._find_attribute_uses)
        self._guessed = cache(
            lambda of: self._arguments(calls.guessed_callers(of.method), of.name, of.position)
        )

    def straight_into(self, variable: Variable) -> list[Edge]:
        """As `into`, with each guessed argument as an edge of its own."""
        edges = []
        for edge in self.into(variable):
            edges += self.into(edge.source) if isinstance(edge.source, GuessedArgument) else [edge]
        return edges

    def origins(self, module: Module, node: ast.expr) -> Iterator[Expression | Unknown]:
        """Backwards: all that the expression may be. Each is an expression that is no other's name."""
        seen: list[Vertex | Unknown] = [Expression(module, node)]
        known = set(seen)
        for vertex in seen:
            edges = [] if isinstance(vertex, Unknown) else self.into(vertex)
            if isinstance(vertex, Expression | Unknown) and not any(e.step is Step.SAME for e in edges):
                yield vertex
                continue
            for edge in edges:
                source = Unknown("an item") if edge.step is Step.ITEM else edge.source
                if edge.step is Step.PART and isinstance(vertex, Expression):
                    yield from [vertex] if isinstance(vertex.node, ast.Call) else []  # `get` with a fallback
                elif source not in known:
                    known.add(source)
                    seen.append(source)

    def written_origins(self, module: Module, node: ast.expr) -> list[Expression]:
        """Those that are known, which is enough to prompt a finding."""
        return [each for each in self.origins(module, node) if isinstance(each, Expression)]

    def _out_of(self, module: Module, node: ast.expr) -> Iterator[Edge]:
        """Forwards, from an expression to whatever takes its value."""
        here, call = Expression(module, node), module.call_taking(node)
        user, statement = module.call_using(node) or module.parent(node), module.parent(node)
        edges = list(self._between_expressions(module, user)) if isinstance(user, ast.expr) else []
        position = statement.elts.index(node) if isinstance(statement, ast.Tuple) else None
        statement = statement if position is None else module.parent(statement)
        if isinstance(statement, ast.Return) and (function := function_around(module, statement)):
            yield Edge(here, Result(function, position))
        for target in _targets_near(module, node):
            for bound in bindings.bound_at(module, target):
                holders = (
                    self.named_by(module, target) if here in (bound, getattr(bound, "whole", None)) else []
                )
                edges += (edge for holder in holders for edge in self._bind(bound, holder))
                if bound == here and not holders:
                    yield Edge(here, Guess(""))  # it is put where nothing leads back to it
        yield from (edges := [edge for edge in edges if edge.source == here])
        if (
            call
            and not edges
            and (key := argument_key(node, call.keywords, self._calls.positional(module, call))) is not None
        ):
            callees = self._calls.callees(module, call.args[0] if is_partial(module, call) else call.func)
            taking = [self.parameter(callee, key) for callee in callees.definitions]
            yield from (Edge(here, holder) for holder in taking if holder)
            if callees.guessed_name or not all(taking):
                yield Edge(here, Guess(callees.guessed_name, key))

    def readers(self, holder: Holder | Guess | GuessedArgument, *, everywhere: bool) -> Iterator[Vertex]:
        """Forwards, from a holder. Unless `everywhere`, no object of an unknown class is searched for."""
        if isinstance(holder, Variable):
            yield from self._codebase.references(holder)
        elif isinstance(holder, Field):
            yield from self._uses(holder, holder.name, everywhere=everywhere)
            yield Guess(holder.name)
        elif isinstance(holder, Result):
            yield from self._result_readers(holder)
        elif isinstance(holder, GuessedArgument):
            return  # it serves the way back; forwards, a `Guess` does its job
        elif everywhere and holder.name and holder.argument is not None:
            methods = self._classes.methods_named(holder.name)
            yield from filter(None, (self.parameter(method, holder.argument) for method in methods))
        elif everywhere and holder.name:
            for module, node in self._uses(None, holder.name, everywhere=True):
                yield Expression(module, module.call_of(node) or node)

    def _result_readers(self, result: Result) -> Iterator[Vertex]:
        function = result.function
        if function.is_method and result.position is None:
            yield Guess(function.node.name)
        if _is_property(function):
            yield from self._uses(result, function.node.name, everywhere=True)
            return
        for module, call in self._calls.callers(function):
            if call and result.position is None:
                yield Expression(module, call)
            elif call and result.position is not None:
                unpacked = bindings.Unpacked(Expression(module, call), result.position)
                for target in _targets_near(module, call):
                    if unpacked in bindings.bound_at(module, target):
                        yield from self.named_by(module, target)

    def _into(self, vertex: Vertex) -> Iterator[Edge]:
        if isinstance(vertex, Expression):
            yield from self._between_expressions(*vertex)
            yield from (Edge(source, vertex) for source in self._read_by(*vertex))
        elif isinstance(vertex, Variable):
            for bound in bindings.bound_to(self._codebase, vertex):
                yield from self._bind(bound, vertex)
        elif isinstance(vertex, Field):
            yield from self._into_field(vertex)
        elif isinstance(vertex, Result):
            yield from (Edge(source, vertex) for source in _returned(vertex))
        elif isinstance(vertex, GuessedArgument):
            yield from (Edge(source, vertex) for source in self._guessed(vertex).written)

    def _between_expressions(self, module: Module, node: ast.expr) -> Iterator[Edge]:
        here, parts = Expression(module, node), steps.alternatives(node)
        if step := steps.step_of(node, module):
            yield Edge(Expression(module, step[0]), here, Step.PART, step[1])
            parts = steps.fallbacks(node, step[0])
        yield from (Edge(Expression(module, part), here) for part in parts)
        if isinstance(node, ast.Call):
            kind = {None: Step.COPY, True: Step.TO_PLAIN, False: Step.TO_CONFIG}[
                steps.gives_plain_data(module, node)
            ]
            yield from (Edge(Expression(module, part), here, kind) for part in steps.copied(module, node))

    def _read_by(self, module: Module, node: ast.expr) -> list[Holder]:
        if not isinstance(node, ast.Call):
            return [] if self._codebase.definition(module, node) else self.named_by(module, node)
        return self._results(module, node, None)

    def _results(self, module: Module, call: ast.Call, position: int | None) -> list[Holder]:
        called = self._calls.callees(module, call.func).definitions
        return [
            Result(each, position)
            for each in called
            if isinstance(each.node, Function) and each.node.name != "__init__"
        ]

    def _bind(self, bound: Bound, holder: Holder) -> Iterator[Edge]:
        if isinstance(bound, bindings.Item):
            yield Edge(bound.whole, holder, Step.ITEM, (steps.ANY,))
        elif isinstance(bound, bindings.Unpacked):
            module, node = bound.whole
            results = self._results(module, node, bound.position) if isinstance(node, ast.Call) else []
            yield from [Edge(each, holder) for each in results] or [Edge(Unknown("unpacked"), holder)]
        elif not isinstance(bound, bindings.Parameter):
            yield Edge(bound, holder)
        elif isinstance(function := bound.variable.scope, Function):
            callee, name = Definition(bound.variable.module, function), bound.node.arg
            yield from (
                Edge(source, holder) for source in self._passed(callee, name, default_of(function, name))
            )
        else:
            yield Edge(Unknown("a lambda's parameter"), holder)

    def _passed(self, callee: Definition, name: str, default: ast.expr | None) -> Iterator[Vertex | Unknown]:
        positional, by_keyword = self._calls.parameters(callee)
        if name not in (*positional, *by_keyword):
            yield Unknown("self, *args or **kwargs")
            return
        position = positional.index(name) if name in positional else None
        callers = self._calls.callers(callee)
        if not callers or _is_wrapped(callee):
            yield STARTED_BY_OTHERS
        written, unknown, is_left_out = self._arguments(callers, name, position)
        yield from unknown
        yield from written
        if callee.is_method and callee.node.name != "__init__":
            shared = GuessedArgument(callee.node.name, name, position)
            guessed = self._guessed(shared)
            yield from guessed.unknown
            if guessed.written:
                yield shared
            is_left_out |= guessed.is_left_out
        if default and (is_left_out or not callers):
            yield Expression(callee.module, default)

    def _arguments(self, callers: list[Caller], name: str, position: int | None) -> _Arguments:
        written, unknown, is_left_out = [], [], False
        for caller in callers:
            if caller.call and (passed := self._calls.passed(caller, name, position)):
                if (
                    isinstance(passed, ast.Starred)
                    or getattr(caller.module.parent(passed), "arg", "") is None
                ):
                    unknown.append(Unknown("* or **"))
                else:
                    written.append(Expression(caller.module, passed))
            elif caller.call is None or is_partial(caller.module, caller.call):
                unknown.append(STARTED_BY_OTHERS)
            else:
                is_left_out = True
        return _Arguments(written, list(dict.fromkeys(unknown)), is_left_out)

    def _into_field(self, field: Field) -> Iterator[Edge]:
        family = [field.cls, *self._classes.descendants(field.cls)]
        for module in self._codebase.assigning(field.name):
            for node in bindings.stores_of(module, field.name):
                holders, owner = self.named_by(module, node), Expression(module, node.value)
                is_guess = not holders and self._classes.class_of(*owner) is Unnamed.UNKNOWN
                for bound in bindings.bound_at(module, node) if is_guess or field in holders else ():
                    yield from (
                        e._replace(owner=owner if is_guess else None) for e in self._bind(bound, field)
                    )
        for cls in family:
            assert isinstance(cls.node, ast.ClassDef)
            if field.name in self._classes.fields(cls) and self._calls.entered(cls) == [cls]:
                default = getattr(own_fields(cls.node).get(field.name), "value", None)
                yield from (Edge(each, field) for each in self._passed(cls, field.name, default))
            else:
                for bound in bindings.bound_to(self._codebase, Variable(cls.module, cls.node, field.name)):
                    yield from self._bind(bound, field)
        kin = {*family, *self._classes.lineage(field.cls)}
        near = {each.module for each in kin}.union(
            *map(self._codebase.naming, (field.cls.node.name, field.name))
        )
        for module in self._codebase.mentioning("setattr", "__dict__", "vars("):
            for target, is_spelled in bindings.set_by_name(module, field.name) if module in near else ():
                owners = [self._classes.class_of(module, target)]
                if owners == [Unnamed.UNKNOWN] and not is_spelled:
                    owners = [self._classes.class_of(*each) for each in self._plain_origins(module, target)]
                if not kin.isdisjoint(owners) or (is_spelled and Unnamed.UNKNOWN in owners):
                    yield Edge(Unknown("setattr"), field, owner=Expression(module, target))

    def _plain_origins(self, module: Module, node: ast.expr) -> list[Expression]:
        """One step back from a parameter. A whole walk could lead to the field that is asking."""
        variable = self._codebase.variable(module, node)
        edges = self.straight_into(variable) if variable else []
        return [edge.source for edge in edges if isinstance(edge.source, Expression)]

    def parameter(self, callee: Definition, key: str | int) -> Holder | None:
        positional, by_keyword = self._calls.parameters(callee)
        name = key if isinstance(key, str) else dict(enumerate(positional)).get(key)
        if name is None or name not in (*positional, *by_keyword):
            return None
        return self._field(callee, name) if isinstance(callee.node, ast.ClassDef) else Variable(*callee, name)

    def _field(self, cls: Definition, name: str) -> Field:
        setting = [each for each in self._classes.lineage(cls) if self._classes.sets(each, name)]
        return Field(setting[-1] if setting else cls, name)

    def named_by(self, module: Module, node: ast.AST) -> list[Holder]:
        """What a name or an attribute certainly refers to."""
        if variable := self._codebase.variable(module, node):
            if isinstance(variable.scope, ast.ClassDef):
                return [self._field(Definition(variable.module, variable.scope), variable.name)]
            return [variable]
        cls = self._classes.class_of(module, node.value) if isinstance(node, ast.Attribute) else None
        if not (isinstance(cls, Definition) and isinstance(node, ast.Attribute)):
            return []
        if properties := list(filter(_is_property, self._calls.callees(module, node).definitions)):
            return [Result(each) for each in properties]
        if any(self._classes.sets(each, node.attr) for each in self._classes.lineage(cls)):
            return [self._field(cls, node.attr)]
        below = [each for each in self._classes.descendants(cls) if self._classes.sets(each, node.attr)]
        return list({self._field(each, node.attr) for each in below or [cls]})

    def _find_attribute_uses(self, module: Module, name: str) -> dict[Holder | None, list[Expression]]:
        """Under None are the uses on objects whose class is unknown."""
        found: dict[Holder | None, list[Expression]] = {}
        for node in module.index.attributes.get(name, ()):
            holders: list[Holder | None] = [*self.named_by(module, node)]
            if not holders and self._classes.class_of(module, node.value) is Unnamed.UNKNOWN:
                holders = [None]
            for holder in holders:
                found.setdefault(holder, []).append(Expression(module, node))
        return found

    def _uses(self, holder: Holder | None, name: str, *, everywhere: bool) -> Iterator[Expression]:
        modules = self._codebase.with_attribute(name)
        if isinstance(holder, Field) and not everywhere:
            family = {each.module for each in (holder.cls, *self._classes.descendants(holder.cls))}
            modules = [module for module in modules if module in family]
        for module in modules:
            yield from self._attribute_uses(module, name).get(holder, ())


def _is_property(function: Definition) -> bool:
    return bool(decorator(function.node, "property", "cached_property"))


def _is_wrapped(function: Definition) -> bool:
    """A registry, for one, calls it with what it likes."""
    names = {
        last_name(each.func if isinstance(each, ast.Call) else each) for each in function.node.decorator_list
    }
    return not names <= _PLAIN_DECORATORS


def _returned(result: Result) -> Iterator[Expression | Unknown]:
    module, function = result.function
    own = [each for kind in (ast.Return, ast.Yield, ast.YieldFrom) for each in module.index.of_type(kind)]
    own = [each for each in own if next(module.index.scopes(each)) is function]
    if not own or _is_wrapped(result.function):
        yield Unknown("no plain return")
    for node in own:
        value = node.value if isinstance(node, ast.Return) else None
        if result.position is not None:
            value = dict(enumerate(value.elts)).get(result.position) if isinstance(value, ast.Tuple) else None
        if value or getattr(node, "value", None):
            yield Expression(module, value) if value else Unknown("no plain return")


def _targets_near(module: Module, node: ast.expr) -> Iterator[ast.expr]:
    """What the statement, loop or `:=` around the node assigns to."""
    site = next(
        e for e in module.ancestors(node) if isinstance(e, ast.stmt | ast.comprehension | ast.NamedExpr)
    )
    for target in getattr(site, "targets", None) or filter(None, [getattr(site, "target", None)]):
        yield from target.elts if isinstance(target, ast.Tuple) else [target]


def argument_key(node: ast.expr, keywords: list[ast.keyword], positional: list[ast.expr]) -> str | int | None:
    """The keyword or the position of an argument. None where a `*` or `**` hides it."""
    if node not in positional:
        return next((each.arg for each in keywords if each.value is node), None)
    before = positional[: positional.index(node)]
    return None if any(isinstance(each, ast.Starred) for each in before) else len(before)
