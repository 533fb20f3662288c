"""Tell a file's kind from its name and, where that is not enough, from its first bytes."""

import os
import re
from collections.abc import Callable
from enum import Enum, auto

from cfgkit.legacy.scan.other_tools import CONDA_KEYS, LAUNCH_KEYS
from cfgkit.syntax.files import YAML_SUFFIXES


class Kind(Enum):
    PYTHON = auto()
    NOTEBOOK = auto()
    SHELL = auto()
    WINDOWS = auto()  # a batch or PowerShell file
    MAKE = auto()
    DOCKER = auto()
    MARKDOWN = auto()
    RST = auto()
    YAML = auto()  # a sweep, a CI workflow or the like; never a Hydra config
    REQUIREMENTS = auto()
    LOCK = auto()


_SUFFIXES = {
    ".py": Kind.PYTHON,
    ".ipynb": Kind.NOTEBOOK,
    ".md": Kind.MARKDOWN,
    ".markdown": Kind.MARKDOWN,
    ".mdx": Kind.MARKDOWN,
    ".rst": Kind.RST,
    ".mk": Kind.MAKE,
    **dict.fromkeys((".bat", ".cmd", ".ps1"), Kind.WINDOWS),
    **dict.fromkeys((".sh", ".bash", ".zsh", ".slurm", ".sbatch", ".pbs", ".lsf", ".sge"), Kind.SHELL),
}
_NAMES = {
    Kind.LOCK: r"(poetry|uv|pdm|pixi|Pipfile|requirements.*)\.lock|.*conda-lock\.ya?ml|pylock.*\.toml",
    Kind.REQUIREMENTS: (
        r".*(requirements?|constraints).*\.(txt|in)|(conda|env|spec|package-list).*\.txt"
        r"|(pyproject|pixi)\.toml|setup\.cfg|Pipfile"
    ),
    Kind.MAKE: r"(GNU)?makefile(\.(?!ya?ml$).*)?",
    Kind.DOCKER: r"(.*\.)?(Docker|Container)file([._-](?!.*(ya?ml|dockerignore)$).*)?",
}
_NAME = re.compile("|".join(f"(?P<{kind.name}>{names})" for kind, names in _NAMES.items()), re.IGNORECASE)
_SHEBANG_SUFFIXES = ("", ".job", ".sub", ".run", ".batch", ".script", ".srun", ".qsub")
_SHEBANG = re.compile(rb"(?:\xef\xbb\xbf)?#!.*\b(?:(?P<shell>(?:ba|z|k|da)?sh)|python[\d.]*|uv run)\b")

_TOP_LEVEL_KEY = re.compile(rb"""\n(?:\xef\xbb\xbf)?["']?([\w-]+)["']?:""")
_CI_FILES = (".gitlab-ci.yml", ".travis.yml", "azure-pipelines.yml", "bitbucket-pipelines.yml", "dvc.yaml")


def kind_of(path: str, read_head: Callable[[], bytes]) -> Kind | None:
    folder, name = os.path.split(path)
    suffix = os.path.splitext(name)[1].lower()
    if suffix in _SUFFIXES:
        return _SUFFIXES[suffix]
    if match := _NAME.fullmatch(name):
        return Kind[str(match.lastgroup)]
    if suffix in (".txt", ".in") and os.path.basename(folder) in ("requirements", "constraints"):
        return Kind.REQUIREMENTS
    if suffix in YAML_SUFFIXES:
        return _kind_of_yaml(name, read_head())
    if suffix in _SHEBANG_SUFFIXES and (shebang := _SHEBANG.match(read_head())):
        return Kind.SHELL if shebang["shell"] else Kind.PYTHON
    return None


def _kind_of_yaml(name: str, head: bytes) -> Kind | None:
    keys = {key.decode() for key in _TOP_LEVEL_KEY.findall(b"\n" + head)}
    if name in _CI_FILES or {"on", "jobs"} <= keys:  # a GitHub workflow may have `defaults` too
        return Kind.YAML
    if keys & {"defaults", "hydra", "_target_"} or b"@package" in head:
        return None
    if any(needed <= keys for needed in CONDA_KEYS):
        return Kind.REQUIREMENTS
    if "dependencies" in keys and name.startswith(("conda", "environment")):
        return Kind.REQUIREMENTS
    if any(needed <= keys for needed in LAUNCH_KEYS) or ("services" in keys and "compose" in name):
        return Kind.YAML
    return None
