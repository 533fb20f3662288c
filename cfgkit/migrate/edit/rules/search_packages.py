"""A folder that `pkg://` names gets an `__init__.py`, as Hydra 1.4 finds no namespace package."""

from collections.abc import Iterator

from cfgkit.legacy.rule import rule
from cfgkit.legacy.scan.search_paths import search_path_entries
from cfgkit.migrate.changes import FileChange
from cfgkit.migrate.edit.scope import CodeOutput, Scope
from cfgkit.releases import HYDRA_NEWS, Release


@rule(changed_in=Release.V1_4, upstream=HYDRA_NEWS)
def apply(scope: Scope) -> Iterator[CodeOutput]:
    for configs in scope.configs:
        for entry in (each for each in search_path_entries(configs.scan) if each.startswith("pkg://")):
            folder = scope.project.folders.on_search_path(configs.root, entry)
            if folder and not (marker := folder / "__init__.py").exists():
                yield FileChange(marker, marker, None, b"", ())
