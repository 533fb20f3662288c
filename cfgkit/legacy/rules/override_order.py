"""Of two `override` items for one group in a list, the later is commented out: it never counted."""

from collections.abc import Iterator

from cfgkit.legacy.model.tree import Tree
from cfgkit.legacy.rule import Output, rule
from cfgkit.legacy.scan.document import Default, Document
from cfgkit.legacy.scan.selections import Use
from cfgkit.releases import HYDRA_NEWS, Release, Trait
from cfgkit.syntax import yaml_edits
from cfgkit.syntax.edits import Edit
from cfgkit.syntax.yaml_nodes import KeyPath, Node


@rule(changed_in=Release.V1_4, upstream=HYDRA_NEWS, only_with="defaults")
def apply(document: Document, tree: Tree) -> Iterator[Output]:
    if not tree.release.has(Trait.NESTED_DEFAULTS) or not document.defaults_entry:
        return  # there was no `override`
    first: dict[tuple[str, KeyPath], Use] = {}
    for default in document.defaults:
        use = Use(document, default, tree.layout.folder_of(document, default))
        if not _overrides(use, tree):
            continue
        winner = first.setdefault(_key(use, tree), use)
        if winner.default.value.data != default.value.data:
            yield _switch_off(document.text, document.defaults_entry.value, default)
    if document.primary and first:
        yield from _against_appended(document, list(first.values()), tree)


def _overrides(use: Use, tree: Tree) -> bool:
    without_keyword = not tree.behaviour.has(Trait.OVERRIDE_FOR_HYDRAS_GROUPS) and not use.document.folder
    return "override" in use.default.keywords or (without_keyword and use.default.selects_hydras_own)


def _key(use: Use, tree: Tree) -> tuple[str, KeyPath]:
    return use.group, tree.layout.packages_of_item(use)[0]


def _switch_off(text: str, listing: Node, default: Default) -> Edit:
    if listing.flow:
        return Edit(listing.children[listing.children.index(default.item) - 1].end, default.item.end)
    return yaml_edits.comment_out(text, yaml_edits.dash_of(text, default.item), default.item)


def _against_appended(primary: Document, overrides: list[Use], tree: Tree) -> Iterator[Output]:
    """A primary config's overrides used to reach what the command line appends. Now they come before it."""
    layout = tree.layout
    listed = set(layout.loaded_with(primary, any_option=True))
    for override in overrides:
        group = override.group
        others = [use for use in layout.group_uses[group] if use.document is not primary]
        rivals = [
            use.document
            for use in others
            if _overrides(use, tree)
            and use.document not in listed
            and _can_be_appended(use.document, tree)
            and _key(use, tree) == _key(override, tree)
            and use.default.value.data != override.default.value.data
        ]
        if rivals:
            problem = (
                f"this override of `{group}` used to win over that of an appended option, such as "
                f"`{rivals[0].config_path}`; on Hydra 1.4 the appended one wins"
            )
            remedy = (
                f"add `{group}=OPTION` to such command lines, or remove the override that you do not mean"
            )
            yield primary.finding(override.default.item, problem, remedy)
        elif not override.default.selects_hydras_own and _is_only_appended(group, listed, tree):
            problem = f"only the command line adds `{group}`, and Hydra 1.4 cannot override that from here"
            remedy = f"drop `override` from this item, and `+{group}=…` from the command lines"
            yield primary.finding(override.default.item, problem, remedy)


def _can_be_appended(document: Document, tree: Tree) -> bool:
    """An option of a group that other primary configs list is meant for those."""
    group = tree.layout.group_of(document)
    if any(choice.appends and choice.group == group for choice in tree.layout.typed):
        return True
    return bool(group) and not document.primary and group not in tree.layout.group_uses


def _is_only_appended(group: str, listed: set[Document], tree: Tree) -> bool:
    layout = tree.layout
    if any(use.document in listed and not _overrides(use, tree) for use in layout.group_uses[group]):
        return False
    # A config that is no file, such as a stored one, may list the group.
    paths = (path for each in listed for item in each.defaults for path in layout.paths_of(each, item))
    return all(layout.find(path) or path.startswith("hydra/") or path.endswith("???") for path in paths)
