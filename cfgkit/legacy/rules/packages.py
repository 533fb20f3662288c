"""Headerless group files of 0.11 and 1.0 get `_global_`; `_group_` and `_name_` become literal."""

from collections.abc import Iterator

from cfgkit.legacy.model.defaults import live_defaults
from cfgkit.legacy.model.tree import Tree
from cfgkit.legacy.rule import Change, Output
from cfgkit.legacy.scan.document import Default, Document
from cfgkit.legacy.scan.layout import literal_package
from cfgkit.releases import Release, upgrade_note
from cfgkit.syntax.edits import Edit, line_start
from cfgkit.syntax.yaml_nodes import KeyPath

CHANGED_IN = Release.V1_2
KEPT_BY_VERSION_BASE = True
UPSTREAM = upgrade_note("1.0_to_1.1/changes_to_package_header.md")


def apply(document: Document, tree: Tree) -> Iterator[Output]:
    yield from _header(document, tree)
    for default in live_defaults(document, tree):
        if default.package and ("_group_" in default.package or "_name_" in default.package):
            yield from _in_defaults(document, tree, default)


def _spell(package: KeyPath) -> str:
    return ".".join(package) or "_global_"


def _header(document: Document, tree: Tree) -> Iterator[Output]:
    header = document.header
    if header is None:
        if tree.release < Release.V1_1:
            if document.folder:
                yield Edit(0, 0, "# @package _global_\n", owner=len(document.text))
        elif tree.layout.group_of(document) != document.folder and len(document.layers) == 1:
            # Hydra 1.4 would put an option with a slash into a deeper package.
            yield Edit(0, 0, f"# @package {_spell(document.package)}\n", owner=len(document.text))
    elif tree.release == Release.V0_11:
        if header[1] != "_global_":
            yield Edit(*header.span(1), "_global_")
            problem = f"Hydra 0.11 took `@package {header[1]}` for a comment, so it becomes `_global_`"
            yield document.finding((), problem, "if the header did count, convert from hydra-1.0")._replace(
                line=1
            )
    elif tree.release >= Release.V1_1 and header[1] == "_group_":
        if len(document.layers) == 1:
            yield Edit(*header.span(1), _spell(document.package))
        else:  # 1.1 ignored this header, and no one package fits every use
            yield Edit(line_start(document.text, header.start(1)), header.end())
    elif "_group_" in header[1] or "_name_" in header[1] or "/" in header[1]:
        yield Edit(*header.span(1), _spell(literal_package(header[1], document.folder, document.stem)))


def _in_defaults(document: Document, tree: Tree, default: Default) -> Iterator[Output]:
    node, written = default.entry.key if default.entry else default.item, default.package or ""
    name = default.options[0].partition("@")[0].rpartition("/")[2] if default.options else "???"
    if "_name_" in written:
        problem = "`_name_` followed the chosen option, and today a package is fixed"
        remedy = "give each option a `# @package` header, and drop the package here"
        yield document.finding(node, problem, remedy)
        if name == "???" or "${" in name:
            return
    package = _spell(literal_package(written, tree.layout.folder_of(document, default), name))
    if document.folder and "_group_" in written and package != "_global_":
        package = f"_global_.{package}"
    yield Change(node, len(node.data) - len(written), len(node.data), package)
