"""Reports Hydra's own callbacks that 1.4 has dropped."""

from collections.abc import Iterator

from cfgkit.legacy.model.sites import TARGET
from cfgkit.legacy.model.tree import Tree
from cfgkit.legacy.rule import Output, rule
from cfgkit.legacy.scan.document import Document
from cfgkit.releases import HYDRA_NEWS, Release

_MODULE = "hydra.experimental.callbacks."
_PROBLEMS = {
    f"{_MODULE}PickleJobInfoCallback": (
        "Hydra 1.4 has no PickleJobInfoCallback",
        "remove the callback; `--experimental-rerun` now takes a job's folder, and needs no pickle",
    ),
    f"{_MODULE}LogJobReturnCallback": (
        "LogJobReturnCallback does nothing on Hydra 1.4",
        "remove the callback, and log the result in your own code; 1.4 logs a failure by itself",
    ),
}


@rule(changed_in=Release.V1_4, upstream=HYDRA_NEWS, only_with="hydra")
def apply(document: Document, tree: Tree) -> Iterator[Output]:
    for path, visit in document.mappings.items():
        if (target := str(visit.node.data.get(TARGET))) in _PROBLEMS:
            yield document.finding((*path, TARGET), *_PROBLEMS[target], path)
