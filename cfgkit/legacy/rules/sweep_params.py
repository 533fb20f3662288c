"""A sweep in `hydra.sweeper.params` that gives other jobs on Hydra 1.4 is mended or reported."""

from collections.abc import Iterator

from cfgkit.legacy.model import sweeps
from cfgkit.legacy.model.tree import Tree
from cfgkit.legacy.rule import Change, Output, rule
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
            if "optuna" in sweeps.sweepers(tree) and (new := sweeps.for_optuna(value)):
                if _is_optunas(document, tree):
                    yield Change(entry.value, 0, len(value), new)
                else:
                    problem = "Optuna's sweeper drew the end of this range too, and no longer does"
                    doubt = sweeps.Doubt(problem, f"if it is Optuna's, write `{new}`")
            if doubt:
                yield document.finding(entry.key, *doubt, ("hydra", "sweeper", "params", entry.name))


def _is_optunas(document: Document, tree: Tree) -> bool:
    """Whether the file, or one that it loads, chooses that sweeper."""
    defaults = (default for each in tree.layout.loaded_with(document) for default in each.defaults)
    return any(each.written_folder == "hydra/sweeper" and each.options == ["optuna"] for each in defaults)
