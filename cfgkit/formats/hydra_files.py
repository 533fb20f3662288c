"""A single old Hydra file, and the config in a `.nemo` archive."""

import io
import tarfile
import zlib
from graphlib import CycleError, TopologicalSorter
from pathlib import Path, PurePosixPath
from typing import Any

import yaml
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from cfgkit import limits
from cfgkit.errors import CfgkitError, Finding
from cfgkit.legacy.nemo_rules import convert_nemo
from cfgkit.legacy.single_file import convert_file
from cfgkit.syntax import yaml_nodes
from cfgkit.syntax.files import read_stream
from cfgkit.syntax.interpolations import REFERENCE, target_of
from cfgkit.syntax.yaml_nodes import KeyPath

_MEMBER = "model_config.yaml"


def read_hydra_file(file: Path, dialect: str | None) -> tuple[str, DictConfig, list[Finding]]:
    """The converted text, its config, and what could not be kept."""
    text, findings = convert_file(file, dialect)
    return text, parse_config(text, str(file)), findings


def read_archive(file: Path) -> DictConfig:
    name = f"{file}/{_MEMBER}"
    try:
        with tarfile.open(file) as archive:
            found = (m for m in archive if m.isfile() and PurePosixPath(m.name) == PurePosixPath(_MEMBER))
            if (member := next(found, None)) is None:
                raise CfgkitError(f"holds no {_MEMBER}", "give an archive that NeMo saved", file=file)
            if member.size > limits.FILE_BYTES:
                problem = f"larger than the limit of {limits.FILE_BYTES // 2**20} MiB for an archive's member"
                raise CfgkitError(problem, "keep bulk data out of configs", file=name)
            text = read_stream(archive.extractfile(member) or io.BytesIO(), name)[0]
    except (tarfile.TarError, OSError, EOFError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or str(error).splitlines()[0].rstrip(":")
        raise CfgkitError(
            f"cannot be read as an archive ({reason})", "check that it is whole", file=file
        ) from None
    return convert_nemo(parse_config(text, name))


def parse_config(text: str, name: str) -> DictConfig:
    """As Hydra reads a file, within the limits."""
    root = yaml_nodes.parse(text, name)
    if root and not isinstance(root.data, dict):
        raise CfgkitError("holds no mapping", "a config starts with keys", file=name)
    if root and "${" in text:
        _refuse_cycles(root, name)
    try:
        return DictConfig({}) if root is None else OmegaConf.load(io.StringIO(text))  # type: ignore[return-value]
    except yaml.YAMLError as error:
        raise yaml_nodes.yaml_error(error, name) from None
    except (OmegaConfBaseException, ValueError, LookupError, TypeError) as error:
        problem, key = (
            f"OmegaConf refuses it ({str(error).splitlines()[0]})",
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
