"""The `# @package` header that a file needs on today's Hydra."""

from cfgkit.legacy.model.tree import Tree
from cfgkit.legacy.rule import Change
from cfgkit.legacy.scan.document import Default, Document
from cfgkit.syntax.edits import Edit
from cfgkit.syntax.yaml_nodes import KeyPath


def spell_package(package: KeyPath) -> str:
    return ".".join(package) or "_global_"


def add_header(document: Document, package: KeyPath) -> Edit:
    return Edit(0, 0, f"# @package {spell_package(package)}\n", owner=len(document.text))


def packages_to_pin(document: Document, tree: Tree) -> set[KeyPath]:
    """Where interpolated items with a slash put this file. Without a header, 1.4 would put it deeper."""
    layout = tree.layout
    if document not in tree.slashes.computed or layout.header_package(document) is not None:
        return set()
    groups = {use.group for use in tree.slashes.computed[document]}
    uses = (use for group in groups for use in layout.group_uses[group])
    plain = (use for use in uses if use.default.package is None and "override" not in use.default.keywords)
    return {package for use in plain for package in layout.packages_of_item(use)}


def literal_item_package(document: Document, tree: Tree, default: Default, name: str) -> Change:
    """Write out `_group_` and `_name_` in the package of a defaults list's item."""
    node, written = default.key, default.package or ""
    package = spell_package(
        tree.layout.with_keywords(written, tree.layout.folder_of(document, default), name)
    )
    if (document.folder or document.package) and "_group_" in written and package != "_global_":
        package = f"_global_.{package}"
    return Change(node, len(node.data) - len(written), len(node.data), package)


def is_primary_of_its_folder(document: Document, tree: Tree) -> bool:
    """A `hydra` key does nothing inside a package, so such a file is started with --config-dir."""
    if not document.package or document.package[0] == "hydra" or not document.folder:
        return False
    has_hydra_key = document.root is not None and document.root.entry("hydra") is not None
    return has_hydra_key and not tree.layout.is_selected(document)
