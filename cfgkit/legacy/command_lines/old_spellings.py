"""Overrides that `legacy://` refuses, since Hydra would take them to mean something else than they did."""

import re
import shlex
from collections.abc import Iterator, Sequence

from cfgkit.legacy.command_lines.overrides import Override, parse_override, respell, selection
from cfgkit.legacy.model.sites import META
from cfgkit.legacy.model.tree import Tree
from cfgkit.releases import Trait

_YAML_BOOLEANS = {"yes": "true", "on": "true", "no": "false", "off": "false"}


def old_spellings(tree: Tree, primary: str | None, texts: Sequence[str]) -> Iterator[str]:
    parsed = [override for override in map(parse_override, texts) if override]
    if not tree.release.has(Trait.STRICT_CONFIGS):
        yield from _read_as_yaml(tree, parsed)
    if parsed and tree.converts_objects:
        yield from _through_moved_keys(tree, primary, parsed)


def _read_as_yaml(tree: Tree, overrides: list[Override]) -> Iterator[str]:
    for override in (each for each in overrides if not tree.is_group(each.key)):
        value = override.rest[1:]
        meant = int(value, 8) if re.fullmatch(r"0[0-7]+", value) else _YAML_BOOLEANS.get(value.lower())
        if meant is not None:
            yield f"{override} used to give {meant}; write that, or \"{override.key}='{value}'\" for text"


def _through_moved_keys(tree: Tree, primary: str | None, overrides: list[Override]) -> Iterator[str]:
    """Hydra would advise a `+`, which keeps the old value and passes a stray key."""
    chosen = selection(tree, primary, overrides)
    placed = [each.key.partition("@")[2] for each in overrides if "@" in each.key]
    for override in overrides:
        new, doubt = respell(override, tree, chosen, overrides)
        if (
            override.prefix == "++"
            and "params" not in override.key.split(".")
            and (not new or META in new.key)
        ):
            continue  # no old release had `++`, so this is today's spelling
        if new is None:
            yield f"{override.key}: {doubt} (`++` before a key says that it is today's spelling)"
        elif new != override:
            was, now = shlex.quote(str(override)), shlex.quote(str(new))
            hint = f", or ++{override.key} for the constructor's argument" if META in new.key else ""
            yield f"{was} goes through a moved key; write {now}{hint}"
        elif override.prefix != "++" and any(override.key.startswith(f"{each}.params.") for each in placed):
            # No file shows this package, so its moves are not known.
            now = shlex.quote(str(override).replace(".params.", ".", 1))
            yield f"{override.key} may go through a moved key; write {now}, or `++` before it if it does not"
