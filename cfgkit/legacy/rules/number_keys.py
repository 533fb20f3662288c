"""Reports a mapping that has both `1` and `'1'` as keys, which OmegaConf 2.4 refuses."""

from collections.abc import Iterator

from cfgkit.legacy.model.tree import Tree
from cfgkit.legacy.rule import Output, rule
from cfgkit.legacy.scan.document import Document
from cfgkit.releases import OMEGACONF_NEWS, Release


@rule(changed_in=Release.V1_4, upstream=OMEGACONF_NEWS)
def apply(document: Document, tree: Tree) -> Iterator[Output]:
    for path, mapping, _, _ in document.with_repeated_keys:
        numbers = {entry.name for entry in mapping.entries if entry.has_number_key}
        for entry in mapping.entries:
            if entry.name in numbers and not entry.has_number_key:
                problem = (
                    "a number and the same number in quotes are both keys here; OmegaConf 2.4 refuses that"
                )
                yield document.finding(entry.key, problem, "keep one of the two", path)
                break
