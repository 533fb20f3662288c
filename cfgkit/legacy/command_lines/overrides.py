"""Command-line overrides through moved keys, and their new spelling."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from cfgkit.legacy.model.moved_keys import meta_of
from cfgkit.legacy.model.sites import META
from cfgkit.legacy.model.tree import Tree
from cfgkit.legacy.scan.document import without_suffix
from cfgkit.legacy.scan.layers import Chosen
from cfgkit.syntax.interpolations import split_key

_OVERRIDE = re.compile(r"(\+\+|\+|~|)([^\W\d][\w./@$-]*)(=.*)?", re.DOTALL)


class Override(NamedTuple):
    prefix: str
    key: str
    rest: str  # `=value`, or empty

    def __str__(self) -> str:
        return "".join(self)


class Respelling(NamedTuple):
    new: Override | None  # None where no one spelling is right
    doubt: str = ""


def parse_override(text: str) -> Override | None:
    match = _OVERRIDE.fullmatch(text)
    return Override(match[1], match[2], match[3] or "") if match and (match[3] or match[1] == "~") else None


def selection(tree: Tree, primary: str | None, overrides: Iterable[Override]) -> Chosen:
    choices = {override.key: without_suffix(override.rest[1:]) for override in overrides}
    return tree.selection(without_suffix(primary or ""), choices)


def respell(override: Override, tree: Tree, chosen: Chosen, others: Iterable[Override] = ()) -> Respelling:
    paths, path = tree.model.paths, split_key(override.key)
    if tree.converts_objects and override.key.startswith("hydra.launcher.params."):
        # The launcher's own config is the plugin's, so no file of the tree need show this move.
        return Respelling(override._replace(key=override.key.replace(".params", "", 1)))
    if not paths or "/" in override.key or "@" in override.key:
        return Respelling(override)
    destinations = paths.follow(path, chosen)
    if len(destinations) > 1:
        spellings = " or ".join(f"`{'.'.join(each.path)}`" for each in destinations)
        return Respelling(None, f"write {spellings}, whichever the selected options have")
    new = override._replace(key=".".join(destinations[0].path)) if destinations[0].path != path else override
    if destinations[0].dissolved and not override.rest.startswith("={"):
        return Respelling(None, f"set or delete each of them in `{new.key}`, where its keys now stand")
    for name in re.findall(r"[{,]\s*(\w+)\s*:", override.rest) if override.rest.startswith("={") else ():
        if any(each.path != (*destinations[0].path, name) for each in paths.follow((*path, name), chosen)):
            return Respelling(None, f"write one override for each key, as `{name}` in its value has moved")
    aliased = any(paths.meta_alias(layer, path) for layer in chosen.values())
    if aliased and not tree.is_group(override.key) and all(split_key(o.key) != meta_of(path) for o in others):
        return Respelling(
            None, f"set `{override.key}{META}` too, which holds the keys that stood beside its class"
        )
    for name in re.findall(r"\$\{([\w.]+)\}", override.rest):
        moved = ".".join(paths.follow(split_key(name), chosen)[0].path)
        new = new._replace(rest=new.rest.replace(f"${{{name}}}", f"${{{moved}}}"))
    return Respelling(new)
