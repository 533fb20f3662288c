"""What the settings under `hydra.callbacks.versions` ask for, and whether it is installed."""

import os
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from omegaconf import ListConfig

from cfgkit.errors import CfgkitError
from cfgkit.requirements.checking import VersionCheck, cautions, check_versions

KEY = "hydra.callbacks.versions"


class Libraries(NamedTuple):
    results: list[VersionCheck]
    cautions: list[str]
    only_warns: bool


def check_libraries(settings: Any, launch_folder: str) -> Libraries:
    on_failure = settings.get("on_failure", "error")
    if on_failure not in ("error", "warn"):
        raise CfgkitError(f"is {on_failure!r}", "use error or warn", key=f"{KEY}.on_failure")
    files = tuple(
        os.path.join(launch_folder, os.path.expanduser(str(e))) for e in _listed(settings.get("files"))
    )
    results, unchecked = _checked(_listed(settings.get("require")), files)
    return Libraries(results, [*cautions(results), *unchecked], on_failure == "warn")


def _listed(value: Any) -> tuple[Any, ...]:
    items = value if isinstance(value, list | tuple | ListConfig) else [] if value is None else [value]
    return tuple(each if isinstance(each, str | int | float | None) else repr(each) for each in items)


@cache  # for this process; a worker starts with none
def _checked(requirements: tuple[Any, ...], files: tuple[str, ...]) -> tuple[list[VersionCheck], list[str]]:
    try:
        results = check_versions(requirements)
    except CfgkitError as error:
        raise CfgkitError(error.problem, error.remedy, key=f"{KEY}.require") from None
    if not files:
        return results, []
    from cfgkit.requirements.files import FileCheck

    check = FileCheck()
    for file in files:
        check.add(Path(file))
    return [*results, *check.results], check.unchecked
