"""Convert one old Hydra file, or single values, without the config folder that they came from.

In `Settings`, an empty dialect means that nobody knows the release. Only what is plainly old is then
converted: a `_target_` node is taken as modern, and so is the grammar of interpolations.
"""

import re
from collections.abc import Callable
from functools import partial, reduce
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from cfgkit.errors import Finding, no_mapping
from cfgkit.legacy import engine
from cfgkit.legacy.model.tree import Tree
from cfgkit.legacy.rule import rules_in
from cfgkit.legacy.scan.document import Document
from cfgkit.legacy.settings import Settings
from cfgkit.releases import Release
from cfgkit.syntax import yaml_nodes
from cfgkit.syntax.files import read_text
from cfgkit.syntax.yaml_nodes import KeyPath

Place = Callable[[KeyPath], KeyPath]  # from an old key path to the new one
_PLAIN_REFERENCE = re.compile(r"(?<!\\)\$\{[\w.]+\}")
_NO_LINE_BREAKS = 2**30


class ConvertedFile(NamedTuple):
    text: str
    findings: list[Finding]
    place: Place


def convert_file(path: Path, settings: Settings) -> ConvertedFile:
    """The package header and the defaults list stay as they are."""
    document = Document(path.name, read_text(path), str(path))
    if document.root and not isinstance(document.root.data, dict):
        raise no_mapping(path, line=document.root.line)
    return _convert(document, settings, ("objects", "duplicate-keys"))


def is_same_in_every_release(value: str) -> bool:
    """Whether the value has no `${` but in references such as `${a.b}`."""
    return "${" not in _PLAIN_REFERENCE.sub("", value)


def convert_values(values: dict[KeyPath, str], dialect: str) -> tuple[dict[KeyPath, str], list[Finding]]:
    """Today's spelling of old interpolations, such as `${env:HOME}`.

    The rules work on files. So that values in memory get the very same result, they are written as one.
    """
    if not values:
        return {}, []
    nested: dict[str, Any] = {}
    for path, value in values.items():
        reduce(lambda node, key: node.setdefault(key, {}), path[:-1], nested)[path[-1]] = str(value)
    text = yaml.safe_dump(nested, default_style='"', width=_NO_LINE_BREAKS, sort_keys=False)
    converted = _convert(Document("config.yaml", text), Settings(dialect), ())
    data: Any = getattr(yaml_nodes.parse(converted.text, "config.yaml"), "data", {})
    new = {path: reduce(lambda node, key: node[key], path, data) for path in values}
    return new, converted.findings


def _convert(document: Document, settings: Settings, more_rules: tuple[str, ...]) -> ConvertedFile:
    wanted = {"env-resolver", *more_rules}
    if settings.dialect:
        wanted |= {"resolver-arguments", "literal-text"}
    document.header = None  # the file is its own root
    complete = settings._replace(
        dialect=settings.dialect or Release.V1_0.dialect,
        primary=(document.name,),
        skip=frozenset(rule.name for rule in rules_in(engine.RULES) if rule.name not in wanted),
    )
    tree = Tree(Path(document.shown_as).parent, [document], complete, guessed=not settings.dialect)
    conversion = engine.convert(document, tree)
    place = partial(tree.model.paths.place, document.layers[0])
    return ConvertedFile(conversion.text, conversion.findings, place)
