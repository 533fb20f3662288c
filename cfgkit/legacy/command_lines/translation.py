"""An old command line's arguments, in today's spelling."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from cfgkit.legacy.command_lines import from_0_11, manual_changes
from cfgkit.legacy.command_lines.flags import CONFIG_NAME, flag_value
from cfgkit.legacy.command_lines.overrides import Override, parse_override, respell, selection
from cfgkit.legacy.model.slashes import goes_up
from cfgkit.legacy.model.tree import Tree
from cfgkit.legacy.scan.document import Document, without_suffix
from cfgkit.legacy.settings import MARKER
from cfgkit.releases import Trait


class Argument(NamedTuple):
    new: str | None  # None where no one spelling is right
    doubt: str = ""  # what a person has to decide, as a sentence that stands alone


def translate(arguments: Sequence[str], tree: Tree, primaries: Sequence[str]) -> list[Argument]:
    """One result for each argument. Translating the results again changes nothing."""
    name, name_index = flag_value(arguments, CONFIG_NAME)
    primary = without_suffix(name) if name else primaries[0] if len(set(primaries)) == 1 else None
    document = tree.layout.find(without_suffix(primary or ""))
    parsed = [parse_override(argument) for argument in arguments]
    overrides = [override for override in parsed if override]
    chosen = selection(tree, primary, overrides)
    results = []
    for index, (argument, old) in enumerate(zip(arguments, parsed, strict=True)):
        if index == name_index:
            results.append(_primary_argument(argument, name, document, tree))
            continue
        doubt = manual_changes.about_spelling(argument, tree, chosen)
        if old is None or doubt or "$" in old.key:
            results.append(Argument(argument, doubt))
            continue
        new, doubt = respell(old, tree, chosen, overrides)
        if (
            new
            and not tree.release.has(Trait.STRICT_CONFIGS)
            and not old.prefix
            and not _drops_group(old, document, tree)
        ):
            new, doubt = from_0_11.respell(old, new, arguments, document, tree)
        if new:
            new = _in_todays_words(new, document, tree)
            doubt = doubt or manual_changes.about_meaning(old, arguments, tree, chosen)
        results.append(Argument(str(new) if new else None, doubt))
    return results


def _primary_argument(argument: str, name: str, document: Document | None, tree: Tree) -> Argument:
    if tree.behaviour.has(Trait.ONLY_YAML_SUFFIX) or document is None:
        return Argument(argument)
    if name.endswith(".yml") and "yml-files" not in tree.settings.skip:
        argument = argument.removesuffix(".yml")
    if document.primary:
        return Argument(argument)
    return Argument(argument, f"list `{name}` under `primary:` in {MARKER}, so that it is migrated as one")


def _drops_group(override: Override, primary: Document | None, tree: Tree) -> bool:
    """Before 1.1, `db=null` took the group out of the defaults list."""
    if (
        tree.release.has(Trait.NESTED_DEFAULTS)
        or override.prefix
        or override.rest != "=null"
        or primary is None
    ):
        return False
    return any(default.group == override.key for default in primary.defaults)


def _in_todays_words(override: Override, primary: Document | None, tree: Tree) -> Override:
    if _drops_group(override, primary, tree):
        return Override("~", override.key, "")
    if override.key == "hydra.job.chdir" and override.rest.lower() == "=null":
        return override._replace(rest="=true" if not tree.behaviour.has(Trait.JOBS_STAY) else "=false")
    group = override.key.partition("@")[0]
    is_a_key = group not in tree.layout.in_folder and not tree.release.has(Trait.NEW_OVERRIDE_MEANINGS)
    if is_a_key and override.prefix == "~" and override.rest.lower() == "=null":
        return override._replace(rest="")  # it deleted any value, and now only a null
    if group not in tree.layout.in_folder or not override.rest:
        return override

    def option(match: re.Match[str]) -> str:
        name = match[0]
        stand_in = tree.slashes.stand_ins.get((group, without_suffix(name)))
        uses = tree.layout.group_uses.get(group, ()) if override.prefix == "+" else ()
        is_repeated = any(name in use.default.options for use in uses)
        # A typed slash still works. But 1.4 refuses `..`, and `~db=sql/c` has to match the renamed item,
        # as has a `+db=sql/c` that repeats it.
        if stand_in and (goes_up(name) or override.prefix == "~" or is_repeated):
            return stand_in.name
        if (
            name.endswith(".yml")
            and not tree.behaviour.has(Trait.ONLY_YAML_SUFFIX)
            and "yml-files" not in tree.settings.skip
        ):
            name = name.removesuffix(".yml")
        return name

    value = re.sub(r"[\w./-]+", option, override.rest[1:])
    is_numbers = not tree.release.has(Trait.NESTED_DEFAULTS) and re.fullmatch(r"[\d.]+(,[\d.]+)*", value)
    if is_numbers and all(tree.layout.find(f"{group}/{name}") for name in value.split(",")):
        # Today an option has to be text.
        value = ",".join(f'"{name}"' for name in value.split(","))
    return override._replace(rest=f"={value}")
