"""Reports code that reads `override_dirname` from a saved `hydra.yaml`, which now holds a reference."""

import re
from collections.abc import Iterator

from cfgkit.legacy.rule import rule
from cfgkit.migrate.edit.scope import CodeOutput, Scope
from cfgkit.releases import HYDRA_NEWS, Release


@rule(changed_in=Release.V1_4, upstream=HYDRA_NEWS)
def apply(scope: Scope) -> Iterator[CodeOutput]:
    for source in scope.project.sources.files:
        if "override_dirname" in source.text and re.search(r"\b(hydra|multirun)\.yaml", source.text):
            # A reference in a command line, or in a config that a document quotes, is no read.
            for read in re.finditer(r"override_dirname(?![}.\w])", source.text):
                problem = "in a saved `hydra.yaml`, this is now the text `${hydra_override_dirname:}`"
                yield source.finding(read.start(), problem, "join the lines of `overrides.yaml` instead")
