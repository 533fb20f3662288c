"""A file as Hydra YAML, and where its values were set."""

import json
from pathlib import Path
from typing import Any

from omegaconf import Container, OmegaConf

from cfgkit.errors import CfgkitError, Finding
from cfgkit.formats.hydra_files import HydraConfigFile, parse_config
from cfgkit.formats.reading.trees import Branch, Leaf, leaves, refuse_hydras_keys, to_config
from cfgkit.formats.sections import without_its_root
from cfgkit.syntax.interpolations import MISSING, split_key
from cfgkit.syntax.resolving import as_written


def to_yaml(content: Branch | HydraConfigFile, file: Path) -> tuple[str, list[Finding]]:
    if isinstance(content, HydraConfigFile):
        if content.text is not None:
            return content.text, content.findings
        section, outside = without_its_root(content.config)
        return _checked_yaml(section, file), content.findings + [f._replace(file=str(file)) for f in outside]
    findings = []

    def report(value: Any, leaf: Leaf, key: str) -> str:
        problem = f"{key} is a {type(value).__name__}, which YAML cannot hold"
        findings.append(Finding(str(leaf.file), leaf.line(), key, "code", problem, "fill in its ???"))
        return MISSING

    refuse_hydras_keys(content)
    return _checked_yaml(to_config(content, report), file), findings


def _checked_yaml(config: Container, file: Path) -> str:
    try:
        text = OmegaConf.to_yaml(config)
        same = _spelled(parse_config(text, "YAML")) == _spelled(config)
    except (CfgkitError, ValueError) as error:  # such as half a surrogate pair
        problem = f"would not load back: {getattr(error, 'problem', error)}"
        raise CfgkitError(problem, "read it with cfgkit.load", file=file) from None
    if not same:
        raise CfgkitError("would not load back equal", "read it with cfgkit.load", file=file)
    return text


def _spelled(config: Container) -> str:
    """Tells `1` from `1.0` and `True`, and takes NaN as equal to itself. YAML has lists for tuples."""
    return repr(as_written(OmegaConf.to_container(config), str))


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
