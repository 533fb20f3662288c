"""Headerless group files of 0.11 and 1.0 get `_global_`; `_group_` and `_name_` become literal."""

from collections.abc import Iterator

from cfgkit.legacy.model import headers
from cfgkit.legacy.model.defaults import live_defaults
from cfgkit.legacy.model.tree import Tree
from cfgkit.legacy.rule import Output, rule
from cfgkit.legacy.scan.document import HEADER_NOTE, Default, Document
from cfgkit.releases import Release, Trait, upgrade_note
from cfgkit.syntax.edits import Edit, line_start


@rule(
    changed_in=Release.V1_2,
    upstream=upgrade_note("1.0_to_1.1/changes_to_package_header.md"),
    kept_by_version_base=True,
)
def apply(document: Document, tree: Tree) -> Iterator[Output]:
    yield from _header(document, tree)
    for default in live_defaults(document, tree.layout):
        if default.package and ("_group_" in default.package or "_name_" in default.package):
            yield from _in_defaults(document, tree, default)


def _header(document: Document, tree: Tree) -> Iterator[Output]:
    header = document.header
    if header is None:
        if not tree.release.has(Trait.NESTED_DEFAULTS) and document.folder and not document.has_header_note:
            yield headers.add_header(document, ())
        return
    package, line = tree.layout.header_package(document), line_start(document.text, header.start(1))
    if not tree.release.has(Trait.PACKAGES):
        if header[1] != "_global_":
            yield Edit(*header.span(1), "_global_")
            problem = f"Hydra 0.11 took `@package {header[1]}` for a comment, so it becomes `_global_`"
            yield document.file_finding(problem, "if the header did count, convert from hydra-1.0")
    elif package is None:  # since 1.1, `_group_` alone is the same as no header
        pinned = headers.packages_to_pin(document, tree)
        if len(pinned) == 1:
            yield Edit(*header.span(1), headers.spell_package(pinned.pop()))
        else:
            yield Edit(line, header.end())
    elif header[1] == "_group_" and headers.is_primary_of_its_folder(document, tree):
        yield Edit(line, header.end(), HEADER_NOTE + "\n")
    elif (
        "_group_" in header[1]
        or "_name_" in header[1]
        or ("/" in header[1] and not tree.release.has(Trait.NESTED_DEFAULTS))
    ):
        yield Edit(*header.span(1), headers.spell_package(package))
        if (
            tree.release.has(Trait.NESTED_DEFAULTS)
            and len(found := tree.layout.keyword_packages(document, header[1])) > 1
        ):
            meant = " or ".join(f"`{headers.spell_package(each)}`" for each in found)
            problem = f"this header meant {meant}, depending on the item that selected the file"
            yield document.file_finding(problem, "give the items that need another package an `@package`")


def _in_defaults(document: Document, tree: Tree, default: Default) -> Iterator[Output]:
    name = default.options[0].partition("@")[0].rpartition("/")[2] if default.options else "???"
    if "_name_" in (default.package or ""):
        problem = "`_name_` followed the chosen option, and today a package is fixed"
        remedy = "give each option a `# @package` header, and drop the package here"
        yield document.finding(default.key, problem, remedy)
        if name == "???" or "${" in name:
            return
    yield headers.literal_item_package(document, tree, default, name)
