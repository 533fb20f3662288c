"""What only a person can mend in an argument. Each doubt is a sentence that says what to do, or empty."""

import re
from collections.abc import Sequence

from cfgkit.legacy.command_lines.overrides import Override
from cfgkit.legacy.model import sweeps
from cfgkit.legacy.model.defaults import repeated_defaults
from cfgkit.legacy.model.reshaping import RECURSIVE
from cfgkit.legacy.model.sites import TARGET
from cfgkit.legacy.model.slashes import goes_up
from cfgkit.legacy.model.tree import Tree
from cfgkit.legacy.scan.command_line_choices import is_multirun, option_names
from cfgkit.legacy.scan.layers import Chosen
from cfgkit.releases import Trait
from cfgkit.syntax.interpolations import split_key

_COMPUTED_KEY = re.compile(r"[+~]*([^\W\d][\w.]*)\.[\w-]*[${][^=]*=.*", re.DOTALL)
_PACKAGE_RENAME = re.compile(r"(([\w/]+)@[\w.]*):([\w.]+)(?:=|$)")


def about_spelling(argument: str, tree: Tree, chosen: Chosen) -> str:
    """For an argument that cannot be given a new spelling at all."""
    if computed := _COMPUTED_KEY.fullmatch(argument):  # such as `net.params.$NAME`, whose start is known
        known = split_key(computed[1])
        new = tree.model.paths.follow(known, chosen)[0].path
        if new != known:
            return f"write `{'.'.join(new)}` for `{'.'.join(known)}` by hand, as the shell completes this key"
    if not tree.release.has(Trait.NESTED_DEFAULTS) and (renamed := _PACKAGE_RENAME.match(argument)):
        remove, add = f"~{renamed[1].rstrip('@')}", f"+{renamed[2]}@{renamed[3]}=OPTION"
        return f"write `{remove} {add}`, as a package can no longer be renamed"
    if (
        not tree.release.has(Trait.NEW_OVERRIDE_MEANINGS)
        and argument.partition("=")[0] == "--experimental-rerun"
    ):
        return "on Hydra 1.4, pass the job's folder: --experimental-rerun no longer takes a pickle"
    return ""


def about_meaning(override: Override, arguments: Sequence[str], tree: Tree, chosen: Chosen) -> str:
    if not tree.release.has(Trait.NO_ENV_RESOLVER) and "${env:" in override.rest:
        return "write `oc.env` for the resolver `env`, which is gone"
    if tree.converts_objects and (holder := _gains_an_object(override, tree, chosen)):
        return f"add `+{holder}.{RECURSIVE}=false`, or instantiate now builds the object that this passes on"
    if tree.release.has(Trait.NEW_OVERRIDE_MEANINGS):
        return ""
    if override.key.startswith("hydra.sweeper.search_space"):
        return "set `hydra.sweeper.params` instead, as in `lr=interval(0.01,0.1)`: 1.4 has no `search_space`"
    if doubt := _about_a_reference(override, tree, chosen) or _about_a_key(override, tree, chosen):
        return doubt
    group, value = override.key.partition("@")[0], override.rest[1:]
    if override.prefix == "~" and group in tree.slashes.computed_groups:
        return (
            f"choose an empty option instead: Hydra 1.4 cannot delete `{group}` when its option has a slash"
        )
    is_a_key = not tree.is_group(group) and group not in tree.layout.name_uses
    if override.prefix == "~" and is_a_key and value.lower() in ("", "null") and is_multirun(arguments):
        return f"write `~{override.key}=VALUE` with its value: in a sweep, Hydra 1.4 would delete only a null"
    if group in tree.layout.in_folder:
        return _about_a_listed_group(override, tree) or _about_options(group, value, tree)
    if "optuna" in sweeps.sweepers(tree) and (new := sweeps.for_optuna(value)):
        return f"for Optuna's sweeper, write `{new}`: it drew the end of this range too, and no longer does"
    searches = sweeps.uses_a_search_sweeper(tree) or any("hydra/sweeper=" in each for each in arguments)
    return "" if searches else _sentence(sweeps.changed_range(value))


