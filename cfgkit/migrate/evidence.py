"""What the code tells about the configs: which nodes Hydra builds, and which the app reads itself."""

import ast
import glob
from collections.abc import Iterable
from typing import TYPE_CHECKING

from cfgkit.errors import Finding
from cfgkit.legacy.model.sites import CLASS_KEYS, PARAMS
from cfgkit.migrate.configs import Configs
from cfgkit.migrate.python.chains import KeyChain
from cfgkit.migrate.python.module import Module, argument
from cfgkit.syntax.yaml_nodes import KeyPath

if TYPE_CHECKING:
    from cfgkit.migrate.project import Project

INSTANTIATE = ("hydra.utils.instantiate", "hydra.utils.call")
REGISTER_OLD, REGISTER_NEW = (f"omegaconf.OmegaConf.register_{kind}resolver" for kind in ("", "new_"))


def apply_evidence(project: "Project", configs: Configs) -> list[Finding]:
    built: set[KeyPath] = set()
    read: dict[KeyPath, Finding] = {}
    resolvers = set()
    for module in project.modules:
        for call in module.calls_to(*INSTANTIATE):
            if node := argument(call, "config", 0):
                places = project.flow.value(module, node).places
                built.update(*(configs.nodes(place) for place in places if place.folder == configs.root))
        for chain in project.chains[module]:
            read = _read_by_app(module, chain, configs) | read
        for call in module.calls_to(REGISTER_OLD, REGISTER_NEW):
            if module.qualified(call.func) == REGISTER_OLD or "map(str," in module.code(call):
                resolvers.add(module.text_of(argument(call, "name", 0)) or "")
    settings = configs.tree.settings
    kept = {
        path: finding
        for path, finding in read.items()
        if path not in built and ".".join(path) not in settings.objects
    }
    objects = [
        path for path in built if _is_undecided(configs, path) or any(path[: len(k)] == k for k in kept)
    ]
    objects = [
        path for path in objects if not any(f"{'.'.join(path)}.".startswith(f"{k}.") for k in settings.keep)
    ]
    if "python-resolvers" in settings.skip:
        resolvers.clear()
    if kept or objects or resolvers:
        configs.decide(
            settings._replace(
                keep=(*settings.keep, *_patterns(kept)),
                objects=(*settings.objects, *_patterns(objects)),
                text_resolvers=frozenset(resolvers),
            )
        )
    return list(kept.values())


def _patterns(paths: Iterable[KeyPath]) -> list[str]:
    return [".".join(map(glob.escape, path)) for path in paths]


def _is_undecided(configs: Configs, path: KeyPath) -> bool:
    return any(
        not site.is_object and site.data.keys() & set(CLASS_KEYS) for site in configs.sites.at(path, {})
    )


def _read_by_app(module: Module, chain: KeyChain, configs: Configs) -> dict[KeyPath, Finding]:
    key = chain.keys[-1]
    if key not in (*CLASS_KEYS, PARAMS) or isinstance(getattr(chain.end, "ctx", None), ast.Store):
        return {}
    found = {}
    for place in (place for place in chain.start.places if place.folder == configs.root):
        for path in configs.nodes(place._replace(path=place.path + chain.keys[:-1])):
            sites = list(configs.sites.at(path, {}))
            moves = any(
                site.flatten if key == PARAMS else site.class_key == key != "_target_" for site in sites
            )
            if moves:
                name = ".".join(path)
                problem = f"the app reads `{key}` of `{name}` by itself, so the node stays as it is"
                remedy = f"pass --object {name} if Hydra's instantiate gets it, or --keep {name} if not"
                found[path] = module.finding(chain.end, problem, remedy, name)._replace(rule="objects")
    return found
