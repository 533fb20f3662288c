"""Follow each config forwards, from where Hydra hands it over, to every expression that may hold it."""

import ast
from collections import OrderedDict, defaultdict
from collections.abc import Collection, Iterable, Iterator

from cfgkit.legacy.model.sites import TARGET, Site
from cfgkit.migrate.read.python.apps import COMPOSE, App, composed_names
from cfgkit.migrate.read.python.codebase import Variable, definition_of
from cfgkit.migrate.read.python.flow.exits import Exit, exit_of
from cfgkit.migrate.read.python.flow.places import ConfigPlace, Shapes, constructed, is_not_recursive
from cfgkit.migrate.read.python.graph import Edge, Guess, Holder, Step, Vertex, argument_key
from cfgkit.migrate.read.python.module import Expression, Module, argument, is_constant
from cfgkit.migrate.read.python.program import Program
from cfgkit.migrate.read.python.steps import is_instantiate
from cfgkit.releases import Trait

Places = Collection[ConfigPlace]
_MOST_PLACES = 20_000


class Flow:
    def __init__(self, program: Program, apps: Iterable[App], shapes: Shapes) -> None:
        self.program, self.shapes, self._graph = program, shapes, program.graph
        self.held: dict[Vertex, set[ConfigPlace]] = defaultdict(set)
        self.exits: dict[Expression, Exit] = {}
        # Where Hydra hands a config over, and whether nothing else can arrive there that way.
        self.origins: dict[Vertex, bool] = {}
        self.constructor_arguments: dict[Vertex, set[Expression]] = defaultdict(set)
        # The objects whose constructors cannot be followed, and the configs that they get.
        self.unseen_constructors: dict[Site, set[ConfigPlace]] = defaultdict(set)
        # What arrives while a place waits for its turn goes on with it, in one step.
        self._pending: OrderedDict[Vertex, set[ConfigPlace]] = OrderedDict()
        self._start(list(apps))
        while self._pending:
            self._spread(*self._pending.popitem(last=False))

    def places(self, module: Module, node: ast.expr) -> set[ConfigPlace]:
        return self.held.get(Expression(module, node), set())

    def _add(self, where: Vertex, places: Iterable[ConfigPlace]) -> None:
        # A lone value, such as a number, has no keys that could have moved.
        new = set(filter(self.shapes.is_container, set(places) - self.held.get(where, set())))
        if new and len(self.held[where]) >= _MOST_PLACES:
            self.origins[where] = False  # so whatever reads it is in doubt
        elif new:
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
                    is_flat = not configs.tree.release.has(Trait.RECURSIVE_INSTANTIATE) or is_not_recursive(
                        site
                    )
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
        return [holder for callee in callees if (holder := self._graph.parameter(callee, key))]

    def _spread(self, where: Vertex, places: Places) -> None:
        if isinstance(where, Expression):
            self._use(*where, places)
            return
        # Searching every file is slow, so that is done only for a config in which something moved.
        everywhere = any(self.shapes.moved_inside(place) is not None for place in places)
        for reader in self._graph.readers(where, everywhere=everywhere):
            self._add(reader, [] if _is_target(reader, ast.Store) else places)

    def _use(self, module: Module, node: ast.expr, places: Places) -> None:
        call = module.call_taking(node)
        if call and is_instantiate(self.program.codebase, module, call):
            is_followed = self._instantiate(module, call, node)
        else:
            edges = self._graph.out_of(module, node)
            for edge in edges:
                self._add(edge.target, self._along(edge, places))
            is_lost = any(edge.step is Step.ITEM or isinstance(edge.target, Guess) for edge in edges)
            is_followed = bool(edges) and not is_lost
        if not is_followed and (leaving := exit_of(module, node)):
            self.exits[Expression(module, node)] = leaving

    def _along(self, edge: Edge, places: Places) -> Places:
        if edge.step in (Step.TO_PLAIN, Step.TO_CONFIG):
            return [place._replace(is_plain=edge.step is Step.TO_PLAIN) for place in places]
        if edge.step is Step.ITEM and isinstance(source := edge.source, Expression):
            is_bare = isinstance(source.module.parent(source.node), ast.For | ast.comprehension)
            if is_bare and all(map(self.shapes.nodes, places)):
                return []  # a loop over a mapping gives its keys
        if edge.keys:
            return (
                [] if _is_target(edge.target, ast.Store, ast.Del) else [p.child(*edge.keys) for p in places]
            )
        return places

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
            key = argument_key(value, call.keywords, call.args[1:])
            found = [self._constructor_parameters(target, key) for target in targets if key is not None]
            for holder in (holder for holders in found for holder in holders):
                self.constructor_arguments[holder].add(Expression(module, value))
                self._add(holder, [place._replace(is_handed_on=True) for place in self.places(module, value)])
            if found and all(found):
                self.exits.pop(Expression(module, value), None)
            elif value is node and node is not config:
                is_followed = False
        return is_followed


def _is_target(where: Vertex, *kinds: type) -> bool:
    return isinstance(where, Expression) and isinstance(getattr(where.node, "ctx", None), kinds)


def apps_composing(apps: list[App], module: Module) -> list[App]:
    """The apps whose configs a `compose` call in this module may read."""
    own = [app for app in apps if app.module is module]
    initializing = [app for app in apps if not app.runs_jobs]
    return [app for app in own if not app.runs_jobs] or own or initializing or apps