def _about_a_reference(override: Override, tree: Tree, chosen: Chosen) -> str:
    # Since 1.1, Hydra refused such a key without a `+`.
    has_worked = "+" in override.prefix or (
        not override.prefix and not tree.release.has(Trait.NESTED_DEFAULTS)
    )
    alias = tree.model.sites.alias_above(split_key(override.key), chosen) if has_worked else None
    if alias is None:
        return ""
    return (
        f"set `{'.'.join(alias)}` as a whole if you meant to replace it: it is a reference, "
        "and Hydra 1.4 changes the node that it refers to"
    )


def _about_a_key(override: Override, tree: Tree, chosen: Chosen) -> str:
    path = split_key(override.key)
    if override.key.endswith(".yml"):
        parent = ".".join(path[:-1])
        return f"write `{parent}={{yml:VALUE}}`, as Hydra 1.4 takes a key that ends in `.yml` for a file"
    is_a_file = override.key in tree.layout.name_uses and not tree.is_group(override.key)
    if override.prefix == "~" and is_a_file:
        return f"rename the file or the key: this deleted a key, and now drops all of `{override.key}.yaml`"
    for size in (size for size, key in enumerate(path) if key.isdecimal() and "+" in override.prefix):
        entries = (each.entry_at(*path[: size + 1]) for each in tree.all_documents)
        if any(entry and entry.has_number_key for entry in entries):
            return f"check the value: this added the text `{path[size]}` as a key, and now sets the number's"
    return ""


def _about_a_listed_group(override: Override, tree: Tree) -> str:
    uses = tree.layout.group_uses.get(override.key, ())
    is_repeated = any(use.default in repeated_defaults(use.document, tree.layout) for use in uses)
    if is_repeated and tree.release.has(Trait.STRICT_CONFIGS) and override.prefix != "+":
        return f"write a primary config for this, as `{override.key}` was listed several times"
    return ""


def _about_options(group: str, value: str, tree: Tree) -> str:
    stand_ins = tree.slashes.stand_ins
    if any(goes_up(name) and (group, name) not in stand_ins for name in option_names(value)):
        return f"move the option into the folder `{group}`, as Hydra 1.4 refuses `..`"
    added = [each.name for each in stand_ins.values() if each.group == group and each.path != each.target]
    if value.startswith("glob(") and added:
        return f"exclude `{added[0]}` from this glob: it is a new file, for an option with a slash"
    elsewhere = (each for each in tree.around.documents if each.folder == group)
    has_search_path = any(each.search_path for each in tree.documents.values())
    if value.startswith("glob(") and has_search_path and (other := next(elsewhere, None)):
        return f"check the jobs: this glob now takes in `{other.stem}` too, from `hydra.searchpath`"
    return _sentence(sweeps.swept_plugin_settings(group, value, tree))


def _sentence(doubt: sweeps.Doubt | None) -> str:
    return f"{doubt.remedy}: {doubt.problem}" if doubt else ""


def _gains_an_object(override: Override, tree: Tree, chosen: Chosen) -> str | None:
    """The object that the override puts another object into, unless it keeps its arguments as configs."""
    model, path = tree.model, split_key(override.key)
    references = map(split_key, re.findall(r"\$\{([\w.]+)\}", override.rest))
    if path[-1] == TARGET:
        path = path[:-1]
    elif TARGET not in override.rest and not any(model.holds_object(each, chosen) for each in references):
        return None
    for size in range(1, len(path)):
        for site in model.sites.at(path[:size], chosen):
            if site.class_key and RECURSIVE not in site.data and not model.needs_recursive(site):
                return ".".join(model.paths.follow(site.path, chosen)[0].path)
    return None
