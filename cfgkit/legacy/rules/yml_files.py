"""`.yml` files become `.yaml`, the only suffix that Hydra 1.4 reads."""

import os
from collections.abc import Iterator

from cfgkit.legacy.model.tree import Tree
from cfgkit.legacy.rule import Output, Rename
from cfgkit.legacy.scan.document import Document
from cfgkit.releases import HYDRA_NEWS, Release

CHANGED_IN = Release.V1_2
KEPT_BY_VERSION_BASE = True
UPSTREAM = HYDRA_NEWS


def apply(document: Document, tree: Tree) -> Iterator[Output]:
    if document.name.endswith(".yml"):
        name = f"{document.config_path}.yaml"
        if os.path.lexists(tree.root / name):
            problem = f"Hydra 1.4 reads only `.yaml`, and `{name}` is taken"
            yield document.finding((), problem, "give this file another name")._replace(line=1)
        else:
            yield Rename(name)
