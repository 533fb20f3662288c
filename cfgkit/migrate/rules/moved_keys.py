"""Reads and writes through moved keys follow them, where the chain is certainly a config path."""

import ast
import re
from collections.abc import Collection, Iterator

from cfgkit.errors import Finding
from cfgkit.legacy.model.sites import CLASS_KEYS, META, PARAMS, TARGET, Site
from cfgkit.migrate.configs import Configs
from cfgkit.migrate.project import Project
from cfgkit.migrate.python import editing
from cfgkit.migrate.python.chains import KeyChain
from cfgkit.migrate.python.flow import ANY, ConfigPlace
from cfgkit.migrate.python.module import Module
from cfgkit.releases import Release, upgrade_note
from cfgkit.syntax.edits import Edit
from cfgkit.syntax.yaml_nodes import KeyPath

CHANGED_IN = Release.V1_1
UPSTREAM = upgrade_note("0.11_to_1.0/object_instantiation_changes.md")
PART_OF = "objects"
_CONFIG_NAME = re.compile(r"(?i)cfg|conf|hparams|args")
_LISTS_KEYS = ("keys", "items", "values")
# For each step of a chain, its new key, or None where the step goes. The whole is None where
# the chain cannot be respelled.
Respelled = tuple[str | None, ...] | None


def apply(module: Module, project: Project) -> Iterator[Edit | Finding]:
    if not any(configs.paths for configs in project.configs.values()):
        return
    for chain in project.chains[module]:
        if not chain.start.places:
            yield from _report_lookalike(module, chain, project)
            continue
        outcomes = {
            each
            for place in chain.start.places
            for each in _respell(chain, place, project.configs[place.folder])
        }
        if outcomes == {chain.keys}:
            yield from _report_beside_params(module, chain, project)
            continue
        new = outcomes.pop() if len(outcomes) == 1 and chain.start.certain else None
        edits = _edits(module, chain, new) if new else None
        if edits is None:
            problem = (
                f"`{ast.unparse(chain.end)}` goes through a moved key, and cannot be rewritten for certain"
            )
            yield module.finding(chain.end, problem, f"{_whereabouts(chain, project)}, so rewrite it by hand")
        else:
            yield from edits
    for node in module.nodes:
        yield from _report_listed_keys(module, node, project)


def _respell(chain: KeyChain, place: ConfigPlace, configs: Configs) -> Iterator[Respelled]:
    chosen, size = configs.chosen(place.primary), len(place.path)
    for path in configs.spell_out(place._replace(path=place.path + chain.keys)):
        routes = [configs.paths.follow(path[:end], chosen) for end in range(size, len(path) + 1)]
        base, final = routes[0][0].path, routes[-1][0].path
        if routes[0][0].dissolved:
            yield chain.keys  # reported where that `params` is taken
        elif len(routes[0]) > 1 or len(routes[-1]) > 1 or final[: len(base)] != base:
            is_same = {each.path for each in routes[-1]} == {each.path + path[size:] for each in routes[0]}
            yield chain.keys if is_same else None
        else:
            stays = [not (len(route) == 1 and route[0].dissolved) for route in routes[1:]]
            names = list(final[len(base) :])
            if sum(stays) != len(names):
                yield None
                continue
            new = [names.pop(0) if stay else None for stay in stays]
            pairs = zip(chain.keys, path[size:], new, strict=True)
            yield tuple(ANY if key == ANY and name == meant else name for key, meant, name in pairs)


def _edits(module: Module, chain: KeyChain, new: tuple[str | None, ...]) -> list[Edit] | None:
    if not module.is_placed(chain.end):
        return None
    edits = []
    for step, old, key in zip(chain.steps, chain.keys, new, strict=True):
        if key == old:
            continue
        start, name = module.span(step).start, re.escape(old)
        if isinstance(step, ast.Call) and key is not None:
            literal = step.args[isinstance(step.func, ast.Name)]
            edits.append(Edit(*module.span(literal), editing.string_like(module, literal, key)))
        elif found := re.search(rf"""\s*\.\s*({name})$|\[\s*["']({name})["']\s*\]$""", module.code(step)):
            first, last = found.span(0 if key is None else found.lastindex or 0)
            edits.append(Edit(start + first, start + last, key or ""))
        else:
            return None
    if new[-1] is None:  # the whole of `params`
        parent = module.parents[chain.end]
        if not (isinstance(parent, ast.keyword) and parent.arg is None):
            return None
        start, end = module.span(chain.end)
        edits.append(Edit(start, start, "{k: v for k, v in "))
        edits.append(Edit(end, end, f'.items() if k not in ("{TARGET}", "_recursive_")}}'))
    return edits


