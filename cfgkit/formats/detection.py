"""Which format a file is in."""

import re
from pathlib import Path

from omegaconf import OmegaConf

from cfgkit.errors import CfgkitError
from cfgkit.formats import template_json
from cfgkit.formats.hydra_files import read_hydra_file
from cfgkit.formats.paddleseg import reader as paddleseg
from cfgkit.formats.reading.chains import FileChain
from cfgkit.formats.reading.json_text import has_comments
from cfgkit.formats.reading.trees import to_config
from cfgkit.formats.returnn import reader as returnn
from cfgkit.legacy import dialects
from cfgkit.legacy.scan.document import package_header
from cfgkit.legacy.settings import Settings
from cfgkit.syntax import yaml_nodes
from cfgkit.syntax.files import read_text

_PADDLESEG_OBJECTS = ("model", "train_dataset", "val_dataset", "optimizer", "lr_scheduler")
_HYDRA_KEYS = ("defaults", "hydra", "_target_", "cls", "class", "target", "params")
_RETURNN_KEYS = ("task", "train", "dev", "include", "num_epochs", "num_inputs", "learning_rate", "batch_size")
_LINES_TO_SAMPLE = 1000
_RETURNN_LINE = re.compile(r"([\w.-]+)\s+(?![=:]\s)\S.*")


def detect(file: Path) -> str | None:
    """The file's dialect. None for a Hydra file, whose content does not show its release."""
    text = read_text(file)
    if returnn.is_python(file, text) and file.suffix not in paddleseg.SUFFIXES:
        return "returnn"
    if file.suffix.lower() in paddleseg.SUFFIXES:
        return _yaml_dialect(file, text)
    if text.lstrip().startswith("{") or file.suffix.lower() == ".json":
        # With none of these signs, both JSON formats read a file alike.
        is_returnn = '"initialize_from_json"' in text or has_comments(text)
        return "returnn" if is_returnn and f'"{template_json.INHERIT}"' not in text else "template-json"
    lines = [line for each in text.splitlines() if (line := each.partition("#")[0].strip())]
    keys = [match and match[1] for match in map(_RETURNN_LINE.fullmatch, lines[:_LINES_TO_SAMPLE])]
    if any(key in _RETURNN_KEYS for key in keys) or (file.suffix == ".config" and all(keys)):
        return "returnn"
    raise _cannot_tell(file, "cannot tell its format", dialects.ALL)


def _yaml_dialect(file: Path, text: str) -> str | None:
    root = yaml_nodes.parse(text, str(file))
    if root is None or not isinstance(root.data, dict):
        return None
    keys = {visit.path[-1] for visit in yaml_nodes.walk(root) if visit.path}
    if paddleseg.BASE in root.data or paddleseg.INHERITED in keys:
        return "paddleseg"
    is_hydra = bool(package_header(text) or "${" in text or "???" in text or keys.intersection(_HYDRA_KEYS))
    is_paddleseg = any(
        isinstance(root.data.get(key), dict) and "type" in root.data[key] for key in _PADDLESEG_OBJECTS
    )
    if is_hydra != is_paddleseg:
        return "paddleseg" if is_paddleseg else None
    if not is_hydra or _read_alike(file):
        return None  # with no sign of either, YAML means what Hydra makes of it
    raise _cannot_tell(
        file,
        "cannot tell whether it is Hydra's or PaddleSeg's, which read it differently",
        (*dialects.HYDRA, "paddleseg"),
    )


def _read_alike(file: Path) -> bool:
    try:
        configs = to_config(paddleseg.read(file, FileChain())), read_hydra_file(file, Settings("")).config
    except CfgkitError:
        return False
    return OmegaConf.to_container(configs[0]) == OmegaConf.to_container(configs[1])


def _cannot_tell(file: Path, problem: str, choices: tuple[str, ...]) -> CfgkitError:
    return CfgkitError(problem, f"give dialect= or --from, one of {', '.join(choices)}", file=file)
