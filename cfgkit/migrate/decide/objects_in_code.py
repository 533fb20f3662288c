"""What the code tells about old configs: which nodes Hydra builds, and which the app reads itself."""

import glob
from collections.abc import Iterable, Mapping
from pathlib import Path

from cfgkit.errors import Finding
from cfgkit.legacy.model.sites import CLASS_KEYS, PARAMS, TARGET
from cfgkit.legacy.settings import Settings
from cfgkit.migrate.read.configs import Configs
from cfgkit.migrate.read.python.flow.chains import KeyChain
from cfgkit.migrate.read.python.flow.places import Shapes
from cfgkit.migrate.read.python.flow.reading import Reading
from cfgkit.migrate.read.python.module import argument, expression_in
from cfgkit.migrate.read.python.program import Program
from cfgkit.migrate.read.python.steps import instantiate_calls
from cfgkit.releases import Trait
from cfgkit.syntax.yaml_nodes import KeyPath

REGISTER_OLD, REGISTER_NEW = (f"omegaconf.OmegaConf.register_{kind}resolver" for kind in ("", "new_"))


def learn_from_code(
    program: Program, drafts: Mapping[Path, Configs], reading: Reading
) -> tuple[dict[Path, Settings], list[Finding]]:
    """New settings for each folder about which the code says something."""
    findings: list[Finding] = []
    settings = {}
    for folder, configs in drafts.items():
        if configs.tree.release.has(Trait.RECURSIVE_INSTANTIATE):
            continue
        old = configs.tree.settings
        kept, objects = _kept_and_built(program, reading, configs)
        findings += kept.values()
        resolvers = frozenset() if "python-resolvers" in old.skip else _text_resolvers(program)
        if kept or objects or resolvers:
            keep, built = (*old.keep, *_patterns(kept)), (*old.objects, *_patterns(objects))
            settings[folder] = old._replace(keep=keep, objects=built, text_resolvers=resolvers)
    return settings, findings


def _text_resolvers(program: Program) -> frozenset[str]:
    return frozenset(
        str(name.value)
        for module, call in program.codebase.calls_to(REGISTER_OLD, REGISTER_NEW)
        if module.qualified(call.func) == REGISTER_OLD or "map(str," in module.code(call)
        for name in program.constants.of(expression_in(module, argument(call, "name", 0)))
    )


def _kept_and_built(
    program: Program, reading: Reading, configs: Configs
) -> tuple[dict[KeyPath, Finding], list[KeyPath]]:
    settings = configs.tree.settings
    built: set[KeyPath] = set()
    for module, call in instantiate_calls(program.codebase):
        if node := argument(call, "config", 0):
            places = (place for place in reading.flow.places(module, node) if place.folder == configs.root)
            built.update(*map(reading.shapes.nodes, places))
    read: dict[KeyPath, Finding] = {}
    for chain in reading.chains if configs.paths else ():
        read = _read_by_app(chain, configs, reading.shapes) | read
    kept = {
        p: finding for p, finding in read.items() if p not in built and ".".join(p) not in settings.objects
    }
    objects = [p for p in built if _is_undecided(configs, p) or any(p[: len(k)] == k for k in kept)]
    return kept, [p for p in objects if not any(f"{'.'.join(p)}.".startswith(f"{k}.") for k in settings.keep)]


def _patterns(paths: Iterable[KeyPath]) -> list[str]:
    return [".".join(map(glob.escape, path)) for path in sorted(paths)]


def _is_undecided(configs: Configs, path: KeyPath) -> bool:
    return any(
        not site.is_object and site.data.keys() & set(CLASS_KEYS) for site in configs.sites.at(path, {})
    )


def _read_by_app(chain: KeyChain, configs: Configs, shapes: Shapes) -> dict[KeyPath, Finding]:
    key = chain.keys[-1]
    if key not in (*CLASS_KEYS, PARAMS) or chain.is_write:
        return {}
    found = {}
    for place in (place for place in chain.places if place.folder == configs.root):
        for path in shapes.nodes(place.child(*chain.keys[:-1])):
            sites = configs.sites.at(path, {})
            if any(site.flatten if key == PARAMS else site.class_key == key != TARGET for site in sites):
                name = ".".join(path)
                problem = f"the app reads `{key}` of `{name}` by itself, so the node stays as it is"
                remedy = f"pass --object {name} if Hydra's instantiate gets it, or --keep {name} if not"
                found[path] = chain.module.finding(chain.end, problem, remedy, name)._replace(rule="objects")
    return found
