"""An old command line's arguments, in today's spelling."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import yaml

from cfgkit.legacy.model.overrides import Override, parse_override, respell, selection
from cfgkit.legacy.model.tree import Tree
from cfgkit.legacy.scan.document import Document, without_suffix
from cfgkit.legacy.scan.layers import Chosen
from cfgkit.legacy.settings import MARKER
from cfgkit.migrate.configs import Configs
from cfgkit.releases import Release
from cfgkit.syntax.interpolations import split_key
from cfgkit.syntax.yaml_nodes import KeyPath

_EXPANDED = re.compile(r"\$(\([^)]*\)|\{[^}]*\}|\w+)|`.*`|<[^<>]*>")
_COMPUTED_KEY = re.compile(r"[+~]*([^\W\d][\w.]*)\.[\w-]*[${][^=]*=.*", re.DOTALL)
_PACKAGE_RENAME = re.compile(r"(([\w/]+)@[\w.]*):([\w.]+)(?:=|$)")
# 0.11 read values as YAML, where these are null, booleans and numbers. Today they are text.
_TYPED_BY_YAML = re.compile(
    r"|[yY]es|YES|[nN]o|NO|[oO]n|ON|[oO]ff|OFF|[-+]?(0[0-7]+|0x[\da-fA-F]+|[1-9]\d*(:[0-5]?\d)+|\.inf)|\.nan"
)


class Argument(NamedTuple):
    new: str | None
    doubt: str = ""


def translate(arguments: Sequence[str], configs: Configs, primaries: Sequence[str]) -> list[Argument]:
    tree = configs.tree
    named = re.search(r"(?:^|\0)(?:--config-name|-cn)[=\0]([^\0]+)", "\0".join(arguments))
    primary = without_suffix(named[1]) if named else primaries[0] if len(set(primaries)) == 1 else None
    parsed = [parse_override(argument) for argument in arguments]
    overrides = [override for override in parsed if override]
    chosen, document = selection(tree, primary, overrides), tree.layout.by_path.get(primary or "")
    results = []
    for argument, old in zip(arguments, parsed, strict=True):
        if computed := _COMPUTED_KEY.fullmatch(argument):
            results.append(Argument(argument, _computed_key_doubt(split_key(computed[1]), tree, chosen)))
            continue
        new, doubt = respell(old, tree, chosen, overrides) if old else (None, "")
        if old and new and not old.prefix:
            if old.rest == "=null" and document and any(d.group == old.key for d in document.defaults):
                new = Override("~", old.key, "")
            elif tree.release == Release.V0_11 and document and not re.match(r"hydra[./]", old.key):
                new = new._replace(prefix=_prefix(old.key, document, overrides, tree))
            if tree.release == Release.V0_11:
                doubt = _grammar_doubt(new) or _type_doubt(new, tree)
        if named and document and not document.primary and argument.endswith(named[1]) and not old:
            doubt = f"it is not migrated as a primary config, so list it under `primary:` in {MARKER}"
        if renamed := _PACKAGE_RENAME.match(argument):
            remove, add = f"~{renamed[1].rstrip('@')}", f"+{renamed[2]}@{renamed[3]}=OPTION"
            doubt = f"a package can no longer be renamed, so write `{remove} {add}`"
        if new and "${env:" in new.rest:
            doubt = "the resolver `env` is gone, so write `oc.env`"
        results.append(Argument(str(new) if new else None if old else argument, doubt))
    return results


def _prefix(key: str, primary: Document, overrides: list[Override], tree: Tree) -> str:
    """0.11 added what was not there. Today that takes `+`, or `++` where it depends on the options."""
    listed = {default.group: default.options for default in primary.defaults if default.group}
    if key in listed or tree.is_group(key):
        return "" if key in listed else "+"
    picked = listed | {
        o.key: o.rest[1:].split(",") for o in overrides if o.key in listed or tree.is_group(o.key)
    }
    slots = [[primary]]
    slots += [_files(tree, "", d.options) for d in primary.defaults if d.group is None]
    slots += [_files(tree, f"{group}/", options) for group, options in picked.items()]
    held = [
        [_holds(each.root.data if each.root else {}, split_key(key)) for each in files] for files in slots
    ]
    return "" if any(each and all(each) for each in held) else "++" if any(map(any, held)) else "+"


def _files(tree: Tree, folder: str, options: list[str]) -> list[Document]:
    by_path = tree.layout.by_path
    if any("$" in option or option == "???" for option in options):
        return [document for path, document in by_path.items() if path.startswith(folder)]
    return [by_path[path] for option in options if (path := folder + without_suffix(option)) in by_path]


def _holds(data: Any, path: Sequence[str]) -> bool:
    if not path or isinstance(data, list) or (isinstance(data, str) and data.startswith("${")):
        return True
    return isinstance(data, dict) and path[0] in data and _holds(data[path[0]], path[1:])


def _computed_key_doubt(known: KeyPath, tree: Tree, chosen: Chosen) -> str:
    """For a key that the shell completes, such as `net.params.$NAME`, of which the start is known."""
    new = tree.model.paths.follow(known, chosen)[0].path
    if new == known:
        return ""
    return f"the shell completes its key, so write `{'.'.join(new)}` for `{'.'.join(known)}` by hand"


def _type_doubt(override: Override, tree: Tree) -> str:
    if not override.rest or tree.is_group(override.key):
        return ""
    for value in filter(_TYPED_BY_YAML.fullmatch, re.split(r"\s*,\s*", override.rest[1:].strip("[]"))):
        if value or override.rest == "=":
            meant = yaml.safe_dump(yaml.safe_load(value)).partition("\n")[0].replace(".", "")
            written = f"`{value}`" if value else "an empty value"
            return f"0.11 read {written} as {meant} and today it is text, so write {meant}"
    return ""


def _grammar_doubt(override: Override) -> str:
    from hydra.core.override_parser.overrides_parser import OverridesParser
    from hydra.errors import HydraException

    try:
        OverridesParser.create().parse_overrides([_EXPANDED.sub("x", str(override))])
    except HydraException:
        return "today's override grammar rejects its value, so put that in quotes, inside the shell's own"
    return ""
