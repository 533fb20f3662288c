"""A file as Hydra YAML, and where its values were set."""

import json
from pathlib import Path
from typing import Any

from omegaconf import OmegaConf

from cfgkit.errors import CfgkitError, Finding
from cfgkit.formats.hydra_files import parse_config
from cfgkit.formats.loading import HydraConfigFile
from cfgkit.formats.reading.trees import Branch, Leaf, leaves, refuse_hydras_keys, to_config
from cfgkit.syntax.interpolations import MISSING, split_key


def to_yaml(content: Branch | HydraConfigFile, file: Path) -> tuple[str, list[Finding]]:
    if isinstance(content, HydraConfigFile):
        return OmegaConf.to_yaml(content.config) if content.text is None else content.text, content.findings
    findings = []

    def report(value: Any, leaf: Leaf, key: str) -> str:
        problem = f"{key} is a {type(value).__name__}, which YAML cannot hold"
        findings.append(Finding(str(leaf.file), leaf.line(), key, "code", problem, "fill in its ???"))
        return MISSING

    refuse_hydras_keys(content)
    config = to_config(content, report)
    try:
        text = OmegaConf.to_yaml(config)
        same = repr(OmegaConf.to_container(parse_config(text, "YAML"))) == repr(
            OmegaConf.to_container(config)
        )
    except (CfgkitError, ValueError) as error:  # such as half a surrogate pair
        problem = f"would not load back: {getattr(error, 'problem', error)}"
        raise CfgkitError(problem, "read it with cfgkit.load", file=file) from None
    if not same:
        raise CfgkitError("would not load back equal", "read it with cfgkit.load", file=file)
    return text, findings


def explain(content: Branch | HydraConfigFile, key: str, file: Path) -> list[str]:
    """A line for each value at or below `key`. A list is set as a whole."""
    if not isinstance(content, Branch):
        raise CfgkitError(
            "has no inheritance chain", "explain a PaddleSeg, template JSON or RETURNN file", file=file
        )
    wanted, named = ".".join(split_key(key)), {".".join(path): leaf for path, leaf in leaves(content)}
    lines = [
        f"{leaf.file}:{leaf.line()}: {name} = {_shown(leaf, name)}"
        for name, leaf in named.items()
        if f"{name}.".startswith(f"{wanted}.") or _leads_into(leaf.value, name, wanted)
    ]
    if not lines:
        from difflib import get_close_matches

        near = get_close_matches(wanted, named)
        raise CfgkitError(
            "no such key", f"the nearest are {', '.join(near)}" if near else "check it", file=file, key=key
        )
    return lines


def _shown(leaf: Leaf, key: str) -> str:
    try:
        return json.dumps(leaf.value, ensure_ascii=False, default=repr, skipkeys=True)
    except ValueError as error:  # such as a list that holds itself
        raise leaf.error(f"cannot be shown ({error})", "correct the value", key) from None


def _leads_into(value: Any, name: str, wanted: str) -> bool:
    if name == wanted or not wanted.startswith(f"{name}.") or not isinstance(value, dict | list | tuple):
        return name == wanted
    items = value.items() if isinstance(value, dict) else enumerate(value)
    return any(_leads_into(item, f"{name}.{key}", wanted) for key, item in items)
