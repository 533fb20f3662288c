"""Hydra's own YAML files, read once. Hydra parses them for each job, a tenth of a small sweep's cost."""

import pickle
from functools import cache
from pathlib import Path

import hydra.conf
from hydra.plugins.config_source import ConfigResult
from omegaconf import OmegaConf

from cfgkit.legacy.scan.document import package_header

_FOLDER = Path(hydra.conf.__file__).parent


@cache
def has_builtin(config_path: str) -> bool:
    return config_path.startswith("hydra/") and (_FOLDER / f"{config_path}.yaml").is_file()


def load_builtin(config_path: str) -> ConfigResult:
    frozen, package = _read(config_path)
    return ConfigResult("hydra", "pkg://hydra.conf", pickle.loads(frozen), {"package": package})


@cache
def _read(config_path: str) -> tuple[bytes, str | None]:
    text = (_FOLDER / f"{config_path}.yaml").read_text(encoding="utf-8")
    header = package_header(text)
    return pickle.dumps(OmegaConf.create(text)), header[1] if header else None
