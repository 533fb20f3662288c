"""Reports a setting under `hydra.job` that Hydra 1.4 saves or uses differently."""

import re
from collections.abc import Iterator

from cfgkit.legacy.model.tree import Tree
from cfgkit.legacy.rule import Output, rule
from cfgkit.legacy.scan.document import Document
from cfgkit.releases import HYDRA_NEWS, Release


@rule(changed_in=Release.V1_4, upstream=HYDRA_NEWS, only_with="hydra")
def apply(document: Document, tree: Tree) -> Iterator[Output]:
    variables = document.entry_at("hydra", "job", "env_set")
    for entry in variables.value.entries if variables else ():
        if re.search(r"\$\{(oc\.)?env:", str(entry.value.data)):
            problem = "Hydra 1.4 saves this variable's value in `.hydra/hydra.yaml`, and not the reference"
            path = ("hydra", "job", "env_set", entry.name)
            yield document.finding(entry.key, problem, "if it is a secret, set it in the code", path)
    entry_of_name = document.entry_at("hydra", "job", "override_dirname")
    if entry_of_name and any("override_dirname}" in each.text for each in tree.all_documents):
        problem = "Hydra used to replace this with the overrides, and 1.4 keeps it"
        yield document.finding(entry_of_name.key, problem, "delete the line")
