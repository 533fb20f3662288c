"""NeMo's `model_utils` under its own names, with neither NeMo nor torch. See `docs/nemo.md`."""

import copy
import dataclasses
import logging
import re
from collections import Counter
from collections.abc import Callable, Iterable
from enum import Enum
from pathlib import PurePath
from typing import Any

from hydra.utils import get_object
from omegaconf import DictConfig, OmegaConf
from packaging.version import InvalidVersion, Version

from cfgkit._compat.omegaconf_internals import create
from cfgkit.datasets.expand import as_section, expand_datasets
from cfgkit.datasets.expanded import is_expanded
from cfgkit.datasets.items import Datasets
from cfgkit.datasets.listing import find_listing
from cfgkit.datasets.monitored import monitor_choice, turns_off
from cfgkit.datasets.names import name_of
from cfgkit.datasets.path_values import URI, is_path
from cfgkit.datasets.values import keys_of, peek
from cfgkit.errors import CfgkitError, printable
from cfgkit.legacy.single.nemo_rules import convert_nemo
from cfgkit.plumbing.launch_directory import launch_directory
from cfgkit.requirements.checking import check_versions, satisfies
from cfgkit.step_logs import wrap_training_step
from cfgkit.syntax.resolving import is_list, own_errors, resolved

__all__ = [
    "ArtifactItem",
    "ArtifactPathType",
    "check_lib_version",
    "convert_model_config_to_dict_config",
    "import_class_by_path",
    "maybe_update_config_version",
    "parse_dataset_as_name",
    "resolve_dataset_name_from_cfg",
    "resolve_subclass_pretrained_model_info",
    "resolve_test_dataloaders",
    "resolve_validation_dataloaders",
    "unique_names_check",
    "wrap_training_step",
]

log = logging.getLogger("cfgkit")
# A file of these kinds has the same name on a machine that lacks it.
_DATA_SUFFIXES = (".json", ".jsonl", ".csv", ".tsv", ".txt", ".tar", ".yaml")


class ArtifactPathType(Enum):
    LOCAL_PATH = 0
    TAR_PATH = 1


@dataclasses.dataclass
class ArtifactItem:
    path: str = ""
    path_type: ArtifactPathType = ArtifactPathType.LOCAL_PATH
    hashed_path: str | None = None


def maybe_update_config_version(cfg: Any) -> Any:
    """A converted copy in struct mode. What is no config comes back as it is."""
    if isinstance(cfg, dict):
        with own_errors():
            cfg = DictConfig(cfg, flags={"allow_objects": True})
    if not isinstance(cfg, DictConfig) and not dataclasses.is_dataclass(cfg):
        return cfg
    converted = convert_nemo(cfg)  # type: ignore[arg-type]
    OmegaConf.set_struct(converted, True)
    return converted


def convert_model_config_to_dict_config(cfg: Any) -> DictConfig:
    """A dataclass or DictConfig, as a resolved, untyped DictConfig."""
    if dataclasses.is_dataclass(cfg):
        with own_errors():
            cfg = OmegaConf.structured(cfg)
    if not isinstance(cfg, DictConfig):
        raise _NoConfigError(f"a {type(cfg).__name__} is no model config", "pass a dataclass or a DictConfig")
    return create(resolved(cfg), {"allow_objects": True})


class _NoConfigError(CfgkitError, ValueError):
    """NeMo raises ValueError there, and its callers may catch that."""


def resolve_dataset_name_from_cfg(cfg: Any) -> str | None:
    """The key to loop over: the one that `ds_item` names, or else the one with the paths."""
    section, launch = as_section(cfg), launch_directory()
    if listing := find_listing(section, launch):
        return ".".join(listing.columns[0].path)
    return next(
        (key for key in keys_of(section) if key != "name" and is_path(peek(section, key), launch)), None
    )


def parse_dataset_as_name(name: Any) -> str:
    """The prefix of a dataset's metrics."""
    return _nemo_prefix(name) or f"{name_of(str(name))}_"


def _nemo_prefix(source: Any) -> str | None:
    """The prefix that NeMo gives, which users' `monitor=` names. None where it gives no usable one."""
    if is_list(source):
        return None
    text = str(source)
    if is_path(text, launch_directory()) or text.endswith(_DATA_SUFFIXES):
        text = PurePath(re.sub(r"\?.*", "", text) if URI.match(text) else text).stem
    text = text.replace("-", "_").replace("manifest", "").replace("dataset", "")
    return text.removesuffix("_") + "_" if text.strip("_") else None


