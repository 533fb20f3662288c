"""Overrides as Hydra 0.11 read them: it added what was not there, and took each value for YAML."""

import re
from collections.abc import Sequence
from typing import Any

import yaml
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from cfgkit.errors import CfgkitError
from cfgkit.legacy.command_lines.overrides import Override, Respelling, parse_override
from cfgkit.legacy.model.tree import Tree
from cfgkit.legacy.scan.command_line_choices import is_multirun
from cfgkit.legacy.scan.document import Document, without_suffix
from cfgkit.syntax.interpolations import split_key
from cfgkit.syntax.override_values import spelled

# What the shell or a reader fills in.
_EXPANDED = re.compile(r"\$(\([^)]*\)|\{[^}]*\}|\w+|[@*])|`.*`|<[^<>]*>")
_SURELY_ALIKE = re.compile(
    r"(?!(?i:yes|no|on|off|inf|nan|true|false|null)$)[A-Za-z_/][\w./-]*|0|-?[1-9]\d*", re.A
)
_REJECTED = object()


def respell(
    old: Override, new: Override, arguments: Sequence[str], primary: Document | None, tree: Tree
) -> Respelling:
    """`new` is `old` with today's key."""
    if primary and not re.match(r"hydra[./]", old.key):
        overrides = [override for override in map(parse_override, arguments) if override]
        new = new._replace(prefix=_prefix(old.key, primary, overrides, tree))
    value = new.rest[1:]
    if tree.is_group(old.key):
        return Respelling(new)
    sweeps = is_multirun(arguments)
    parts = value.split(",") if sweeps and value[:1] not in "[{'\"" else [value]
    if _EXPANDED.search(value) or "???" in value:
        if any(_read_today(_EXPANDED.sub("x", part)) is _REJECTED for part in parts):
            return Respelling(
                new, "put the value in quotes, inside the shell's own: today's grammar rejects it"
            )
        return Respelling(new)
    if "," in value and value[0] not in "[{'\"" and not sweeps and any(map(_EXPANDED.fullmatch, arguments)):
        return Respelling(new, "unless this line sweeps, put the value in quotes, inside the shell's own")
    try:
        return Respelling(new._replace(rest="=" + ",".join(map(_same_value, parts))))
    except (CfgkitError, yaml.YAMLError, OmegaConfBaseException, RecursionError):
        return Respelling(new, "write the value in today's override grammar: 0.11 read it as YAML")


def _same_value(text: str) -> str:
    if _SURELY_ALIKE.fullmatch(text):
        return text
    meant = _read_as_yaml(text)
    if repr(_read_today(text)) == repr(meant):
        return text
    if repr(_read_as_yaml(spelled(meant))) != repr(meant):  # a second migration would misread it
        raise CfgkitError("no spelling means the same in both")
    return spelled(meant)


def _read_as_yaml(text: str) -> Any:
    data: Any = OmegaConf.to_container(OmegaConf.from_dotlist([f"value={text}"]))
    return data["value"]


def _read_today(text: str) -> Any:
    from hydra.core.override_parser.overrides_parser import OverridesParser  # slow to import
    from hydra.errors import HydraException

    try:
        override = OverridesParser.create().parse_overrides([f"key={text}"])[0]
    except (HydraException, RecursionError):
        return _REJECTED
    return _REJECTED if override.is_sweep_override() else override.value()


def _prefix(key: str, primary: Document, overrides: list[Override], tree: Tree) -> str:
    """Adding a key takes `+` today, or `++` where it depends on the options whether the key is there."""
    listed = {default.group: default.options for default in primary.defaults if default.group}
    if key in listed or tree.is_group(key):
        return "" if key in listed else "+"
    picked = listed | {
        o.key: o.rest[1:].split(",") for o in overrides if o.key in listed or tree.is_group(o.key)
    }
    slots = [[primary]]
    slots += [_files(tree, "", d.options) for d in primary.defaults if d.group is None]
    slots += [_files(tree, f"{group}/", options) for group, options in picked.items()]
    held = [[_holds(each, split_key(key), tree) for each in files] for files in slots]
    return "" if any(each and all(each) for each in held) else "++" if any(map(any, held)) else "+"


def _files(tree: Tree, folder: str, options: list[str]) -> list[Document]:
    by_path = tree.layout.by_path
    if any("$" in option or option == "???" for option in options):
        return [document for path, document in by_path.items() if path.startswith(folder)]
    return [by_path[path] for option in options if (path := folder + without_suffix(option)) in by_path]


def _holds(document: Document, path: Sequence[str], tree: Tree) -> bool:
    # A file that an earlier migration wrote to stand in for another holds what that one holds.
    files = tree.layout.loaded_with(document) if document.has_new_list else [document]
    return any(_has_path(each.root.data if each.root else {}, path) for each in files)


def _has_path(data: Any, path: Sequence[str]) -> bool:
    if not path or isinstance(data, list) or (isinstance(data, str) and data.startswith("${")):
        return True
    return isinstance(data, dict) and path[0] in data and _has_path(data[path[0]], path[1:])
