"""A path with `..` in a defaults list becomes absolute, as Hydra 1.4 refuses it."""

from collections.abc import Iterator

from cfgkit.legacy.model.defaults import single_defaults
from cfgkit.legacy.model.slashes import goes_up
from cfgkit.legacy.model.tree import Tree
from cfgkit.legacy.rule import Change, Output, rule
from cfgkit.legacy.scan.document import Default, Document, without_suffix
from cfgkit.releases import Release, Trait, upgrade_note


@rule(changed_in=Release.V1_4, upstream=upgrade_note("1.3_to_1.4/breaking_changes.md"), only_with="defaults")
def apply(document: Document, tree: Tree) -> Iterator[Output]:
    for default in single_defaults(document, tree.layout):
        folder = tree.layout.folder_of(document, default)
        options = map(without_suffix, default.options if default.group else ())
        # The rule for slashes renames a single option, such as `db: ../spare/c`, whose file it finds.
        is_list = isinstance(default.value.data, list)
        left = [option for option in options if is_list or (folder, option) not in tree.slashes.stand_ins]
        if any("\\" in path for path in (default.path, *left)):
            yield document.finding(default.item, "Hydra 1.4 refuses `\\` in a config's path", "write `/`")
        elif any(map(goes_up, (default.path, *left))):
            if any(map(goes_up, tree.layout.paths_of(document, default))) or goes_up(folder):
                problem = "Hydra 1.4 refuses `..`, and this path leads out of the config folder"
                remedy = "add that folder to hydra.searchpath, and name the file from there"
                yield document.finding(default.item, problem, remedy)
            elif any(map(goes_up, left)) or (default.group and not folder):
                remedy = "name the file from the config folder's root, as in `- /group/name@package`"
                yield document.finding(default.item, "Hydra 1.4 refuses `..` in an option", remedy)
            else:
                yield from _make_absolute(document, tree, default, folder)


def _make_absolute(document: Document, tree: Tree, default: Default, folder: str) -> Iterator[Output]:
    targets = [tree.layout.find(path) for path in tree.layout.paths_of(document, default)]
    headers = {bool(target and tree.layout.header_package(target) is not None) for target in targets}
    start, written = default.path_start, default.group or default.path.rpartition("/")[0]
    if default.package is None and headers == {False} and tree.release.has(Trait.NESTED_DEFAULTS):
        # The dots were part of the package too, which gave keys with empty names.
        end = len(default.key.data)
        yield Change(default.key, end, end, f"@{written.replace('/', '.')}")
    elif default.package is None and False in headers:
        problem = "Hydra 1.4 refuses `..`, which also put this config's values under keys with empty names"
        remedy = "start the path with `/`, add the `@package` that you mean, and adapt the code that reads it"
        yield document.finding(default.item, problem, remedy)
        return
    # Before 1.1 a list counted from the root, and `defaults-absolute` adds the `/`.
    has_slash = not tree.release.has(Trait.NESTED_DEFAULTS) and document.folder and default.is_relative
    new = folder if has_slash else f"/{folder}"
    yield Change(default.key, start, start + len(written), new if folder else "")
