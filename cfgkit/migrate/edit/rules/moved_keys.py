"""Reads and writes through moved keys follow them, where the chain is certainly a config path."""

import ast
import re
from collections.abc import Iterator

from cfgkit.errors import Finding
from cfgkit.legacy.model.sites import CLASS_KEYS, PARAMS
from cfgkit.legacy.rule import rule
from cfgkit.migrate.edit.key_chains import arguments_of, patches_for, respellings, whereabouts
from cfgkit.migrate.edit.scope import CodeOutput, Scope
from cfgkit.migrate.read.configs import Configs
from cfgkit.migrate.read.python.flow.chains import KeyChain, chains_of_unknown_origin
from cfgkit.migrate.read.python.flow.reading import Reading
from cfgkit.migrate.read.python.module import last_name
from cfgkit.releases import Release, upgrade_note

_CONFIG_NAME = re.compile(r"(?i)cfg|conf|hparams|args")


@rule(
    changed_in=Release.V1_1,
    upstream=upgrade_note("0.11_to_1.0/object_instantiation_changes.md"),
    part_of="objects",
)
def apply(scope: Scope) -> Iterator[CodeOutput]:
    moving = [configs for configs in scope.configs if configs.paths]
    if not moving:
        return
    reading = scope.project.reading
    for chain in scope.chains():
        if respellings(chain, reading.shapes) == {chain.keys}:
            yield from _report_beside_params(chain, reading)
            continue
        certain = chain if reading.is_certain(chain.module, chain.base) else reading.seen_in_run(chain)
        patches = patches_for(certain, reading.shapes) if certain else None
        if patches is None:
            problem = (
                f"{chain.module.quote(chain.end)} goes through a moved key, "
                "and cannot be rewritten for certain"
            )
            yield chain.module.finding(
                chain.end, problem, f"rewrite it by hand: {whereabouts(chain, reading.shapes)}"
            )
        yield from patches or ()
    names = {name for configs in moving for name in configs.paths.moved_names}
    for module in scope.modules(*names):
        for chain in chains_of_unknown_origin(reading.flow, module):
            if names.intersection(chain.keys):
                seen = reading.seen_in_run(chain)
                patches = patches_for(seen, reading.shapes) if seen else None
                yield from _report_lookalike(chain, moving) if patches is None else patches


def _report_beside_params(chain: KeyChain, reading: Reading) -> Iterator[Finding]:
    """A key that was not there, and now shares its place with the arguments."""
    key, code = chain.keys[-1], chain.module.quote(chain.end)
    if not (chain.is_write or isinstance(chain.end, ast.Call)) or PARAMS in chain.keys[-2:]:
        return
    for place in (place.child(*chain.keys[:-1]) for place in chain.places):
        sites = reading.shapes.sites(place)
        if not any(site.flatten for site in sites) or any(key in site.data for site in sites):
            continue
        if chain.is_write:
            problem = f"{code} stood beside `params`, and would now reach the constructor"
            yield chain.module.finding(chain.end, problem, f"store it in `{'.'.join(sites[0].path)}_meta`")
        elif any(key in arguments_of(site) for site in sites):
            problem = f"{code} found nothing beside `params`, and would now find the argument"
            yield chain.module.finding(chain.end, problem, "check which of the two it should read")


def _report_lookalike(chain: KeyChain, moving: list[Configs]) -> Iterator[Finding]:
    """A chain of unknown origin that spells a moved key."""
    keys = (last_name(chain.base), *chain.keys)
    for configs in moving:
        for index in (i for i, key in enumerate(keys) if i and key in configs.paths.moved_names):
            paths = [
                (*path, keys[index])
                for path in configs.paths.changed_nodes
                if path[-1:] == (keys[index - 1],)
            ]
            moved = any(configs.paths.follow(path, {})[0].path != path for path in paths)
            is_configish = any(map(_CONFIG_NAME.search, keys[:index]))
            is_telling = keys[index] in (PARAMS, *CLASS_KEYS[2:])
            if (moved and (is_configish or (is_telling and index > 1))) or (
                is_telling and _CONFIG_NAME.search(keys[index - 1])
            ):
                problem = (
                    f"{chain.module.quote(chain.end)} may read a config, in which `{keys[index]}` has moved"
                )
                yield chain.module.finding(
                    chain.end,
                    problem,
                    "if so, rewrite it by hand; --verify OLD_PYTHON --run COMMAND can do that for you",
                )
                return
