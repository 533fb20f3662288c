"""Hydra parses the same texts for every case. These are pure functions, so their results are kept."""

from __future__ import annotations

import functools
import pickle
import sys
from typing import Any

import yaml


def remember_parses() -> None:
    load, loaded = yaml.load, {}

    def load_once(stream: Any, Loader: Any = None) -> Any:
        text = stream.read() if hasattr(stream, "read") else stream
        if text not in loaded:
            loaded[text] = pickle.dumps(load(text, Loader))
        return pickle.loads(loaded[text])

    yaml.load = load_once
    parse = getattr(sys.modules.get("omegaconf.grammar_parser"), "parse", None)
    if parse:
        parse_once = functools.lru_cache(None)(parse)
        for name, module in list(sys.modules.items()):
            if name.startswith("omegaconf") and getattr(module, "parse", None) is parse:
                module.parse = parse_once  # type: ignore[attr-defined]
