"""A chain of keys in its new spelling."""

import ast
import re
from collections.abc import Collection, Iterator

from cfgkit.legacy.model.sites import META, PARAMS, TARGET, Site
from cfgkit.migrate.changes import Patch
from cfgkit.migrate.edit import python_text
from cfgkit.migrate.read.python.flow.chains import KeyChain
from cfgkit.migrate.read.python.flow.places import ConfigPlace, Shapes
from cfgkit.migrate.read.python.module import argument, last_name
from cfgkit.migrate.read.python.steps import ANY

# For each step of a chain, its new key, or None where the step goes. The whole is None where
# the chain has no one spelling.
Respelled = tuple[str | None, ...] | None


def respellings(chain: KeyChain, shapes: Shapes) -> set[Respelled]:
    return {each for place in chain.places for each in _respell(chain, place, shapes)}


def _respell(chain: KeyChain, place: ConfigPlace, shapes: Shapes) -> Iterator[Respelled]:
    configs = shapes.configs[place.folder]
    if not configs.paths:
        yield chain.keys
        return
    chosen, size = configs.chosen(place.primary), len(place.path)
    for path in shapes.spell_out(place.child(*chain.keys)):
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


def patches_for(chain: KeyChain, shapes: Shapes) -> list[Patch] | None:
    """None where no edit is right for every config that the chain may start at."""
    if not chain.module.is_placed(chain.end):
        return None
    outcomes = respellings(chain, shapes)
    new = outcomes.pop() if len(outcomes) == 1 else None
    return _patches(chain, new) if new else _through_the_parent(chain, shapes)


def _patches(chain: KeyChain, new: tuple[str | None, ...]) -> list[Patch] | None:
    module, patches = chain.module, []
    for step in dict.fromkeys(chain.steps):
        old_keys = [key for key, each in zip(chain.keys, chain.steps, strict=True) if each is step]
        new_keys = [key for key, each in zip(new, chain.steps, strict=True) if each is step and key]
        if new_keys == old_keys:
            continue
        start, name = module.span(step).start, re.escape(old_keys[0])
        if isinstance(step, ast.Call) and new_keys:
            is_method = last_name(step.func) in ("get", "pop", "setdefault")
            literal = step.args[0] if is_method else argument(step, "key", 1)
            assert literal is not None
            patches.append(
                module.replace(literal, python_text.string_like(module, literal, ".".join(new_keys)))
            )
        elif found := re.search(rf"""\s*\.\s*({name})$|\[\s*["']({name})["']\s*\]$""", module.code(step)):
            first, last = found.span((found.lastindex or 0) if new_keys else 0)
            patches.append(module.edit(start + first, start + last, "".join(new_keys)))
        else:
            return None
    if new[-1] is None:  # the whole of `params`
        parent = module.parent(chain.end)
        is_copied = isinstance(parent, ast.Call) and ast.unparse(parent.func) == "dict"
        if not (is_copied or (isinstance(parent, ast.keyword) and parent.arg is None)):
            return None
        patches += module.wrap(
            chain.end, "{k: v for k, v in ", f'.items() if k not in ("{TARGET}", "_recursive_")}}'
        )
    return patches


def _through_the_parent(chain: KeyChain, shapes: Shapes) -> list[Patch] | None:
    """For `net.name`, where the code holds only `net`, and the key now stands in its sibling `net_meta`."""
    homes = set()
    for place in chain.places:
        sites = [site for site in shapes.sites(place) if chain.keys[0] in site.data]
        if place.is_handed_on or place.is_plain or not sites:  # such a node has no parent
            return None
        homes |= {site.path[-1] + META if chain.keys[0] in site.meta else None for site in sites}
    home = homes.pop() if len(homes) == 1 else None
    if home is None or not re.fullmatch(r"\w+", home):
        return None
    module = chain.module
    name, importing = python_text.imported(module, "omegaconf", "OmegaConf")
    is_in_text = any(isinstance(each, ast.JoinedStr) for each in module.ancestors(chain.base))
    return None if is_in_text else [*module.wrap(chain.base, f"{name}.select(", f', "..{home}")'), *importing]


def whereabouts(chain: KeyChain, shapes: Shapes) -> str:
    moves = set()
    for place in chain.places:
        configs = shapes.configs[place.folder]
        for path in shapes.spell_out(place.child(*chain.keys)):
            for new in configs.paths.follow(path, configs.chosen(place.primary)):
                if new.path != path:
                    where = f"part of {'.'.join(new.path)}" if new.dissolved else ".".join(new.path)
                    moves.add(f"{'.'.join(path)} is now {where}")
    return " and ".join(sorted(moves)[:3])


def arguments_of(site: Site) -> Collection[str]:
    params = site.data[PARAMS] if site.flatten else None
    return params if isinstance(params, dict) else site.spread
