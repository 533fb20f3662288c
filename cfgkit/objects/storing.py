"""A constructor's arguments as config data."""

import dataclasses
import functools
import inspect
from collections import OrderedDict
from enum import Enum
from pathlib import Path
from typing import Any

from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from cfgkit.errors import CfgkitError
from cfgkit.objects.targets import HYDRAS_KEYS, TARGET, call, import_path, name_of, text_argument
from cfgkit.plumbing import limits
from cfgkit.syntax.interpolations import MISSING
from cfgkit.syntax.resolving import resolved

# Plain data in the object's `__dict__`: it pickles, copies and loads wherever the object does.
ATTRIBUTE = "_cfgkit_arguments"
Stored = tuple[dict[str, Any], list[str]]  # the config, and what is missing from it


def store_call(target: Any, args: list[Any], kwargs: dict[str, Any], depth: int = 0) -> Stored:
    """The config that calls `target` with these arguments."""
    lost = [] if import_path(target) else [f"{TARGET} ({name_of(target)} cannot be imported)"]
    values = [*args, *kwargs.values()]
    # Hydra passes either configs or plain containers, never both. So if one argument is a config, the plain
    # lists and dicts are stored as calls of `list` and `dict`.
    wants_configs = any(map(OmegaConf.is_config, values))

    def argument(name: str, value: Any) -> Any:
        data = _store(value, name, lost, depth + 1)
        if wants_configs and type(value) in (list, dict) and not (isinstance(data, dict) and TARGET in data):
            return call(f"builtins.{type(value).__name__}", data)
        return data

    config: dict[str, Any] = {TARGET: name_of(target)}
    if wants_configs and any(type(value) in (list, tuple, dict) for value in args):
        lost.append("_args_ (Hydra would turn its containers into configs)")
    if args:
        config["_args_"] = [argument(f"argument {index}", value) for index, value in enumerate(args)]
    lost += (f"{name} (Hydra would take it as its own)" for name in kwargs if name in HYDRAS_KEYS)
    config.update((name, argument(name, value)) for name, value in kwargs.items() if name not in HYDRAS_KEYS)
    if wants_configs or args or any(type(value) in (list, dict) for value in values):
        config["_convert_"] = "none" if wants_configs else "all"
    return config, lost


def stored_object(value: Any, depth: int = 0) -> Stored | None:
    if isinstance(value, type):
        return None
    if (captured := getattr(value, "__dict__", {}).get(ATTRIBUTE)) is not None:
        return captured  # type: ignore[no-any-return]
    # A `__post_init__` may have changed the fields, and would change them again.
    return None if hasattr(type(value), "__post_init__") else stored_fields(value, depth)


def stored_fields(value: Any, depth: int = 0) -> Stored | None:
    """The config of a dataclass, if its fields are exactly its constructor's parameters."""
    if dataclasses.is_dataclass(value):
        fields = {field.name: getattr(value, field.name) for field in dataclasses.fields(value) if field.init}
        if fields.keys() == inspect.signature(type(value)).parameters.keys():
            return store_call(type(value), [], fields, depth)
    return None


def is_storable(value: Any) -> bool:
    lost: list[str] = []
    _store(value, "", lost, 0)
    return not lost


class _UnstorableError(Exception):
    pass


def _store(value: Any, name: str, lost: list[str], depth: int, holders: tuple[int, ...] = ()) -> Any:
    def inner(key: Any, item: Any) -> Any:
        return _store(item, f"{name}.{key}", lost, depth + 1, (*holders, id(value)))

    try:
        if id(value) in holders or depth > limits.NESTING:
            raise _UnstorableError
        if stored := stored_object(value, depth) or _stored_partial(value, depth):
            lost += (f"{name}.{each}" for each in stored[1])
            return stored[0]
        return _store_plain(value, inner, nested=bool(holders))
    except (_UnstorableError, CfgkitError, OmegaConfBaseException):
        hint = ", which needs @capture_args" if dataclasses.is_dataclass(value) else ""
        lost.append(f"{name} (of type {type(value).__name__}{hint})")
        return MISSING


def _stored_partial(value: Any, depth: int) -> Stored | None:
    if type(value) is not functools.partial or not import_path(value.func):
        return None
    config, lost = store_call(value.func, list(value.args), value.keywords, depth)
    return {**config, "_partial_": True}, lost


def _store_plain(value: Any, inner: Any, *, nested: bool) -> Any:
    kind = type(value)
    if kind.__module__ == "numpy" and getattr(value, "shape", None) == () and kind.__name__ != "ndarray":
        value = value.item()
        kind = type(value)
    if (
        value is None
        or kind in (bool, int, float, bytes)
        or (isinstance(value, Path) and "${" not in str(value))
    ):
        return value
    if kind is str:
        return text_argument(value)
    if isinstance(value, Path):
        return call("pathlib.Path", text_argument(str(value)))
    if kind is list:
        return [inner(index, item) for index, item in enumerate(value)]
    if kind in (tuple, set, frozenset):
        items = value if kind is tuple else sorted(value, key=repr)
        return call(name_of(kind), [inner(index, item) for index, item in enumerate(items)])
    if kind is dict and all(type(key) is str and not _is_hydras(key) for key in value):
        return {key: inner(key, item) for key, item in value.items()}
    if kind in (dict, OrderedDict):
        return call(name_of(kind), [[inner(key, key), inner(key, item)] for key, item in value.items()])
    if isinstance(value, Enum) and import_path(kind):
        return call(name_of(kind), inner("value", value.value))
    if OmegaConf.is_config(value):
        return _store_config(value, nested)
    if path := import_path(value):
        return {TARGET: "hydra.utils.get_object", "path": path}
    raise _UnstorableError


def _is_hydras(key: str) -> bool:
    return key.startswith("_") and key.endswith("_")


def _store_config(config: Any, nested: bool) -> Any:
    data = resolved(config)
    text = OmegaConf.to_yaml(data)
    if not nested and not any(mark in text for mark in (TARGET, "${", MISSING)):
        return data
    # As text, so that Hydra neither builds nor resolves what is in it.
    return call("omegaconf.OmegaConf.create", text_argument(text))
