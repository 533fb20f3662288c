"""One config out of a checkpoint, without torch and without the project's classes."""

from pathlib import Path
from typing import Any

from omegaconf import Container, DictConfig, OmegaConf

from cfgkit._compat.omegaconf_internals import key_path, root_of
from cfgkit._compat.omegaconf_nodes import replace_values
from cfgkit.errors import CfgkitError, Finding
from cfgkit.formats.checkpoints import layouts, search
from cfgkit.formats.checkpoints.files import opened, read_saved
from cfgkit.formats.checkpoints.rebuilding import Rebuilder
from cfgkit.formats.checkpoints.saved_trees import PLAIN_VALUES
from cfgkit.formats.checkpoints.stand_ins import class_name
from cfgkit.formats.sections import without_its_root
from cfgkit.legacy.settings import Settings
from cfgkit.legacy.single.plain_data import finding_at
from cfgkit.syntax.interpolations import MISSING
from cfgkit.syntax.yaml_nodes import KeyPath


def read_config(file: Path, settings: Settings, key: str | None) -> tuple[DictConfig, list[Finding]]:
    with opened(file) as stream:
        saved = read_saved(stream).value
        value, inner_key = (search.only_config(saved), "") if key is None else search.follow_key(saved, key)
        rebuilder = Rebuilder(settings)
        config = rebuilder.config(value, inner_key)
        if not isinstance(config, DictConfig):
            raise CfgkitError("is a list, not a config with keys", "give the key of its parent", key=key)
        if not layouts.is_config(value):
            _take_in_configs(config, rebuilder)
        for each in (config, *rebuilder.roots):
            _leave_out_objects(each, rebuilder.findings)
    return config, [finding._replace(file=str(file)) for finding in dict.fromkeys(rebuilder.findings)]


def _take_in_configs(plain: DictConfig, rebuilder: Rebuilder) -> None:
    """A dict such as Lightning's `hyper_parameters` may hold configs, each with a root of its own."""

    def replace(path: KeyPath, value: Any) -> Any:
        if not layouts.is_config(value):
            return value
        section = rebuilder.config(value)
        root: Any = root_of(section)
        for resolver, results in OmegaConf.get_cache(root).items():
            OmegaConf.get_cache(plain)[resolver].update(results)
        config, findings = without_its_root(section, path)
        rebuilder.findings += findings
        return config

    replace_values(plain, replace)


def _leave_out_objects(config: Container, findings: list[Finding]) -> None:
    def replace(path: KeyPath, value: Any) -> Any:
        if isinstance(value, PLAIN_VALUES):
            return value
        kind = "a tensor" if search.is_tensor(value) else class_name(value)
        problem = f"is now ???, as it held an object that cfgkit.load does not build ({kind})"
        remedy = "fill it in, or read the file with cfgkit.load_checkpoint"
        findings.append(finding_at(".".join(path), "code", problem, remedy))
        return MISSING

    replace_values(config, replace, key_path(config))
