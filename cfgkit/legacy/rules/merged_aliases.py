"""Reports a mapping that used to replace an earlier file's `${…}`, and today is merged into its value."""

from collections.abc import Iterator

from cfgkit.legacy.model.sites import alone
from cfgkit.legacy.model.tree import Tree
from cfgkit.legacy.rule import Output, rule
from cfgkit.legacy.scan.document import Document
from cfgkit.releases import OMEGACONF_NEWS, Release


@rule(changed_in=Release.V1_0, upstream=OMEGACONF_NEWS)
def apply(document: Document, tree: Tree) -> Iterator[Output]:
    layer, sites = document.layers[0], tree.model.sites
    for path, site in sites.by_layer.get(layer, {}).items():
        if path not in sites.aliases or not site.is_merged:
            continue
        for slot, targets in sites.aliases[path].items():
            if not (slot.meets(layer.slot) and slot.order < layer.slot.order):
                continue
            values = (value for target in targets for value in sites.values(target, alone(layer)))
            if any(_adds_keys(value, site.data) for value in values):
                problem = (
                    f"this replaced an earlier file's `${{{'.'.join(min(targets))}}}`, and today adds to it"
                )
                yield document.finding(path, problem, "take the reference out of the earlier file")


def _adds_keys(earlier: object, later: object) -> bool:
    if not (isinstance(earlier, dict) and isinstance(later, dict)):
        return False
    return any(key not in later or _adds_keys(value, later[key]) for key, value in earlier.items())
