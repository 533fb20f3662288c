"""`.yml` files become `.yaml`, the only suffix that Hydra 1.4 reads."""

import os
from collections.abc import Iterator

from cfgkit.legacy.model.primaries import Role, role_of
from cfgkit.legacy.model.tree import Tree
from cfgkit.legacy.rule import Output, Rename, rule
from cfgkit.legacy.scan.document import Document
from cfgkit.releases import HYDRA_NEWS, Release


@rule(changed_in=Release.V1_2, upstream=HYDRA_NEWS, kept_by_version_base=True)
def apply(document: Document, tree: Tree) -> Iterator[Output]:
    if not document.name.endswith(".yml"):
        return
    role, name = role_of(document, tree), f"{document.config_path}.yaml"
    if role is Role.PRIMARY or tree.layout.is_selected(document) or _is_option(document):
        if os.path.lexists(tree.root / name):
            problem = f"Hydra 1.4 reads only `.yaml`, and `{name}` is taken"
            yield document.file_finding(problem, "give this file another name")
        else:
            yield Rename(name)
    elif role is Role.LOOKALIKE or document.folder:
        problem = "Hydra 1.4 reads only `.yaml`; this file keeps its name, as the app may open it by itself"
        yield document.file_finding(problem, "if Hydra loads it, rename it to `.yaml`")


def _is_option(document: Document) -> bool:
    return bool(document.header or document.defaults)
