"""Reports a sweep in `hydra.sweeper.params` that gives other jobs on Hydra 1.4, or none."""

from collections.abc import Iterator

from cfgkit.legacy.model import sweeps
from cfgkit.legacy.model.tree import Tree
from cfgkit.legacy.rule import Output, rule
from cfgkit.legacy.scan.document import Document
from cfgkit.releases import HYDRA_NEWS, Release


@rule(changed_in=Release.V1_4, upstream=HYDRA_NEWS, only_with="hydra")
def apply(document: Document, tree: Tree) -> Iterator[Output]:
    params = document.entry_at("hydra", "sweeper", "params")
    for entry in params.value.entries if params else ():
        if isinstance(value := entry.value.data, str):
            doubt = sweeps.swept_plugin_settings(entry.name.lstrip("+"), value, tree)
            if doubt is None and not sweeps.uses_a_search_sweeper(tree):
                doubt = sweeps.changed_range(value)
            if doubt:
                yield document.finding(entry.key, *doubt, ("hydra", "sweeper", "params", entry.name))
