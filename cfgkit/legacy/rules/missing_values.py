"""Reports a `???` that used to erase an earlier file's value, and today leaves it in place."""

from collections.abc import Iterator

from cfgkit.legacy.model.tree import Tree
from cfgkit.legacy.rule import Output, rule
from cfgkit.legacy.scan.document import Document
from cfgkit.releases import OMEGACONF_NEWS, Release
from cfgkit.syntax.interpolations import MISSING


@rule(changed_in=Release.V1_1, upstream=OMEGACONF_NEWS, only_with="???")
def apply(document: Document, tree: Tree) -> Iterator[Output]:
    layer, sites = document.layers[0], tree.model.sites
    for section in ("run", "sweep"):
        if (entry := document.entry_at("hydra", section, "dir")) and entry.value.data == MISSING:
            problem = "this `???` meant a folder named `None`, and now means Hydra's default directory"
            yield document.finding(entry.key, problem, "pass the directory, or write one here")
    if layer.slot.primary or layer not in sites.by_layer:
        return
    for path, site in sites.by_layer[layer].items():
        for key in (key for key, value in site.data.items() if value == MISSING and site.is_merged):
            earlier = (
                s
                for s in sites.holders((*path, key), {layer.slot: layer})
                if s.layer.slot.order < layer.slot.order
            )
            if any(other.data[key] != MISSING for other in earlier):
                problem = (
                    "this `???` made the value of an earlier file mandatory again, and today that value stays"
                )
                yield document.finding((*path, key), problem, "take the value out of the earlier file")