def _whereabouts(chain: KeyChain, project: Project) -> str:
    moves = set()
    for place in chain.start.places:
        configs = project.configs[place.folder]
        for path in configs.spell_out(place._replace(path=place.path + chain.keys)):
            for new in configs.paths.follow(path, configs.chosen(place.primary)):
                if new.path != path:
                    moves.add(f"{'.'.join(path)} is now {'part of ' * new.dissolved}{'.'.join(new.path)}")
    return " and ".join(sorted(moves)[:3])


def _report_beside_params(module: Module, chain: KeyChain, project: Project) -> Iterator[Finding]:
    """A key that was not there, and now shares its place with the arguments."""
    is_write, key = isinstance(getattr(chain.end, "ctx", None), ast.Store), chain.keys[-1]
    if not (is_write or isinstance(chain.end, ast.Call)) or PARAMS in chain.keys[-2:]:
        return
    for place in chain.start.places:
        configs = project.configs[place.folder]
        for path in configs.nodes(place._replace(path=place.path + chain.keys[:-1])):
            sites = list(configs.sites.at(path, configs.chosen(place.primary)))
            if not any(site.flatten for site in sites) or any(key in site.data for site in sites):
                continue
            code = ast.unparse(chain.end)
            if is_write:
                problem = f"`{code}` stood beside `params`, and would now reach the constructor"
                yield module.finding(chain.end, problem, f"store it in `{'.'.join(path)}_meta`")
            elif any(key in _arguments(site) for site in sites):
                problem = f"`{code}` found nothing beside `params`, and would now find the argument"
                yield module.finding(chain.end, problem, "check which of the two it should read")


def _arguments(site: Site) -> Collection[str]:
    params = site.data[PARAMS] if site.flatten else None
    return params if isinstance(params, dict) else site.spread


def _report_listed_keys(module: Module, node: ast.AST, project: Project) -> Iterator[Finding]:
    """`in`, and loops over a node, raise no error when its keys change."""
    if isinstance(node, ast.Compare) and isinstance(node.ops[0], ast.In | ast.NotIn):
        subject, asked = node.comparators[0], module.text_of(node.left)
    elif isinstance(node, ast.For | ast.comprehension):
        subject, asked = node.iter, None
    elif (
        isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and node.func.attr in _LISTS_KEYS
    ):
        subject, asked = node.func.value, None
    else:
        return
    for place in project.flow.value(module, subject).places:
        configs = project.configs[place.folder]
        for path in configs.nodes(place):
            changed = {
                key
                for site in configs.sites.at(path, configs.chosen(place.primary))
                for key in _changed_keys(site, configs)
            }
            if names := sorted(changed if asked is None else changed & {asked}):
                problem = (
                    f"this looks at the keys of `{ast.unparse(subject)}`, where `{names[0]}` comes or goes"
                )
                yield module.finding(subject, problem, "check it against the new config")
                return


def _changed_keys(site: Site, configs: Configs) -> Iterator[str]:
    yield from map(str, (*site.meta, *_arguments(site), *[PARAMS] * site.flatten))
    if site.class_key and site.class_key != TARGET:
        yield from (site.class_key, TARGET)
    for key in site.data:
        child = configs.sites.by_layer[site.layer].get((*site.path, str(key)))
        if child and child.meta:
            yield f"{key}{META}"


def _report_lookalike(module: Module, chain: KeyChain, project: Project) -> Iterator[Finding]:
    """A chain of unknown origin that spells a moved key."""
    if module.qualified(chain.base):
        return
    keys: KeyPath = (getattr(chain.base, "attr", None) or getattr(chain.base, "id", ""), *chain.keys)
    for configs in project.configs.values():
        for index in (i for i, key in enumerate(keys) if i and key in configs.paths.moved_names):
            nodes = [path for path in configs.paths.changed_nodes if path[-1:] == keys[index - 1 : index]]
            moved = any(
                configs.paths.follow((*path, keys[index]), {})[0].path != (*path, keys[index])
                for path in nodes
            )
            is_configish = any(map(_CONFIG_NAME.search, keys[:index]))
            is_telling = keys[index] in (PARAMS, *CLASS_KEYS[2:])
            if (moved and (is_configish or (is_telling and index > 1))) or (
                is_telling and _CONFIG_NAME.search(keys[index - 1])
            ):
                problem = f"`{ast.unparse(chain.end)}` may be a config, in which `{keys[index]}` has moved"
                yield module.finding(chain.end, problem, "if so, rewrite it by hand")
                return
