"""One YAML file of any Hydra release."""

import io
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Any, NamedTuple

import yaml
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from cfgkit.errors import CfgkitError, Finding, no_mapping
from cfgkit.formats.sections import mapping_at
from cfgkit.legacy.settings import Settings
from cfgkit.legacy.single.single_file import convert_file
from cfgkit.plumbing.wording import first_line
from cfgkit.syntax import yaml_nodes
from cfgkit.syntax.interpolations import REFERENCE, target_of
from cfgkit.syntax.yaml_nodes import KeyPath


class HydraConfigFile(NamedTuple):
    text: str | None  # the converted YAML with its comments, if the config is one whole YAML file
    config: DictConfig
    findings: list[Finding]


def read_hydra_file(file: Path, settings: Settings, key: str | None = None) -> HydraConfigFile:
    text, findings, place = convert_file(file, settings)
    config = parse_config(text, str(file))
    if key:
        return HydraConfigFile(None, mapping_at(config, place, key, file), findings)
    return HydraConfigFile(text, config, findings)


def parse_config(text: str, name: str) -> DictConfig:
    """As Hydra reads a file, within the limits."""
    root = yaml_nodes.parse(text, name)
    if root and not isinstance(root.data, dict):
        raise no_mapping(name)
    if root and "${" in text:
        _refuse_cycles(root, name)
    try:
        return DictConfig({}) if root is None else OmegaConf.load(io.StringIO(text))  # type: ignore[return-value]
    except yaml.YAMLError as error:
        raise yaml_nodes.yaml_error(error, name) from None
    except (OmegaConfBaseException, ValueError, LookupError, TypeError) as error:
        problem, key = (
            f"OmegaConf refuses it ({first_line(error)})",
            getattr(error, "full_key", None),
        )
        raise CfgkitError(problem, "correct the file", file=name, key=key) from None


def _refuse_cycles(root: yaml_nodes.Node, name: str) -> None:
    needs: dict[KeyPath, list[KeyPath]] = {}

    def visit(data: Any, path: KeyPath) -> None:
        if isinstance(data, dict | list):
            children = {
                (*path, str(k)): v for k, v in (data.items() if isinstance(data, dict) else enumerate(data))
            }
            needs[path] = list(children)
            for child, value in children.items():
                visit(value, child)
        elif isinstance(data, str) and "${" in data:
            needs[path] = [target_of(reference, path) for reference in REFERENCE.finditer(data)]

    visit(root.data, ())
    try:
        TopologicalSorter(needs).prepare()
    except CycleError as error:
        cycle = error.args[1][::-1]
        problem = f"an interpolation refers to itself: {' -> '.join('.'.join(path) for path in cycle)}"
        raise CfgkitError(
            problem, "write a value out", file=name, line=root.line_of(max(cycle, key=len))
        ) from None
