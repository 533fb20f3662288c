"""Primary configs get `hydra.job.chdir: true`, since jobs used to run in their output directory."""

from collections.abc import Iterator

from cfgkit.legacy.model.tree import Tree
from cfgkit.legacy.rule import Output
from cfgkit.legacy.scan.document import Document
from cfgkit.releases import Release, upgrade_note
from cfgkit.syntax import yaml_edits
from cfgkit.syntax.edits import Edit
from cfgkit.syntax.yaml_nodes import MAPPING, KeyPath, Node

CHANGED_IN = Release.V1_2
KEPT_BY_VERSION_BASE = True
UPSTREAM = upgrade_note("1.1_to_1.2/changes_to_job_working_dir.md")
_PATH: KeyPath = ("hydra", "job", "chdir")


def apply(document: Document, tree: Tree) -> Iterator[Output]:
    if not document.primary:
        return
    if any(layer.package for layer in document.layers):
        if document.config_path in tree.layout.named_primaries:
            problem = "the job used to run in its output directory, and this package cannot set `hydra`"
            yield document.finding((), problem, "pass hydra.job.chdir=true")._replace(line=1)
        return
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
    lines = [f"{step * depth}{name}:" + " true" * (name == "chdir") for depth, name in enumerate(missing)]
    if mapping and mapping.flow:
        position = text.index("{", mapping.start) + 1
        yield Edit(position, position, inline + ", " * bool(mapping.entries), owner=-1)
    elif mapping and mapping.data is None:
        yield Edit(mapping.start, mapping.end, " " * (mapping.start == mapping.end) + "{" + inline + "}")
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
    gap = "\n" * bool(text.strip() and not text[:position].endswith("\n\n") and not keeps_blank_lines)
    return Edit(position, position, gap + "".join(f"{margin}{line}\n" for line in lines), owner=-3)


def _indent_step(document: Document) -> str:
    for entry in document.root.entries if document.root else ():
        if entry.value.entries and not entry.value.flow:
            inner = yaml_edits.column(document.text, entry.value.entries[0].key.start)
            return " " * (inner - yaml_edits.column(document.text, entry.key.start))
    return "  "
