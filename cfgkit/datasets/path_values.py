"""Which values are paths, and keeping them valid after Hydra has changed directory."""

import os
import re
from pathlib import PurePath
from typing import Any

from omegaconf import DictConfig

from cfgkit._compat.omegaconf_internals import put
from cfgkit.datasets.values import literal, peek, texts_in

URI = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*://.")
SUFFIX = re.compile(r"(?<=[^./\\])\.[A-Za-z][A-Za-z0-9]*$")
_PATH_KEY = re.compile(r"(path|file|filename|dir|directory|directorie|folder|root|manifest)s?(_|$)", re.I)


def as_text(value: Any) -> str:
    """The text of a value that could be a path, and "" for any other."""
    text = str(value) if isinstance(value, str | PurePath) else ""
    return text if text.strip("./\\~ ") and text != "???" else ""


def looks_like_path(value: Any) -> bool:
    text = as_text(value)
    return isinstance(value, PurePath) or "/" in text or os.sep in text or bool(SUFFIX.search(text))


def _located(text: str, launch: str) -> str:
    return os.path.join(launch, os.path.expanduser(text))


def is_path(value: Any, launch: str) -> bool:
    """Whether it exists, or is a URI. A URI is never opened."""
    text = as_text(value)
    return bool(text) and "\0" not in text and bool(URI.match(text) or os.path.exists(_located(text, launch)))


def is_surely_path(value: Any, key: str, launch: str) -> bool:
    """`mode: test` is no path, even beside a folder `test`. `data_dir: test` is one."""
    return is_path(value, launch) and (
        looks_like_path(value) or bool(_PATH_KEY.search(key)) or os.path.isfile(_located(str(value), launch))
    )


def anchor_paths(config: DictConfig, launch: str, listed_under: str | None = None) -> None:
    """Make relative paths absolute, if the process has left the launch directory."""
    if os.path.realpath(launch) == os.getcwd():
        return
    others = []
    for holder, key, name, value in list(texts_in(config)):
        text = str(value)
        found = is_path(text, launch) if name == listed_under else is_surely_path(value, name, launch)
        if found and not (URI.match(text) or os.path.isabs(text) or text.startswith("~")):
            put(holder, key, literal(type(value)(os.path.join(launch, text))))
        else:
            others.append((holder, key, value))
    for holder, key, value in others:
        if peek(holder, key) != value:  # such as `cache/${.file}`, which is built from a path
            put(holder, key, literal(value))
