"""The config that Hydra saved in a run's directory, and the release that saved it."""

import os
from pathlib import Path

from cfgkit.errors import CfgkitError
from cfgkit.releases import release_of_version
from cfgkit.syntax import yaml_nodes
from cfgkit.syntax.files import read_text

_FOLDER, _CONFIG, _HYDRAS_OWN = ".hydra", "config.yaml", "hydra.yaml"


def config_file(path: Path) -> Path | None:
    """The saved config, if `path` is a run's directory, its `.hydra` folder or that config itself."""
    if not os.path.isdir(path):
        return path if path.name == _CONFIG and _is_saved_by_hydra(path.parent) else None
    for folder in (path / _FOLDER, path):
        if _is_saved_by_hydra(folder) and os.path.isfile(folder / _CONFIG):
            return folder / _CONFIG
    remedy = "give a file, or the directory of one run (in a sweep: of one job)"
    raise CfgkitError(f"is a directory without {_FOLDER}/{_CONFIG}", remedy, file=path)


def _is_saved_by_hydra(folder: Path) -> bool:
    """`hydra.output_subdir` can give the folder another name."""
    has_the_others = all(os.path.isfile(folder / name) for name in (_HYDRAS_OWN, "overrides.yaml"))
    return has_the_others or Path(os.path.abspath(folder)).name == _FOLDER


def dialect_of(config: Path) -> str | None:
    """From `hydra.runtime.version` in the file beside the config. None if that is gone."""
    file = config.with_name(_HYDRAS_OWN)
    root = yaml_nodes.parse(read_text(file), str(file)) if os.path.isfile(file) else None
    value = root.data if root else None
    for key in ("hydra", "runtime", "version"):
        value = value.get(key) if isinstance(value, dict) else None
    release = release_of_version(str(value))
    return None if release is None else release.dialect
