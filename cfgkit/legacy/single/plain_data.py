"""Convert an old config that is held as plain dicts and lists, as its files would be converted."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from cfgkit.errors import Finding
from cfgkit.legacy.model.reshaping import Model
from cfgkit.legacy.model.sites import Sites, alone
from cfgkit.legacy.scan.layers import Layer
from cfgkit.legacy.settings import Settings
from cfgkit.legacy.single.single_file import Place, convert_values, is_same_in_every_release
from cfgkit.releases import RELEASE_OF_DIALECT, Trait
from cfgkit.syntax.interpolations import rewrite_references, split_key
from cfgkit.syntax.yaml_nodes import KeyPath

# A key path that a resolver looks up, or the start of one that an inner interpolation completes.
INDIRECT = re.compile(r"\$\{(?:oc\.(?:select|deprecated|dict\.\w+):\s*['\"]?(\w[\w.]*)|(\w[\w.]*)[.\[]\$\{)")
Decide = Callable[[Layer], Model]


class ConvertedData(NamedTuple):
    data: dict[Any, Any]
    findings: list[Finding]
    place: Place


def hydras_objects(layer: Layer, settings: Settings) -> Model:
    """Decide which mappings are old-style objects. Since Hydra 1.1, none are."""
    if settings.dialect and RELEASE_OF_DIALECT[settings.dialect].has(Trait.RECURSIVE_INSTANTIATE):
        return Model(Sites([layer]))
    return Model.decide([layer], settings)


def convert_data(
    data: dict[Any, Any], decide: Decide, dialect: str | None, base: KeyPath = ()
) -> ConvertedData:
    """`base` is where `data` stands, if it is one section of a larger config that stays as it is.

    `dialect` is the release whose interpolations these are: empty if unknown, None to leave them alone.
    """
    old_values: dict[KeyPath, str] = {}
    tuples: list[KeyPath] = []
    layer = Layer(_with_lists(data, base, old_values, tuples), base)
    model = decide(layer)
    findings: list[Finding] = []

    def report(path: KeyPath, problem: str, remedy: str) -> None:
        findings.append(finding_at(".".join(path), "moved-references", problem, remedy))

    for site in model.sites.by_layer[layer].values():
        key = ".".join(site.path)
        findings += (Finding("", 0, key, "objects", problem, remedy) for _, problem, remedy in site.notes)
    new_values, doubts = convert_values({} if dialect is None else old_values, dialect or "")
    findings += (finding_at(each.key, each.rule, each.problem, each.remedy) for each in doubts)

    def follow(path: KeyPath, value: str) -> str:
        def rewrite(reference: re.Match[str]) -> str | None:
            # In a section of a larger config, an absolute reference still resolves in the old root.
            return None if base and not reference["dots"] else model.reference(layer, path, reference, report)

        value = new_values.get(path, value)
        for match in INDIRECT.finditer(value) if not base else ():
            old = split_key(match[1] or match[2])
            new = model.paths.follow(old, alone(layer))[0].path
            if new != old:
                problem = f"`{'.'.join(old)}` has moved to `{'.'.join(new)}`, and is no plain reference here"
                report(path, problem, "write the new key into this interpolation by hand")
        return rewrite_references(value, rewrite)

    converted = model.reshape(layer, follow)
    place = partial(model.paths.place, layer)
    for path in reversed(tuples):  # inner ones first
        _restore_tuple(converted, place(path))
    for name in base:
        converted = converted[name]
    return ConvertedData(converted, findings, place)


def finding_at(key: str, rule: str, problem: str, remedy: str) -> Finding:
    """A config in memory has no lines, so the problem starts with the key."""
    return Finding("", 0, key, rule, f"{key}: {problem}", remedy)


def _with_lists(data: Any, path: KeyPath, old_values: dict[KeyPath, str], tuples: list[KeyPath]) -> Any:
    """A copy with lists for tuples, as the rules know only lists. Notes what needs more work."""

    def inner(key: Any, value: Any) -> Any:
        if isinstance(value, str):
            if "${" in value and not is_same_in_every_release(value):
                old_values[(*path, str(key))] = value
        elif isinstance(value, dict | list | tuple):
            return _with_lists(value, (*path, str(key)), old_values, tuples)
        return value

    if isinstance(data, dict):
        return {key: inner(key, value) for key, value in data.items()}
    if isinstance(data, tuple):
        tuples.append(path)
    return [inner(index, value) for index, value in enumerate(data)]


def _restore_tuple(data: Any, path: KeyPath) -> None:
    key = int(path[0]) if isinstance(data, list) else next(key for key in data if str(key) == path[0])
    if len(path) > 1:
        _restore_tuple(data[key], path[1:])
    else:
        data[key] = tuple(data[key])
