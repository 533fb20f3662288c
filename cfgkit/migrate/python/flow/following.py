"""Follow each config forwards, from where Hydra hands it over, to every expression that may hold it."""

import ast
from collections import OrderedDict, defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from cfgkit.legacy.model.sites import TARGET, Site
from cfgkit.migrate.python.apps import COMPOSE, App, composed_names
from cfgkit.migrate.python.calls import is_partial
from cfgkit.migrate.python.codebase import Definition, Variable, definition_of
from cfgkit.migrate.python.flow import syntax
from cfgkit.migrate.python.flow.exits import Exit, exit_of
from cfgkit.migrate.python.flow.holders import Field, Holder, Holders, Result, function_around, is_property
from cfgkit.migrate.python.flow.places import ANY, ConfigPlace, Shapes, constructed, is_not_recursive
from cfgkit.migrate.python.module import Expression, Module, argument, is_constant
from cfgkit.migrate.python.program import Program
from cfgkit.releases import Release

Places = Collection[ConfigPlace]
_MOST_PLACES = 200


class Guess(NamedTuple):
    """Stands for the parameter of every method of one name, or for every attribute of one name."""

    name: str
    argument: str | int | None = None


class Flow:
    def __init__(self, program: Program, apps: Iterable[App], shapes: Shapes) -> None:
        self.program, self.shapes, self.holders = program, shapes, Holders(program)
        self.held: dict[Expression | Holder | Guess, set[ConfigPlace]] = defaultdict(set)
        self.exits: dict[Expression, Exit] = {}
        # Where Hydra hands a config over, and whether nothing else can arrive there that way.
        self.origins: dict[Expression | Holder, bool] = {}
        self.constructor_arguments: dict[Holder, set[Expression]] = defaultdict(set)
        # The objects whose constructors cannot be followed, and the configs that they get.
        self.unseen_constructors: dict[Site, set[ConfigPlace]] = defaultdict(set)
        # What arrives while a place waits for its turn goes on with it, in one step.
        self._pending: OrderedDict[Expression | Holder | Guess, set[ConfigPlace]] = OrderedDict()
        self._start(list(apps))
        while self._pending:
            self._spread(*self._pending.popitem(last=False))

    def places(self, module: Module, node: ast.expr) -> set[ConfigPlace]:
        return self.held.get(Expression(module, node), set())

    def _add(self, where: Expression | Holder | Guess, places: Iterable[ConfigPlace]) -> None:
        # A lone value, such as a number, has no keys that could have moved.
        new = {place for place in places if self.shapes.is_container(place)} - self.held.get(where, set())
        if new and len(self.held[where]) < _MOST_PLACES:
            self.held[where] |= new
            self._pending.setdefault(where, set()).update(new)

    def _start(self, apps: list[App]) -> None:
        for app in apps:
            parameters = [*app.function.args.posonlyargs, *app.function.args.args] if app.function else []
            if app.function and parameters:
                task = Variable(app.module, app.function, parameters[0].arg)
                self.origins[task] = app.folder in self.shapes.configs
                self._add(task, self._roots(app, app.primaries))
        for module, call in self.program.codebase.calls_to(*COMPOSE):
            near = apps_composing(apps, module)
            self.origins[Expression(module, call)] = len({app.folder for app in near}) == 1
            for app in near:
                self._add(
                    Expression(module, call), self._roots(app, composed_names(self.program, module, call))
                )
        for folder, configs in self.shapes.configs.items() if self.program.codebase.modules else ():
            for sites in configs.sites.by_layer.values():
                for site in sites.values():
                    is_flat = configs.tree.release < Release.V1_1 or is_not_recursive(site)
                    self._construct(ConfigPlace(folder, None, ()), site, is_flat=is_flat)

    def _roots(self, app: App, primaries: Collection[str]) -> Iterator[ConfigPlace]:
        primary = next(iter(primaries)) if len(primaries) == 1 else None
        for folder in app.folders:
            if folder in self.shapes.configs:
                yield ConfigPlace(folder, primary if folder == app.folder else None, ())

    def _construct(self, root: ConfigPlace, site: Site, *, is_flat: bool) -> None:
        """The constructor that a config names gets the mappings and lists among its arguments."""
        for name, path, arguments in constructed(site):
            for key, value in arguments.items():
                place = root._replace(path=(*path, str(key)), is_handed_on=True)
                if not (
                    isinstance(value, dict | list) or ("${" in str(value) and self.shapes.is_container(place))
                ):
                    continue
                if not is_flat and any(TARGET in each.data for each in self.shapes.sites_within(place)):
                    continue  # it arrives as a built object
                holders = self._constructor_parameters(name, str(key))
                if is_flat and not holders:
                    self.unseen_constructors[site].add(place)
                for holder in holders:
                    self.origins.setdefault(holder, is_flat)  # `_convert_` may have made it plain data
                    self._add(holder, [place])

    def _constructor_parameters(self, target: str, key: str | int) -> list[Holder]:
        codebase = self.program.codebase
        if target.startswith("__main__."):
            name = target.removeprefix("__main__.")
            variables = [Variable(module, module.tree, name) for module in codebase.mentioning("hydra")]
            called = [definition_of(variable) for variable in variables if name in variable.module.text]
        else:
            called = [definition_of(codebase.variable_named(None, target))]
        callees = [callee for each in called if each for callee in self.program.calls.entered(each)]
        return [holder for callee in callees if (holder := self._parameter(callee, key))]

    def _parameter(self, callee: Definition, key: str | int) -> Holder | None:
        positional, by_keyword = self.program.calls.parameters(callee)
        if isinstance(key, int):
            return self.holders.parameter(callee, positional[key]) if key < len(positional) else None
        return self.holders.parameter(callee, key) if key in (*positional, *by_keyword) else None

    def _spread(self, where: Expression | Holder | Guess, places: Places) -> None:
        if isinstance(where, Expression):
            self._use(*where, places)
            return
        # Searching every file is slow, so that is done only for a config in which something moved.
        everywhere = any(self.shapes.moved_inside(place) is not None for place in places)
        for reader in self._readers(where, everywhere):
            if not (
                isinstance(reader, Expression) and isinstance(getattr(reader.node, "ctx", None), ast.Store)
            ):
                self._add(reader, places)

    def _readers(self, holder: Holder | Guess, everywhere: bool) -> Iterator[Expression | Holder | Guess]:
        if isinstance(holder, Variable):
            yield from self.program.codebase.references(holder)
        elif isinstance(holder, Guess) and holder.argument is not None:
            methods = self.program.classes.methods_named(holder.name)
            yield from filter(None, (self._parameter(method, holder.argument) for method in methods))
        elif isinstance(holder, Guess):
            for use in self.holders.uses(None, holder.name, everywhere=True):
                yield Expression(use.module, use.module.call_of(use.node) or use.node)
        elif isinstance(holder, Field):
            yield from self.holders.uses(holder, holder.name, everywhere=everywhere)
            yield from [Guess(holder.name)] if everywhere else []
        else:
            yield from self._result_readers(holder, everywhere)

    def _result_readers(self, result: Result, everywhere: bool) -> Iterator[Expression | Holder | Guess]:
        function = result.function
        if function.is_method and everywhere and result.position is None:
            yield Guess(function.node.name)
        if is_property(function):
            yield from self.holders.uses(result, function.node.name, everywhere=True)
            return
        for module, call in self.program.calls.callers(function):
            if call and result.position is None:
                yield Expression(module, call)
            elif call and isinstance(statement := module.parent(call), ast.Assign):
                target = statement.targets[0]
                if isinstance(target, ast.Tuple) and (result.position or 0) < len(target.elts):
                    yield from self.holders.named_by(module, target.elts[result.position or 0])

    def _use(self, module: Module, node: ast.expr, places: Places) -> None:
        user = module.call_using(node) or module.parent(node)
        step = syntax.step_of(user, module)
        if step and step[0] is node and isinstance(user, ast.expr):
            if not isinstance(getattr(user, "ctx", None), ast.Store | ast.Del):
                self._add(Expression(module, user), [place.child(*step[1]) for place in places])
        elif node in syntax.alternatives(user) and isinstance(user, ast.expr):
            self._add(Expression(module, user), places)
            if isinstance(user, ast.NamedExpr):
                self._assign(module, node, [user.target], places)
        elif node in syntax.copied(module, user) and isinstance(user, ast.Call):
            plain = syntax.gives_plain_data(module, user)
            self._add(
                Expression(module, user), [p if plain is None else p._replace(is_plain=plain) for p in places]
            )
        elif not (self._stores(module, node, places) or self._passes(module, node, places)):
            self._loop(module, node, places)
            if leaving := exit_of(module, node):
                self.exits[Expression(module, node)] = leaving

    def _stores(self, module: Module, node: ast.expr, places: Places) -> bool:
        """Whether the value is assigned or returned, to somewhere that can be followed."""
        statement, position = module.parent(node), None
        if isinstance(statement, ast.Tuple):
            position = statement.elts.index(node)
            statement = module.parent(statement)
        if isinstance(statement, ast.Return) and (function := function_around(module, statement)):
            self._add(Result(function, position), places)
            return True
        if not isinstance(statement, ast.Assign | ast.AnnAssign):
            return False
        targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
        if position is not None:
            if not all(isinstance(each, ast.Tuple) and position < len(each.elts) for each in targets):
                return False
            targets = [each.elts[position] for each in targets if isinstance(each, ast.Tuple)]
        return self._assign(module, node, targets, places)

    def _assign(self, module: Module, node: ast.expr, targets: Iterable[ast.expr], places: Places) -> bool:
        named = [self.holders.named_by(module, target) for target in targets]
        for holder in (holder for holders in named for holder in holders):
            self._add(holder, places)
        return all(named)

    def _loop(self, module: Module, node: ast.expr, places: Places) -> None:
        loop = next((e for e in module.ancestors(node) if isinstance(e, ast.stmt | ast.comprehension)), None)
        if isinstance(loop, ast.For | ast.comprehension):
            targets = loop.target.elts if isinstance(loop.target, ast.Tuple) else [loop.target]
            items = [target for target in targets if syntax.looped_over(module, target) is node]
            gives_keys = loop.iter is node and all(self.shapes.nodes(place) for place in places)
            self._assign(module, node, [] if gives_keys else items, [place.child(ANY) for place in places])

    def _passes(self, module: Module, node: ast.expr, places: Places) -> bool:
        """Whether the value is an argument of the project's own code."""
        call = module.call_taking(node)
        if call is None:
            return False
        if syntax.is_instantiate(self.program.codebase, module, call):
            return self._instantiate(module, call, node)
        key = _key_of(node, call.keywords, self.program.calls.positional(module, call))
        if key is None:
            return False
        callees = self.program.calls.callees(module, call.args[0] if is_partial(module, call) else call.func)
        if callees.guessed_name and any(self.shapes.moved_inside(place) is not None for place in places):
            self._add(Guess(callees.guessed_name, key), places)
        holders = [self._parameter(callee, key) for callee in callees.definitions]
        for holder in filter(None, holders):
            self._add(holder, places)
        return bool(holders) and all(holders)

    def _instantiate(self, module: Module, call: ast.Call, node: ast.expr) -> bool:
        config = argument(call, "config", 0)
        places = self.places(module, config) if config else set()
        sites = [(place, site) for place in places for site in self.shapes.sites(place)]
        if is_constant(argument(call, "_recursive_"), False):
            for place, site in sites:
                self._construct(place, site, is_flat=True)
        targets = {name for _, site in sites for name, _, _ in constructed(site)}
        is_followed = True
        for value in (*call.args[1:], *(each.value for each in call.keywords)):
            key = _key_of(value, call.keywords, call.args[1:])
            found = [self._constructor_parameters(target, key) for target in targets if key is not None]
            for holder in (holder for holders in found for holder in holders):
                self.constructor_arguments[holder].add(Expression(module, value))
                self._add(holder, [place._replace(is_handed_on=True) for place in self.places(module, value)])
            if found and all(found):
                self.exits.pop(Expression(module, value), None)
            elif value is node and node is not config:
                is_followed = False
        return is_followed


def _key_of(node: ast.expr, keywords: list[ast.keyword], positional: list[ast.expr]) -> str | int | None:
    """The keyword or the position of an argument. None where a `*` or `**` hides it."""
    if node not in positional:
        return next((each.arg for each in keywords if each.value is node), None)
    before = positional[: positional.index(node)]
    return None if any(isinstance(each, ast.Starred) for each in before) else len(before)


def apps_composing(apps: list[App], module: Module) -> list[App]:
    """The apps whose configs a `compose` call in this module may read."""
    own = [app for app in apps if app.module is module]
    initializing = [app for app in apps if not app.runs_jobs]
    return [app for app in own if not app.runs_jobs] or own or initializing or apps
