"""`load`: any supported file as a DictConfig."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from omegaconf import DictConfig, OmegaConf

from cfgkit.errors import CfgkitError
from cfgkit.formats import saved_runs
from cfgkit.formats.arguments import hydra_settings, path_of
from cfgkit.formats.checkpoints.files import is_checkpoint, refuse_files_without_a_config
from cfgkit.formats.checkpoints.reading import read_config
from cfgkit.formats.detection import detect
from cfgkit.formats.hydra_files import HydraConfigFile, read_hydra_file
from cfgkit.formats.nemo_archives import read_archive
from cfgkit.formats.readers import reader_of
from cfgkit.formats.reading.chains import FileChain
from cfgkit.formats.reading.trees import Branch, to_config
from cfgkit.formats.saved_values import fill_in
from cfgkit.formats.sections import mapping_at
from cfgkit.legacy import dialects
from cfgkit.legacy.single.upgrade import warn_of
from cfgkit.plumbing.launch_directory import launch_directory


def load(
    path: str | os.PathLike[str],
    dialect: str | None = None,
    *,
    allow_code: bool = False,
    key: str | None = None,
    keep: Iterable[str] = (),
    objects: Iterable[str] = (),
) -> DictConfig:
    """The config in a checkpoint, a saved run, or a Hydra, PaddleSeg, template JSON or RETURNN file.

    `key` is the dotted key of the config in the file, as it was saved. `keep` and `objects` mean what they do
    in `.cfgkit.yaml`. `allow_code` lets a RETURNN config that is Python run; a checkpoint's code never runs.
    """
    file = path_of(path)
    content = read_file(file, dialect, allow_code=allow_code is True, key=key, keep=keep, objects=objects)
    if isinstance(content, Branch):
        return to_config(content)
    saved = saved_runs.config_file(file)
    warn_of([*content.findings, *(fill_in(content.config, saved) if saved else ())])
    return content.config


def read_file(
    file: Path,
    dialect: str | None,
    *,
    allow_code: bool = False,
    key: str | None = None,
    keep: Iterable[str] = (),
    objects: Iterable[str] = (),
) -> Branch | HydraConfigFile:
    if dialect is not None:
        dialects.check(dialect, dialects.ALL)
    if not isinstance(key, str | None):
        raise CfgkitError(f"key={key!r} is no text", 'write a dotted key, such as key="hyper_parameters.cfg"')
    refuse_files_without_a_config(file)
    if file.suffix == ".nemo":
        return read_archive(file, hydra_settings(dialect, keep, objects), key)
    if is_checkpoint(file):
        return HydraConfigFile(None, *read_config(file, hydra_settings(dialect, keep, objects), key))
    if saved := saved_runs.config_file(file):
        file, dialect = saved, dialect or saved_runs.dialect_of(saved)
    else:
        dialect = dialect or detect(file)
    if dialect is None or dialect in dialects.HYDRA:
        return read_hydra_file(file, hydra_settings(dialect, keep, objects), key)
    if keep or objects:
        raise CfgkitError(
            f"is in the format {dialect}", "leave out keep and objects, which are for Hydra", file=file
        )
    tree = reader_of(dialect).read(file, FileChain(allow_code=allow_code))
    if key:
        return HydraConfigFile(None, mapping_at(to_config(tree), lambda path: path, key, file), [])
    return tree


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
