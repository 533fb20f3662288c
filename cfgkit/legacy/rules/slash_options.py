"""An option with a slash gets a name without one, and a short file of that name that includes it."""

from collections.abc import Iterator

from cfgkit.legacy.model import headers
from cfgkit.legacy.model.defaults import single_defaults
from cfgkit.legacy.model.slashes import goes_up
from cfgkit.legacy.model.tree import Tree
from cfgkit.legacy.rule import Change, Output, rule
from cfgkit.legacy.scan.document import Default, Document, without_suffix
from cfgkit.releases import Release, upgrade_note


@rule(changed_in=Release.V1_4, upstream=upgrade_note("1.3_to_1.4/slash_in_default.md"))
def apply(document: Document, tree: Tree) -> Iterator[Output]:
    for default in single_defaults(document, tree.layout):
        if default.group and isinstance(default.value.data, str):
            yield from _item(document, tree, default)
    if document.config_path in tree.slashes.by_target or document in tree.slashes.computed:
        yield from _original(document, tree)


def _item(document: Document, tree: Tree, default: Default) -> Iterator[Output]:
    group, option = tree.layout.folder_of(document, default), without_suffix(default.options[0])
    if "${" in option:
        yield from tree.slashes.needed_by(group, default.options[0])
    elif stand_in := tree.slashes.stand_ins.get((group, option)):
        yield Change(default.value, 0, len(option), stand_in.name)
        yield stand_in
        original = tree.layout.find(stand_in.target)
        if original and stand_in.path != stand_in.target and tree.slashes.needs_a_copy(stand_in):
            problem = f"`{stand_in.path}.yaml` is a copy of `{original.name}`, which it cannot include"
            yield document.finding(default.item, problem, "keep the two files alike, or use only the copy")
    elif "/" in option and not goes_up(option) and _may_exist(group, default, tree):
        problem = "Hydra 1.4 takes an option with a slash for another group, and its file was not found"
        remedy = "move the file directly into its group, and name it here without a slash"
        yield document.finding(default.item, problem, remedy)


def _may_exist(group: str, default: Default, tree: Tree) -> bool:
    """False for an item that names no file, and so never composed."""
    if default.optional or group not in tree.layout.in_folder:
        return True
    is_stored = any(path.startswith(f"{group}/") for path in tree.settings.stored)
    entries = {entry for document in tree.hydra_setters for entry in document.search_path}
    return is_stored or len(entries) > len(tree.around.roots)


def _original(document: Document, tree: Tree) -> Iterator[Output]:
    """Make the file mean the same, whether it is included, typed on the command line or computed."""
    stand_ins = tree.slashes.by_target.get(document.config_path, [])
    for stand_in in stand_ins:
        if stand_in.group in tree.layout.typed_groups and not stand_in.target.startswith(
            stand_in.group + "/"
        ):
            yield stand_in  # for a command line with `..`
    computed = [use.group for use in tree.slashes.computed.get(document, ())]
    for group in {*computed, *(stand_in.group for stand_in in stand_ins)}:
        items = tree.slashes.absolute_items(document, group)
        for default, package in items or ():
            yield Change(default.key, default.path_start, default.path_start, f"/{group}/")
            if package:
                yield Change(default.key, len(default.key.data), len(default.key.data), package)
        if items is None and group in computed and document.defaults_entry:
            problem = "on Hydra 1.4 this list counts from the file's own folder, no longer from its group"
            remedy = "start each item with `/`, and give it the package that it had"
            yield document.finding(document.defaults_entry.key, problem, remedy)
    packages = headers.packages_to_pin(document, tree)
    if len(packages) > 1:
        problem = (
            "an interpolated item selects this file with a slash, so Hydra 1.4 puts it one package deeper"
        )
        yield document.file_finding(problem, "give each item that selects its group an `@package`")
    elif packages and document.header is None:
        yield headers.add_header(document, packages.pop())
