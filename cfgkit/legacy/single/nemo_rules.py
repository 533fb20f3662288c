"""NeMo's own conversion: every `cls` is a class, and every `params` mapping is flattened."""

from fnmatch import fnmatchcase
from functools import partial

from omegaconf import DictConfig

from cfgkit.errors import CfgkitError
from cfgkit.legacy.model.reshaping import Model
from cfgkit.legacy.model.sites import CLASS_KEYS, PARAMS, TARGET, Site, Sites, alone
from cfgkit.legacy.scan.layers import Layer
from cfgkit.legacy.settings import Settings
from cfgkit.legacy.single.upgrade import ConvertedConfig, convert_config, warn_of
from cfgkit.syntax.interpolations import alias_target, split_key
from cfgkit.syntax.yaml_nodes import KeyPath


def convert_nemo(cfg: DictConfig) -> DictConfig:
    """Only the objects, as in NeMo."""
    converted = convert_config(cfg, partial(_decide, settings=Settings("")), None)
    warn_of(converted.findings)
    return converted.config


def convert_archived(cfg: DictConfig, settings: Settings) -> ConvertedConfig:
    """The config of a `.nemo` archive, whose interpolations may be old too."""
    return convert_config(cfg, partial(_decide, settings=settings), settings.dialect)


def _decide(layer: Layer, settings: Settings) -> Model:
    sites = Sites([layer])
    own = [site for site in sites.by_layer[layer].values() if len(site.path) >= len(layer.package)]
    for site in own:
        is_named = _longest_match(settings.objects, site.path) == len(site.path)
        kept_from = _longest_match(settings.keep, site.path)
        if kept_from == len(site.path) or (kept_from is not None and not is_named):
            continue
        site.class_key = _class_key(site, is_named)
        site.is_object = site.class_key is not None
        params = site.data.get(PARAMS, ())
        if target := alias_target(params, (*site.path, PARAMS)):
            site.spread = sites.keys(target, alone(layer)) or ()
        site.flatten = params is None or isinstance(params, dict) or bool(site.spread)
    for site in own:
        _refuse_clash(site)
    return Model(sites, adds_recursive=False)


def _longest_match(patterns: tuple[str, ...], path: KeyPath) -> int | None:
    """How many of the first keys of `path` a pattern covers."""
    fitting = (keys for keys in map(split_key, patterns) if len(keys) <= len(path))
    return max((len(keys) for keys in fitting if all(map(fnmatchcase, path, keys))), default=None)


def _class_key(site: Site, is_named: bool) -> str | None:
    if TARGET in site.data:
        return None
    if is_named:
        return next((key for key in CLASS_KEYS if isinstance(site.data.get(key), str)), None)
    name = site.data.get("cls")
    return "cls" if isinstance(name, str) and ("." in name or "${" in name or name == "???") else None


def _refuse_clash(site: Site) -> None:
    parameters = site.spread or site.data.get(PARAMS) or () if site.flatten else ()
    beside = {TARGET if key == site.class_key else key for key in site.data if key != PARAMS}
    for key in parameters:
        if key in beside:
            path = ".".join((*site.path, str(key)))
            raise CfgkitError("stands both in `params` and beside it", "remove one of the two", key=path)
