"""NeMo's own conversion: every `cls` is a class, and every `params` mapping is flattened."""

from omegaconf import DictConfig

from cfgkit.errors import CfgkitError
from cfgkit.legacy.model.reshaping import Model
from cfgkit.legacy.model.sites import PARAMS, TARGET, Site, Sites, alone
from cfgkit.legacy.scan.layers import Layer
from cfgkit.legacy.upgrade import convert_config
from cfgkit.syntax.interpolations import alias_target


def convert_nemo(cfg: DictConfig) -> DictConfig:
    return convert_config(cfg, _decide)


def _decide(layer: Layer) -> Model:
    sites = Sites([layer])
    own = [site for site in sites.by_layer[layer].values() if len(site.path) >= len(layer.package)]
    for site in own:
        name = site.data.get("cls")
        if (
            isinstance(name, str)
            and ("." in name or "${" in name or name == "???")
            and TARGET not in site.data
        ):
            site.is_object, site.class_key = True, "cls"
        params = site.data.get(PARAMS, ())
        if target := alias_target(params, (*site.path, PARAMS)):
            site.spread = sites.keys(target, alone(layer)) or ()
        site.flatten = params is None or isinstance(params, dict) or bool(site.spread)
    for site in own:
        _refuse_clash(site)
    return Model(sites, adds_recursive=False)


def _refuse_clash(site: Site) -> None:
    parameters = site.spread or site.data.get(PARAMS) or () if site.flatten else ()
    beside = {TARGET if key == site.class_key else key for key in site.data if key != PARAMS}
    for key in parameters:
        if key in beside:
            path = ".".join((*site.path, str(key)))
            raise CfgkitError("stands both in `params` and beside it", "remove one of the two", key=path)
