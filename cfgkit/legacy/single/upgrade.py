"""Convert an old config that is already in memory."""

import warnings
from dataclasses import is_dataclass
from functools import partial
from typing import Any, NamedTuple

from omegaconf import Container, DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from cfgkit._compat import omegaconf_internals as internals
from cfgkit.errors import CfgkitError, CfgkitWarning, Finding
from cfgkit.legacy import dialects
from cfgkit.legacy.settings import Settings
from cfgkit.legacy.single.plain_data import Decide, convert_data, hydras_objects
from cfgkit.legacy.single.single_file import Place
from cfgkit.plumbing import limits
from cfgkit.plumbing.wording import first_line
from cfgkit.syntax.yaml_nodes import KeyPath


class ConvertedConfig(NamedTuple):
    config: DictConfig
    findings: list[Finding]
    place: Place


def upgrade(cfg: Any, dialect: str | None = None) -> DictConfig:
    """A copy of a DictConfig, dict or dataclass, written for today's Hydra.

    `cls`/`params` objects become `_target_` nodes, and `${env:…}` becomes `${oc.env:…}`. Without a dialect,
    a `_target_` node is taken as modern. What is left unconverted gives a `CfgkitWarning`.
    """
    if dialect is not None:
        dialects.check(dialect, dialects.HYDRA)
    settings = Settings(dialect or "")
    converted = convert_config(cfg, partial(hydras_objects, settings=settings), settings.dialect)
    warn_of(converted.findings)
    return converted.config


def warn_of(findings: list[Finding]) -> None:
    """The warnings point at the line that called this function's caller."""
    for finding in findings:
        warnings.warn(str(finding), CfgkitWarning, stacklevel=3)


def convert_config(cfg: Any, decide: Decide, dialect: str | None) -> ConvertedConfig:
    """`convert_data` for a config, whose flags and place in its root are kept."""
    config = _as_config(cfg)
    base = internals.key_path(config)
    old_data: Any = OmegaConf.to_container(config, resolve=False)
    data, findings, place = convert_data(old_data, decide, dialect, base)
    flags = internals.flags_of(config, inherited=True)
    new = internals.create(data, {"allow_objects": True} if flags.get("allow_objects") else None)
    _copy_flags(config, base, new, lambda path: place(path)[len(base) :])
    internals.set_flags(new, flags)
    internals.stand_in_for(new, config)
    return ConvertedConfig(new, findings, place)


def _as_config(cfg: Any) -> DictConfig:
    if not isinstance(cfg, DictConfig | dict) and not is_dataclass(cfg):
        raise CfgkitError(f"a {type(cfg).__name__} is no config", "pass a DictConfig, a dict or a dataclass")
    try:
        config: DictConfig = cfg if isinstance(cfg, DictConfig) else OmegaConf.structured(cfg)
    except RecursionError:
        problem = f"the config {limits.ENDLESS}"
        raise CfgkitError(problem, "flatten it") from None
    except OmegaConfBaseException as error:
        problem = first_line(error)
        raise CfgkitError(problem, "use values that OmegaConf can hold", key=error.full_key) from None
    if not isinstance(OmegaConf.to_container(config) if not config else {}, dict):
        raise CfgkitError("the config is None, missing or an interpolation", "pass the mapping itself")
    return config


def _copy_flags(old: Container, path: KeyPath, root: DictConfig, place: Place) -> None:
    for key, child in internals.child_containers(old):
        inner = (*path, str(key))
        flags = internals.flags_of(child)
        if flags and (node := internals.node_at(root, place(inner))) is not None:
            internals.set_flags(node, flags)
        _copy_flags(child, inner, root, place)
