"""A defaults list outside a primary config, which the old release ignored, is commented out."""

from collections.abc import Iterator

from cfgkit.legacy.model.tree import Tree
from cfgkit.legacy.rule import Output, rule
from cfgkit.legacy.scan.document import Document
from cfgkit.releases import HYDRA_NEWS, Release, Trait
from cfgkit.syntax import yaml_edits


@rule(changed_in=Release.V1_1, upstream=HYDRA_NEWS, only_with="defaults")
def apply(document: Document, tree: Tree) -> Iterator[Output]:
    entry = document.defaults_entry
    if not (document.root and entry) or document.has_new_list:
        return
    if entry.value.data is None:
        yield from yaml_edits.disable_entry(document.text, document.root, entry)
    elif not isinstance(entry.value.data, list) or (document.package and tree.release.has(Trait.PACKAGES)):
        problem = "`defaults` was an ordinary key here, and today it is the defaults list"
        yield document.finding(entry.key, problem, "rename the key, or delete it if nothing reads it")
        yield from yaml_edits.disable_entry(document.text, document.root, entry)
    elif tree.layout.ignores_defaults(document):
        yield from yaml_edits.disable_entry(document.text, document.root, entry)
        if not document.folder:
            problem = "this list was ignored where another config includes the file, so it is switched off"
            remedy = "if it is a primary config too, list it under `primary:` in .cfgkit.yaml"
            yield document.finding(entry.key, problem, remedy)
    elif document.defaults and tree.layout.is_selected(document):
        problem = (
            "this defaults list was ignored where another config includes the file, and now counts there too"
        )
        yield document.finding(entry.key, problem, "move the shared values to a file without a list")