def _prefixes(section: DictConfig, key: str | None, datasets: Datasets) -> list[str]:
    """NeMo's prefixes, and our own names for the datasets that would have none or share one."""
    own = [f"{name}_" for name in datasets.names]
    if key is None:
        return own
    looped, named = _value_of(section, key), peek(section, "name")
    entries = [peek(looped, index) for index in keys_of(looped)] if is_list(looped) else [looped]
    if isinstance(looped, DictConfig) or len(entries) != len(own):
        return own
    names = list(named) if is_list(named) and named else [named] if named and not is_list(looped) else entries
    prefixes = [
        # NeMo uses the name of an entry that is a mapping as it is.
        peek(entry, "name") if isinstance(entry, DictConfig) else _nemo_prefix(name)
        for entry, name in zip(entries, names, strict=True)
    ]
    chosen = [
        str(one) if one and prefixes.count(one) == 1 else other
        for one, other in zip(prefixes, own, strict=True)
    ]
    return chosen if len(set(chosen)) == len(chosen) else own


def _value_of(section: DictConfig, key: str) -> Any:
    return peek(section, key) if key in section else OmegaConf.select(section, key)


def unique_names_check(name_list: Iterable[str] | None) -> None:
    for name, count in Counter(name_list or ()).items():
        if count > 1:
            log.warning("%s", printable(f"{count} datasets are named {name!r}, so their metrics will mix"))


def resolve_validation_dataloaders(model: Any) -> None:
    _resolve_dataloaders(model, "validation", "_val_dl_idx")


def resolve_test_dataloaders(model: Any) -> None:
    _resolve_dataloaders(model, "test", "_test_dl_idx")


def _resolve_dataloaders(model: Any, stage: str, index_attribute: str) -> None:
    for needed in ("_cfg", f"setup_{stage}_data"):
        if not hasattr(model, needed):
            raise CfgkitError(f"{type(model).__name__} has no `{needed}`", "define it, as NeMo's models do")
    with own_errors():
        if (given := model._cfg.get(f"{stage}_ds")) is None:
            return
    section = as_section(given)
    datasets, choice = expand_datasets(given), monitor_choice(section)[1]
    key = None if turns_off(choice) or is_expanded(section) else resolve_dataset_name_from_cfg(section)
    setattr(model, index_attribute, int(choice) if turns_off(choice) else datasets.monitored)
    loaders = []
    for dataset in datasets:
        getattr(model, f"setup_{stage}_data")(dataset.config)
        loaders.append(getattr(model, f"_{stage}_dl", None))
    if key is not None or is_expanded(section):
        setattr(model, f"_{stage}_names", _prefixes(section, key, datasets))
        if key is None or len(datasets) > 1 or is_list(_value_of(section, key)):
            setattr(model, f"_{stage}_dl", loaders)


def check_lib_version(
    lib_name: str, checked_version: str, operator: Callable[[Any, Any], Any]
) -> tuple[bool | None, str]:
    """Whether `operator(installed, checked_version)` holds, or None if the library is not installed."""
    if not callable(operator):
        raise CfgkitError(f"{operator!r} is no operator", "pass a function, such as operator.ge")
    try:
        wanted = Version(str(checked_version))
    except InvalidVersion:
        raise CfgkitError(f"{checked_version!r} is no version", "write it as in '2.1.0'") from None
    [result] = check_versions(lib_name)
    if result.status == "not installed":
        return None, result.message
    # Not as a requirement, under which 2.0rc1 is neither below 2.0 nor at least that.
    try:
        is_equal = satisfies(f"{lib_name}=={wanted}")  # also a build of it, such as 2.0+cpu
        holds = bool(operator(wanted if is_equal else Version(result.found or ""), wanted))
    except InvalidVersion:
        return False, f"{lib_name}: {result.found} cannot be compared with {checked_version}"
    return (
        holds,
        f"{result.message}, which {'passes' if holds else 'fails'} the check against {checked_version}",
    )


class _NoClassError(CfgkitError, ImportError):
    pass


def import_class_by_path(path: str) -> Any:
    try:
        return get_object(str(path))
    except (ImportError, ValueError) as error:
        reason = error.__cause__ or error
        raise _NoClassError(
            f"cannot import {path!r} ({reason})", "give a path such as pkg.module.Class"
        ) from error


def resolve_subclass_pretrained_model_info(base_class: type) -> list[Any]:
    """The sorted, distinct results of `list_available_models()` over all subclasses."""
    found: list[Any] = []
    pending: list[Any] = base_class.__subclasses__()
    for subclass in pending:
        pending += [each for each in subclass.__subclasses__() if each not in pending]
        for info in getattr(subclass, "list_available_models", list)() or ():
            filled = info if getattr(info, "class_", None) else _with_class(info, subclass)
            # A subclass that inherits the method lists its parent's models again.
            if not any(filled == _with_class(other, filled.class_) for other in found):
                found.append(filled)
    return sorted(found)


def _with_class(info: Any, owner: type) -> Any:
    filled = copy.copy(info)
    object.__setattr__(filled, "class_", owner)
    return filled
