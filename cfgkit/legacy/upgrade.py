"""The object rules for a config that is already in memory."""

import re
import warnings
from collections.abc import Callable
from dataclasses import is_dataclass
from typing import Any

from omegaconf import Container, DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from cfgkit import limits
from cfgkit._compat import omegaconf_internals as internals
from cfgkit.errors import CfgkitError, CfgkitWarning, printable
from cfgkit.legacy import dialects
from cfgkit.legacy.model.reshaping import Model
from cfgkit.legacy.model.sites import Sites, alone
from cfgkit.legacy.scan.layers import Layer
from cfgkit.legacy.settings import Settings
from cfgkit.releases import RELEASE_OF_DIALECT, Release
from cfgkit.syntax.interpolations import rewrite_references, split_key
from cfgkit.syntax.yaml_nodes import KeyPath

# A key path that a resolver looks up, or the start of one that an inner interpolation completes.
_INDIRECT = re.compile(r"\$\{(?:oc\.(?:select|deprecated|dict\.\w+):\s*['\"]?(\w[\w.]*)|(\w[\w.]*)[.\[]\$\{)")


def upgrade(cfg: Any, dialect: str | None = None) -> DictConfig:
    """A copy of a DictConfig, dict or dataclass, with `cls`/`params` objects written as `_target_`.

    Without a dialect, a `_target_` node is taken as modern. What is left unconverted gives a
    `CfgkitWarning`.
    """
    if dialect is not None and dialect not in dialects.HYDRA:
        raise CfgkitError(f"unknown dialect {dialect!r}", "use one of " + ", ".join(dialects.HYDRA))
    if dialect and RELEASE_OF_DIALECT[dialect] >= Release.V1_1:
        return convert_config(cfg, lambda layer: Model(Sites([layer])))
    return convert_config(cfg, lambda layer: Model.decide([layer], Settings(dialect or "")))


def convert_config(cfg: Any, decide: Callable[[Layer], Model]) -> DictConfig:
    config = _as_config(cfg)
    base = internals.key_path(config)
    layer = Layer(OmegaConf.to_container(config, resolve=False), base)
    model = decide(layer)
    problems = [
        f"{problem}, {remedy}"
        for site in model.sites.by_layer[layer].values()
        for _, problem, remedy in site.notes
    ]

    def report(path: KeyPath, problem: str, remedy: str) -> None:
        problems.append(f"{'.'.join(path)}: {problem}, {remedy}")

    def follow(path: KeyPath, value: str) -> str:
        def rewrite(reference: re.Match[str]) -> str | None:
            # In a part of a larger config, an absolute reference still resolves in the old root.
            return None if base and not reference["dots"] else model.reference(layer, path, reference, report)

        for match in _INDIRECT.finditer(value) if not base else ():
            old = split_key(match[1] or match[2])
            new = model.paths.follow(old, alone(layer))[0].path
            if new != old:
                problem = f"`{'.'.join(old)}` has moved to `{'.'.join(new)}`, and is no plain reference here"
                report(path, problem, "rewrite it by hand")
        return rewrite_references(value, rewrite)

    data = model.reshape(layer, follow)
    for name in base:
        data = data[name]
    flags = internals.flags_of(config, inherited=True)
    new = internals.create(data, {"allow_objects": True} if flags.get("allow_objects") else None)
    _copy_flags(config, base, new, lambda path: model.paths.place(layer, path)[len(base) :])
    internals.set_flags(new, flags)
    internals.stand_in_for(new, config)
    for problem in problems:
        warnings.warn(printable(problem), CfgkitWarning, stacklevel=3)
    return new


def _as_config(cfg: Any) -> DictConfig:
    if not isinstance(cfg, DictConfig | dict) and not is_dataclass(cfg):
        raise CfgkitError(f"a {type(cfg).__name__} is no config", "pass a DictConfig, a dict or a dataclass")
    try:
        config: DictConfig = cfg if isinstance(cfg, DictConfig) else OmegaConf.structured(cfg)
    except RecursionError:
        problem = f"the config holds itself, or passes the nesting limit of {limits.NESTING} levels"
        raise CfgkitError(problem, "flatten it") from None
    except OmegaConfBaseException as error:
        problem = str(error).splitlines()[0]
        raise CfgkitError(problem, "use values that OmegaConf can hold", key=error.full_key) from None
    if not isinstance(OmegaConf.to_container(config) if not config else {}, dict):
        raise CfgkitError("the config is None, missing or an interpolation", "pass the mapping itself")
    return config


def _copy_flags(old: Container, path: KeyPath, root: DictConfig, place: Callable[[KeyPath], KeyPath]) -> None:
    for key, child in internals.child_containers(old):
        if flags := internals.flags_of(child):
            node: Container | None = root
            for name in place((*path, str(key))):
                children = internals.child_containers(node) if node is not None else []
                node = next((each for found, each in children if str(found) == name), None)
            if node is not None:
                internals.set_flags(node, flags)
        _copy_flags(child, (*path, str(key)), root, place)
