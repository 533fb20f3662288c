"""Reports a primary config in a subfolder or a package, for which `+group=…` now means something else."""

from collections.abc import Iterator

from cfgkit.legacy.model.tree import Tree
from cfgkit.legacy.rule import Output, rule
from cfgkit.legacy.scan.document import Document, without_suffix
from cfgkit.releases import HYDRA_NEWS, Release, Trait


@rule(changed_in=Release.V1_4, upstream=HYDRA_NEWS)
def apply(document: Document, tree: Tree) -> Iterator[Output]:
    if not document.primary or not (document.folder or document.package):
        return
    layout, folder = tree.layout, document.folder
    typed = [
        choice.group
        for choice in layout.typed
        if choice.appends and without_suffix(choice.line.primary or "") == document.config_path
    ]
    if not tree.release.has(Trait.NESTED_DEFAULTS):
        if typed:
            problem = f"Hydra 1.3 looks for `+{typed[0]}=…` in `{folder}/`, and no longer at the root"
            yield document.file_finding(problem, "run it on Hydra 1.4, or move this file to the root")
        return
    # Hydra took the name for a group only if the root had one too.
    twins = sorted(group for group in layout.in_folder if folder and f"{folder}/{group}" in layout.in_folder)
    listed = {default.group for default in document.defaults}
    if groups := [group for group in twins if group in typed or group not in listed]:
        problem = f"`+{groups[0]}=…` used to load from `{folder}/{groups[0]}`; Hydra 1.4 starts at the root"
        remedy = f"list `- {groups[0]}: null` in this file's defaults, and drop the `+`"
        yield document.file_finding(problem, remedy)
    elif typed and not folder:
        problem = f"`+{typed[0]}=…` used to go into this file's package; Hydra 1.4 starts at the root"
        yield document.file_finding(
            problem, f"list `- {typed[0]}: null` in this file's defaults, and drop the `+`"
        )
