"""Reading a section whose values may be missing, or may not resolve yet."""

from collections.abc import Iterator
from pathlib import PurePath
from typing import Any

from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from cfgkit._compat.omegaconf_internals import child_containers
from cfgkit.syntax.interpolations import MISSING, escape
from cfgkit.syntax.resolving import Missing, is_list, read

# The keys that lead from a section to one of its values.
Path = tuple[Any, ...]


def keys_of(holder: Any) -> list[Any]:
    return list(range(len(holder)) if is_list(holder) else holder.keys())


def peek(holder: Any, key: Any) -> Any:
    """The value, or None where there is none to be had."""
    try:
        return holder[key]
    except (OmegaConfBaseException, LookupError):
        return None


def value_at(config: Any, path: Path) -> Any:
    for key in path:
        config = peek(config, key) if OmegaConf.is_config(config) else None
    return config


def literal(value: Any) -> Any:
    """A resolved value, in the form that a config gives back unchanged."""
    if is_list(value):
        return [literal(read(value, index)) for index in keys_of(value)]
    if isinstance(value, dict | DictConfig):
        return {key: literal(read(value, key)) for key in keys_of(value)}
    return escape(value) if isinstance(value, str) else value


def readable_values(config: Any, parents: tuple[Any, ...] = ()) -> Any:
    """Plain dicts and lists of resolved values, with `???` for each that cannot be read."""
    if not OmegaConf.is_config(config):
        return config

    def value(key: Any) -> Any:
        try:
            found = config[key]
        except OmegaConfBaseException:
            return Missing(MISSING)
        if any(found is each for each in (*parents, config)):  # a reference that leads back to a parent
            return Missing(MISSING)
        return readable_values(found, (*parents, config))

    if isinstance(config, DictConfig):
        return {key: value(key) for key in keys_of(config)}
    return [value(index) for index in keys_of(config)]


def written_texts(config: Any) -> Iterator[tuple[Any, Any, str]]:
    """Each text or path in `config` and below as it is written: its holder, its key, the text."""

    def walk(holder: Any, written: Any) -> Iterator[tuple[Any, Any, str]]:
        if not isinstance(written, dict | list | tuple):
            return  # a typed mapping or list may be null
        children = dict(child_containers(holder))
        for key in keys_of(written):
            if isinstance(written[key], str | PurePath):
                yield holder, key, str(written[key])
            elif key in children:
                yield from walk(children[key], written[key])

    return walk(config, OmegaConf.to_container(config))


def texts_in(config: Any) -> Iterator[tuple[Any, Any, str, str | PurePath]]:
    """Each text or path in `config` and below: its holder, its key, the nearest named key, the value."""
    visited = {}

    def walk(holder: Any, label: str) -> Iterator[tuple[Any, Any, str, str | PurePath]]:
        visited[id(holder)] = holder  # a reference may lead back to a parent
        for key in keys_of(holder):
            value, name = peek(holder, key), key if isinstance(key, str) else label
            if isinstance(value, str | PurePath):
                yield holder, key, name, value
            elif OmegaConf.is_config(value) and id(value) not in visited:
                yield from walk(value, name)

    return walk(config, "")
