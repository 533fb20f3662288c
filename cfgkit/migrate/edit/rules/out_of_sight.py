"""Reports each place where a config with moved keys goes out of cfgkit's sight."""

import ast
from collections.abc import Iterable, Iterator

from cfgkit.errors import Finding
from cfgkit.legacy.model.sites import META, PARAMS, TARGET
from cfgkit.legacy.rule import rule
from cfgkit.migrate.edit.key_chains import arguments_of
from cfgkit.migrate.edit.scope import CodeOutput, Scope
from cfgkit.migrate.read.python.flow.exits import Exit
from cfgkit.migrate.read.python.flow.places import ConfigPlace, Shapes
from cfgkit.migrate.read.python.flow.reading import Reading
from cfgkit.migrate.read.python.module import Expression, Module, last_name, literal_text
from cfgkit.migrate.read.python.steps import copied
from cfgkit.releases import Release, upgrade_note

_CHECK = "check that no old key is read there, or see with --verify OLD_PYTHON --run COMMAND"
_REMEDIES = {
    Exit.KEYS: "check that the code is right for the new keys",
    Exit.SAVED: "check what reads it back: files saved from now on have the new keys",
}


@rule(
    changed_in=Release.V1_1,
    upstream=upgrade_note("0.11_to_1.0/object_instantiation_changes.md"),
    part_of="objects",
)
def apply(scope: Scope) -> Iterator[CodeOutput]:
    if not any(configs.paths for configs in scope.configs):
        return
    reading = scope.project.reading
    for module, node, how, places in reading.exits():
        if how is Exit.SHOWN:
            continue
        if how is Exit.KEYS and _stays_in_sight(module, node):
            changed = any(_changed_keys(place, reading.shapes) for place in places)
        else:
            changed = any(reading.shapes.moved_inside(place) is not None for place in places)
        if changed:
            remedy = _REMEDIES.get(how, _CHECK)
            yield module.finding(
                node, f"a config {how.value}, and {_example(places, reading.shapes)}", remedy
            )
    yield from _report_constructors(reading)
    for where, places in list(reading.flow.held.items()):
        if isinstance(where, Expression):
            yield from _report_membership(*where, places, reading.shapes)
            yield from _report_merge(*where, places, reading)


def _example(places: Iterable[ConfigPlace], shapes: Shapes) -> str:
    """One of the keys that moved. It is the same wherever the node goes, so that findings can be grouped."""
    moved = [(path, place.folder) for place in places if (path := shapes.moved_inside(place)) is not None]
    if moved:
        path, folder = min(moved)
        configs = shapes.configs[folder]
        for key in sorted(
            {str(key) for site in configs.sites.at(path, {}) for key in site.data}, reverse=True
        ):
            new = configs.paths.follow((*path, key), {})[0]
            if new.path != (*path, key):
                return (
                    f"its `{'.'.join((*path, key))}` is now "
                    f"{'part of ' if new.dissolved else ''}`{'.'.join(new.path)}`"
                )
    return "its keys have changed"


def _report_constructors(reading: Reading) -> Iterator[Finding]:
    trees = (configs.tree for configs in reading.shapes.configs.values())
    documents = {layer: each for tree in trees for each in tree.documents.values() for layer in each.layers}
    for site, places in reading.flow.unseen_constructors.items():
        for place in (
            place
            for place in places
            if site.layer in documents and reading.shapes.moved_inside(place) is not None
        ):
            problem = (
                "a config goes to a constructor that cfgkit cannot follow, "
                f"and {_example([place], reading.shapes)}"
            )
            yield documents[site.layer].finding(place.path, problem, _CHECK)


def _stays_in_sight(module: Module, node: ast.expr) -> bool:
    """Whether the code takes only the node's keys, or its values in a loop that is followed."""
    call = module.call_using(node)
    is_looped = isinstance(module.parent(call or node), ast.For | ast.comprehension)
    return is_looped or (call is not None and last_name(call.func) in ("len", "keys"))


def _report_membership(
    module: Module, node: ast.expr, places: set[ConfigPlace], shapes: Shapes
) -> Iterator[Finding]:
    """`in` raises no error when a key comes or goes."""
    test = module.parent(node)
    if (
        isinstance(test, ast.Compare)
        and isinstance(test.ops[0], ast.In | ast.NotIn)
        and test.left is not node
    ):
        changed = {key for place in places for key in _changed_keys(place, shapes)}
        asked = literal_text(test.left)
        if names := sorted(changed if asked is None else changed & {asked}):
            problem = (
                f"this looks for a key in {module.quote(node)}, "
                f"and the migration adds or removes `{names[0]}` there"
            )
            yield module.finding(node, problem, "check it against the new config")


def _report_merge(
    module: Module, node: ast.expr, places: set[ConfigPlace], reading: Reading
) -> Iterator[Finding]:
    moving = [p for p in places if reading.shapes.moved_inside(p) is not None]
    names = {name for place in moving for name in reading.shapes.configs[place.folder].paths.moved_names}
    for part in copied(module, node) if moving else ():
        written = {literal_text(each) for each in ast.walk(part)}
        is_harmless = isinstance(part, ast.Dict) and all(part.keys) and not names & written
        if not (reading.flow.places(module, part) or is_harmless):
            problem = "this is merged into a config with moved keys, and may still have the old ones"
            yield module.finding(part, problem, "give it the new keys")


def _changed_keys(place: ConfigPlace, shapes: Shapes) -> set[str]:
    layers, changed = shapes.configs[place.folder].sites.by_layer, set()
    for site in shapes.sites(place):
        changed |= {*map(str, site.meta), *map(str, arguments_of(site))}
        if site.flatten:
            changed.add(PARAMS)
        if site.class_key and site.class_key != TARGET:
            changed |= {site.class_key, TARGET}
        children = (layers[site.layer].get((*site.path, str(key))) for key in site.data)
        changed |= {child.path[-1] + META for child in children if child and child.meta}
    return changed
