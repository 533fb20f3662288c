"""Reports `hydra.mode` outside a primary config, where Hydra 1.4 refuses it."""

from collections.abc import Iterator

from cfgkit.legacy.model.tree import Tree
from cfgkit.legacy.rule import Output, rule
from cfgkit.legacy.scan.command_line_choices import is_multirun
from cfgkit.legacy.scan.document import Document
from cfgkit.releases import HYDRA_NEWS, Release


@rule(changed_in=Release.V1_4, upstream=HYDRA_NEWS, only_with="hydra")
def apply(document: Document, tree: Tree) -> Iterator[Output]:
    entry = document.entry_at("hydra", "mode")
    if entry is None or entry.value.data in (None, "RUN"):
        return
    if document.primary and not tree.layout.is_selected(document):
        return
    lines = [
        choice.line
        for choice in tree.layout.typed
        if any(f"{choice.group}/{option}" == document.config_path for option in choice.options)
    ]
    if lines and all(is_multirun(line.arguments) for line in lines):
        return  # 1.4 accepts a mode that agrees with the command line
    problem = (
        "Hydra 1.4 reads `hydra.mode` only from the primary config itself, and stops if it changes later"
    )
    yield document.finding(entry.key, problem, "pass --multirun when you use this file", ("hydra", "mode"))
