"""Reports code that relies on a missing key reading as `None`."""

import ast
from collections.abc import Iterator

from cfgkit.errors import Finding
from cfgkit.legacy.model.sites import Site
from cfgkit.migrate.configs import Configs
from cfgkit.migrate.project import Project
from cfgkit.migrate.python.chains import KeyChain
from cfgkit.migrate.python.flow import ANY, ConfigPlace
from cfgkit.migrate.python.module import Module, argument
from cfgkit.releases import OMEGACONF_NEWS, Release
from cfgkit.syntax.edits import Edit

CHANGED_IN = Release.V1_1
UPSTREAM = OMEGACONF_NEWS


def apply(module: Module, project: Project) -> Iterator[Edit | Finding]:
    chains = [chain for chain in project.chains[module] if chain.start.places and chain.start.certain]
    if not chains:
        return
    written = {
        c.keys[-1] for each in project.chains.values() for c in each if not _is_read(c) and c.start.places
    }
    openings = (argument(call, "value", 1) for call in module.calls_to("omegaconf.OmegaConf.set_struct"))
    flags = (*(app.strict for app in project.apps), *openings)
    is_lenient = any(isinstance(flag, ast.Constant) and flag.value is False for flag in flags)
    for chain in chains:
        if _has_default(chain.end) and any(_is_null(chain, place, project) for place in chain.start.places):
            problem = f"`{ast.unparse(chain.end)}` gave its default for a null value, and today it gives None"
            yield module.finding(chain.end, problem, "test for None, or take the null out of the config")
        if not _is_read(chain) or chain.keys[-1] in (*written, ANY):
            continue
        states = {_presence(chain, place, project.configs[place.folder]) for place in chain.start.places}
        is_tested = _is_tested(module, chain.end)
        if (states == {"never"} and (is_tested or is_lenient)) or (
            "sometimes" in states and is_tested and is_lenient
        ):
            problem = f"`{ast.unparse(chain.end)}` read as None where no config sets it, and today it raises"
            yield module.finding(
                chain.end, problem, f'write .get("{chain.keys[-1]}"), or set the key to null'
            )


def _is_read(chain: KeyChain) -> bool:
    return isinstance(getattr(chain.end, "ctx", None), ast.Load)


def _has_default(node: ast.expr) -> bool:
    if not (isinstance(node, ast.Call) and getattr(node.func, "attr", None) == "get"):
        return False
    default = argument(node, "default_value", 1)
    return default is not None and ast.unparse(default) != "None"


def _is_null(chain: KeyChain, place: ConfigPlace, project: Project) -> bool:
    sites = _holders(chain, place, project.configs[place.folder])
    return any(site.data.get(chain.keys[-1], "") is None for site in sites)


def _is_tested(module: Module, node: ast.expr) -> bool:
    parent = module.parents[node]
    if isinstance(parent, ast.Compare):
        return any(isinstance(side, ast.Constant) and side.value is None for side in parent.comparators)
    return isinstance(parent, ast.BoolOp | ast.UnaryOp) or getattr(parent, "test", None) is node


def _holders(chain: KeyChain, place: ConfigPlace, configs: Configs) -> list[Site]:
    nodes = configs.nodes(place._replace(path=place.path + chain.keys[:-1]))
    return [site for path in nodes for site in configs.sites.at(path, configs.chosen(place.primary))]


def _presence(chain: KeyChain, place: ConfigPlace, configs: Configs) -> str:
    sites = _holders(chain, place, configs)
    having = [site.layer.slot for site in sites if chain.keys[-1] in map(str, site.data)]
    if not sites or any(having.count(slot) >= slot.size or slot.primary for slot in set(having)):
        return "always"
    return "sometimes" if having else "never"
