"""The program's own source: the modules that a job has loaded from its project."""

import os
import sys
import time
from pathlib import Path

from cfgkit.runs.record.identity import repository_of
from cfgkit.runs.record.provenance import content_id

_INSTALLED = ("site-packages", "dist-packages")
_CHANGED_MEANWHILE = "changed while it ran"
# A process runs the code that it has loaded, whatever becomes of the files.
_ids: dict[str, str | None] = {}
_last_look = time.time()


def project_of(source: str, cwd: str) -> str:
    """`source` is the file of the task function."""
    parts = Path(source).parts
    if installed := [index for index, part in enumerate(parts[:-2]) if part in _INSTALLED]:
        return str(Path(*parts[: installed[-1] + 2]))
    folder, cwd = os.path.dirname(source), os.path.realpath(cwd)
    return repository_of(folder) or (cwd if Path(folder).is_relative_to(cwd) else folder)


def loaded_code(project: str, source: str) -> dict[str, str | None]:
    """The content id of each file, by its path in the project."""
    global _last_look
    top, since = os.path.join(project, ""), _last_look
    _last_look = time.time()
    libraries = tuple(each for each in {sys.prefix, sys.base_prefix} if not top.startswith(each))
    # Not `getattr`, which makes a lazy module load.
    files = [
        object.__getattribute__(each, "__dict__").get("__file__")
        for each in list(sys.modules.values())
        if isinstance(each, type(sys))
    ]
    found = {}
    for file in [source, *(each for each in files if isinstance(each, str))]:
        if file.startswith(libraries) or not os.path.isabs(file):
            continue
        real = file if file.startswith(top) else os.path.realpath(file)
        name = real.removeprefix(top)
        if real.startswith(top) and not any(part in name for part in _INSTALLED):
            if real not in _ids:
                is_newer = os.path.exists(real) and since < os.path.getmtime(real) <= _last_look
                _ids[real] = (
                    f"{_CHANGED_MEANWHILE}, {_last_look}" if is_newer else content_id(Path(real).resolve())
                )
            found[name] = _ids[real]
    return dict(sorted(found.items()))


def code_on_disk(project: str, names: list[str]) -> dict[str, str | None]:
    return {name: content_id(Path(project, name).resolve()) for name in names}
