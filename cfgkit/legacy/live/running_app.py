"""What only the running app can show `legacy://`: the schemas that it has stored, and what its code reads."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

from hydra.core.config_store import ConfigStore
from hydra.core.object_type import ObjectType

from cfgkit._compat.differences import HYDRA_1_4
from cfgkit.errors import Finding
from cfgkit.legacy.model.tree import Tree
from cfgkit.legacy.scan.document import Document
from cfgkit.releases import Trait

_LIBRARIES = (os.path.dirname(os.__file__) + os.sep, str(Path(__file__).parents[1]) + os.sep)


def unmatched_schema(document: Document, tree: Tree) -> Iterator[Finding]:
    """Hydra 1.3 still merges a file into the schema of the same name."""
    matched_schemas = tree.release.has(Trait.CONFIG_STORE) and not tree.release.has(Trait.NO_SCHEMA_MATCHING)
    if not HYDRA_1_4 or not matched_schemas or document.name.startswith("hydra/"):
        return
    if ConfigStore.instance().get_type(f"{document.config_path}.yaml") == ObjectType.CONFIG:
        problem = "Hydra 1.4 no longer applies the stored schema of the same name to this file"
        remedy = "store the schema under another name, and list that before `_self_` in this file's defaults"
        yield document.file_finding(problem, remedy)._replace(rule="schema-defaults")


def readers_of_choices(tree: Tree) -> Iterator[Finding]:
    """Each of the app's own loaded modules that reads the chosen options, when one has a new name."""
    problem = tree.slashes.change_of_choice(None)
    if problem is None:
        return
    files = {getattr(module, "__dict__", {}).get("__file__") for module in list(sys.modules.values())}
    for file in sorted(each for each in files if isinstance(each, str) and _is_the_apps(each)):
        before, found, _ = Path(file).read_bytes().partition(b"runtime.choices")
        if found:
            remedy = "make this code accept the new spelling, if it reads that group"
            yield Finding(file, before.count(b"\n") + 1, "", "slash-choices", problem, remedy)


def _is_the_apps(file: str) -> bool:
    is_a_library = file.startswith(_LIBRARIES) or "site-packages" in file or "dist-packages" in file
    return file.endswith(".py") and not is_a_library and os.access(file, os.R_OK)
