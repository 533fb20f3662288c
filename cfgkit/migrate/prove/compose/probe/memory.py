"""Hydra parses the same texts for every case. These are pure functions, so their results are kept."""

from __future__ import annotations

import copy
import functools
import hashlib
import pickle
import sys
from typing import Any

import omegaconf
import yaml

_LONGEST_LIST = 200


def remember_parses() -> None:
    load, loaded = yaml.load, {}

    def load_once(stream: Any, Loader: Any = None) -> Any:
        text = stream.read() if hasattr(stream, "read") else stream
        if text not in loaded:
            loaded[text] = pickle.dumps(_shortened(load(text, Loader)))
        return pickle.loads(loaded[text])

    yaml.load = load_once
    _remember_loads()
    _copy_metadata_quickly()
    parse = getattr(sys.modules.get("omegaconf.grammar_parser"), "parse", None)
    if parse:
        parse_once = functools.lru_cache(None)(parse)
        for name, module in list(sys.modules.items()):
            if name.startswith("omegaconf") and getattr(module, "parse", None) is parse:
                module.parse = parse_once  # type: ignore[attr-defined]


def _remember_loads() -> None:
    """No file changes while the probe runs."""
    load, loaded = omegaconf.OmegaConf.load, {}

    def load_once(file: Any, **options: Any) -> Any:
        name = getattr(file, "name", file)
        if not isinstance(name, str):
            return load(file, **options)
        if name not in loaded:
            loaded[name] = pickle.dumps(load(file, **options))
        return pickle.loads(loaded[name])

    if hasattr(omegaconf.OmegaConf, "register_new_resolver"):  # from 2.1 on, a pickle keeps a config whole
        omegaconf.OmegaConf.load = staticmethod(load_once)  # type: ignore[assignment]


def _copy_metadata_quickly() -> None:
    """Each node has such an object, and `deepcopy` takes the long way through it."""

    def copied(metadata: Any, memo: Any) -> Any:
        twin = object.__new__(type(metadata))
        for name, value in vars(metadata).items():
            is_mutable = isinstance(value, dict)
            vars(twin)[name] = (
                (copy.deepcopy(value, memo) if value else value.copy()) if is_mutable else value
            )
        return twin

    kind = getattr(sys.modules.get("omegaconf.base"), "Metadata", None)
    if kind:
        kind.__deepcopy__ = copied


def _shortened(data: Any) -> Any:
    """OmegaConf takes minutes over a list of 100,000 names. A hash of the rest shows a difference as well."""
    if isinstance(data, dict):
        for key, value in data.items():
            data[key] = _shortened(value)
    elif isinstance(data, list) and len(data) > _LONGEST_LIST:
        rest = data[_LONGEST_LIST:]
        text, kind = repr(rest), type(rest[0])
        is_plain = not any(sign in text for sign in ("$", "?", "\\", "{")) and "[" not in text[1:]
        if is_plain and kind in (str, int, float):  # a schema may ask for that type
            return [*data[:_LONGEST_LIST], kind(int(hashlib.sha256(text.encode()).hexdigest()[:12], 16))]
    return data
