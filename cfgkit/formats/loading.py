"""`load`: any supported file as a DictConfig."""

import os
import warnings
from pathlib import Path
from typing import Any, NamedTuple

from omegaconf import DictConfig, OmegaConf

from cfgkit.datasets.paths import launch_directory
from cfgkit.errors import CfgkitError, CfgkitWarning, Finding
from cfgkit.formats.detection import detect
from cfgkit.formats.hydra_files import read_archive, read_hydra_file
from cfgkit.formats.readers import reader_of
from cfgkit.formats.reading.chains import FileChain
from cfgkit.formats.reading.trees import Branch, to_config
from cfgkit.legacy import dialects


class HydraConfigFile(NamedTuple):
    text: str | None  # where the conversion has kept the comments
    config: DictConfig
    findings: list[Finding]


def read_file(file: Path, dialect: str | None, *, allow_code: bool = False) -> Branch | HydraConfigFile:
    if dialect not in (None, *dialects.ALL):
        raise CfgkitError(f"unknown dialect {dialect!r}", "use one of " + ", ".join(dialects.ALL))
    if file.suffix == ".nemo":
        return HydraConfigFile(None, read_archive(file), [])
    dialect = dialect or detect(file)
    if dialect is None or dialect in dialects.HYDRA:
        return HydraConfigFile(*read_hydra_file(file, dialect))
    return reader_of(dialect).read(file, FileChain(allow_code=allow_code))


def load(path: str | os.PathLike[str], dialect: str | None = None, *, allow_code: bool = False) -> DictConfig:
    """A PaddleSeg, template JSON, RETURNN or old Hydra file, or the config in a `.nemo` archive.

    `allow_code` lets a RETURNN config that is Python run.
    """
    if not isinstance(path, str | os.PathLike):
        raise CfgkitError(f"{path!r} is no path", "give the config file's path")
    content = read_file(Path(os.path.expanduser(path)), dialect, allow_code=allow_code is True)
    if isinstance(content, Branch):
        return to_config(content)
    for finding in content.findings:
        warnings.warn(str(finding), CfgkitWarning, stacklevel=2)
    return content.config


def load_into(root: Any, path: str, dialect: str | None) -> DictConfig:
    """What `${cfgkit.load:PATH}` gives. The file is a root of its own, and is read once for each config."""
    file = os.path.join(launch_directory(), os.path.expanduser(str(path)))
    cache = OmegaConf.get_cache(root)["cfgkit.load"]
    loaders = (*cache.get("loaded by", ()), os.path.realpath(file))
    if loaders[-1] in loaders[:-1]:
        raise CfgkitError(f"the files load each other: {' -> '.join(loaders)}", "remove one of the links")
    if (file, dialect) not in cache:
        cache[file, dialect] = load(file, dialect)
        OmegaConf.get_cache(cache[file, dialect])["cfgkit.load"]["loaded by"] = loaders
    loaded: DictConfig = cache[file, dialect]
    return loaded
