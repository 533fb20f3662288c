"""The Optuna sweeper's `search_space` becomes `params`, in the override grammar."""

import re
from collections.abc import Iterator
from typing import Any

from cfgkit.legacy.model import sweeps
from cfgkit.legacy.model.sites import alone
from cfgkit.legacy.model.tree import Tree
from cfgkit.legacy.rule import Change, Output, rule
from cfgkit.legacy.scan.document import Document
from cfgkit.releases import Release, upgrade_note
from cfgkit.syntax import yaml_edits, yaml_values
from cfgkit.syntax.edits import Edit
from cfgkit.syntax.interpolations import split_key
from cfgkit.syntax.yaml_nodes import Entry, Node, walk

_SWEEPER = ("hydra", "sweeper")
_NUMBER = re.compile(r"[-+]?((0|[1-9]\d*)(\.\d*)?|\.\d+)([eE][-+]?\d+)?")
_WORD = re.compile(r"[A-Za-z_/][\w./-]*")
_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


@rule(
    changed_in=Release.V1_4,
    upstream=upgrade_note("1.1_to_1.2/changes_to_sweeper_config.md"),
    only_with="search_space",
)
def apply(document: Document, tree: Tree) -> Iterator[Output]:
    if _SWEEPER not in document.mappings:
        return
    visit = document.mappings[_SWEEPER]
    space, params = visit.node.entry("search_space"), visit.node.entry("params")
    if space is None or _is_another_sweeper(visit.node):
        return
    if not space.value.data or (params and params.value.data):  # `params` won where there were both
        yield from yaml_edits.disable_entry(document.text, visit.node, space)
        if len(visit.node.entries) == 1:
            yield from yaml_edits.keep_a_mapping(document.text, visit.entry)
        return
    spelled = [_sweep(entry.value.data) for entry in space.value.entries]
    has_anchor = any(each.node.anchor for each in walk(space.value))
    if params or has_anchor or not spelled or None in spelled:
        problem = "the Optuna sweeper of Hydra 1.4 has no `search_space`"
        remedy = "move each entry to `params`, as in `lr: interval(0.01, 0.1)` or `size: choice(32, 64)`"
        yield document.finding(space.key, problem, remedy, (*_SWEEPER, space.name))
        return
    yield Change(space.key, 0, len(space.name), "params")
    for entry, sweep in zip(space.value.entries, filter(None, spelled), strict=True):
        yield _replace(document.text, entry, yaml_values.quoted(sweep) if space.value.flow else sweep)
        old = split_key(entry.name)
        new = tree.model.paths.follow(old, alone(document.layers[0]))[0].path
        if new != old:
            yield Change(entry.key, 0, len(entry.name), ".".join(new))


def _is_another_sweeper(sweeper: Node) -> bool:
    return "optuna" not in str(sweeper.data.get("_target_", "optuna")).lower()


def _replace(text: str, entry: Entry, sweep: str) -> Edit:
    """The entry's comments move to the end of its line."""
    comments = re.findall(r"(?<=\s)#.*", text[entry.key.end : entry.value.end])
    return Edit(entry.key.end, entry.value.end, "  ".join([f": {sweep}", *comments]), covers=True)


def _sweep(spec: Any) -> str | None:
    """The same distribution. None where the entry is incomplete, or holds more than numbers and words."""
    if not isinstance(spec, dict):
        return None
    if spec.get("type") == "categorical":
        listed = spec.get("choices")
        choices = [_choice(each) for each in listed] if isinstance(listed, list) else [None]
        return None if None in choices else f"choice({', '.join(filter(None, choices))})"
    low, high, step = spec.get("low"), spec.get("high"), spec.get("step")
    is_log = _BOOLEANS.get(str(spec.get("log", "false")).lower())
    if is_log is None or not all(_NUMBER.fullmatch(str(each)) for each in (low, high, step or 1)):
        return None
    if spec.get("type") == "int":
        first, last, stride = (int(float(str(each))) for each in (low, high, step or 1))
        return (
            f"tag(log, int(interval({first}, {last})))"
            if is_log
            else sweeps.drawn_up_to(str(first), str(last), str(stride))
        )
    if spec.get("type") != "float":
        return None
    if is_log:
        return f"tag(log, interval({low}, {high}))"
    return sweeps.drawn_up_to(str(low), str(high), str(float(step))) if step else f"interval({low}, {high})"


def _choice(value: Any) -> str | None:
    if not isinstance(value, str):
        return None
    if value.lower() in _BOOLEANS:
        return value.lower() if value.lower() in ("true", "false") else None  # `on` may have been quoted
    return value if _NUMBER.fullmatch(value) or _WORD.fullmatch(value) else None
