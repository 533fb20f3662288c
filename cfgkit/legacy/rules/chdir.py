"""Primary configs get `hydra.job.chdir: true`, since jobs used to run in their output directory."""

from collections.abc import Iterator

from cfgkit.legacy.model.headers import is_primary_of_its_folder
from cfgkit.legacy.model.primaries import Role, changed_directory, gets_chdir, role_of
from cfgkit.legacy.model.tree import Tree
from cfgkit.legacy.rule import NEW_HYDRA_NODE, Output, rule
from cfgkit.legacy.scan.document import Document
from cfgkit.releases import Release, upgrade_note
from cfgkit.syntax import yaml_edits
from cfgkit.syntax.edits import NO_OWNER, Edit
from cfgkit.syntax.yaml_nodes import MAPPING, KeyPath, Node

_PATH: KeyPath = ("hydra", "job", "chdir")


@rule(
    changed_in=Release.V1_2,
    upstream=upgrade_note("1.1_to_1.2/changes_to_job_working_dir.md"),
    kept_by_version_base=True,
)
def apply(document: Document, tree: Tree) -> Iterator[Output]:
    if not changed_directory(document, tree):
        yield from _inherited(document, tree)
        return
    role = role_of(document, tree)
    if role is Role.LOOKALIKE:
        problem = "this looks like a primary config, but nothing starts it, so it gets no `hydra.job.chdir`"
        yield document.file_finding(problem, "if you do start it, add `hydra.job.chdir: true` to it")
    elif is_primary_of_its_folder(document, tree):
        problem = "this looks like a primary config for --config-dir, and was migrated as an option"
        yield document.file_finding(problem, "if you start it that way, add `hydra.job.chdir: true` to it")
    elif role is Role.PRIMARY and any(layer.package for layer in document.layers):
        if document.config_path in tree.layout.named_primaries:
            problem = "the job used to run in its output directory, and this package cannot set `hydra`"
            yield document.file_finding(problem, "pass hydra.job.chdir=true on the command line")
    elif role is Role.PRIMARY:
        setters = {each for each in tree.hydra_setters if "chdir" in each.text and each.entry_at(*_PATH)}
        if not setters or setters.isdisjoint(tree.layout.loaded_with(document)):
            yield from _add(document)
            yield from _overruled(document, setters, tree)


def _inherited(document: Document, tree: Tree) -> Iterator[Output]:
    """For the primary config of an app that stayed in its directory."""
    if document.config_path in tree.settings.without_chdir and not document.entry_at(*_PATH):
        for other in tree.layout.loaded_with(document):
            if other.layers and gets_chdir(other, tree) and not other.entry_at(*_PATH):
                problem = f"this includes `{other.name}`, which gets `hydra.job.chdir: true` for another app"
                yield document.file_finding(problem, "set `hydra.job.chdir: false` here, after `_self_`")


def _overruled(document: Document, setters: set[Document], tree: Tree) -> Iterator[Output]:
    """The primary config's own values win over the options that come before `_self_`."""
    if setters and document.defaults and not document.defaults[0].is_self:
        for option in tree.layout.loaded_with(document, any_option=True):
            entry = option.entry_at(*_PATH) if option in setters else None
            if entry and str(entry.value.data).lower() not in ("true", "none"):
                problem = f"the new `hydra.job.chdir: true` here may win over the value in `{option.name}`"
                yield document.file_finding(problem, "list `_self_` before that option's group")


def _add(document: Document) -> Iterator[Output]:
    text, mapping, holder, missing = document.text, document.root, None, _PATH
    while mapping and mapping.kind is MAPPING and (entry := mapping.merged().get(missing[0])):
        if missing == _PATH[-1:]:
            return
        if entry is not mapping.entry(missing[0]) or (
            entry.value.data is not None and entry.value.kind is not MAPPING
        ):
            if "chdir" not in str(entry.value.data):
                problem = "the job used to run in its output directory, and this node cannot be edited"
                yield document.finding(entry.key, problem, "add `hydra.job.chdir: true`", _PATH)
            return
        mapping, holder, missing = entry.value, entry, missing[1:]
    inline = ": {".join(missing) + ": true" + "}" * (len(missing) - 1)
    step = _indent_step(document)
    lines = [f"{step * depth}{name}:" for depth, name in enumerate(missing)]
    lines[-1] += " true"
    if mapping and mapping.flow:
        position = text.index("{", mapping.start) + 1
        yield Edit(position, position, f"{inline}, " if mapping.entries else inline, owner=NO_OWNER)
    elif mapping and mapping.data is None:
        space = " " if mapping.start == mapping.end else ""
        yield Edit(mapping.start, mapping.end, space + "{" + inline + "}")
    elif mapping and holder:
        yield yaml_edits.insert_after(text, mapping, mapping.entries[-1], *lines)
    else:
        yield _append(text, mapping, lines)


def _append(text: str, root: Node | None, lines: list[str]) -> Edit:
    position = yaml_edits.after(text, root) if root and "\n..." in text[root.end - 1 :] else len(text)
    margin = " " * yaml_edits.column(text, root.entries[0].key.start) if root else ""
    last = root.entries[-1].value if root else None
    while last and last.entries and not last.flow:
        last = last.entries[-1].value
    keeps_blank_lines = (
        last is not None and last.style in ("|", ">") and "+" in text[last.start : last.start + 3]
    )
    gap = "" if not text.strip() or text[:position].endswith("\n\n") or keeps_blank_lines else "\n"
    return Edit(
        position, position, gap + "".join(f"{margin}{line}\n" for line in lines), owner=NEW_HYDRA_NODE
    )


def _indent_step(document: Document) -> str:
    for entry in document.root.entries if document.root else ():
        if entry.value.entries and not entry.value.flow:
            inner = yaml_edits.column(document.text, entry.value.entries[0].key.start)
            return " " * (inner - yaml_edits.column(document.text, entry.key.start))
    return "  "
