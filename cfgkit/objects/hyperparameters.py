"""A config in the shapes that experiment loggers and checkpoints take."""

import copy
import dataclasses
import pickle
import warnings
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator, Mapping, MutableMapping
from contextlib import nullcontext
from types import SimpleNamespace
from typing import Any, TypeVar

from omegaconf import DictConfig, OmegaConf, flag_override

from cfgkit.errors import CfgkitError, CfgkitWarning, printable
from cfgkit.plumbing import limits
from cfgkit.syntax.resolving import as_written, values_of

Hyperparameters = TypeVar("Hyperparameters", bound=MutableMapping[Any, Any] | Namespace | SimpleNamespace)
_NAMESPACES = (Namespace, SimpleNamespace)


def flatten(config: Any, separator: str = ".") -> dict[str, Any]:
    """One level of dotted keys, with resolved values. A list of plain values stays one value."""
    if _parts(config) is None:
        raise CfgkitError(f"a {type(config).__name__} is no config", "pass a mapping, dataclass or Namespace")
    leaves = [leaf for leaf in _leaves(config, ()) if leaf[0]]
    names = [separator.join(map(str, path)) for path, _ in leaves]
    uses = Counter(names)
    # Where a key holds the separator itself, and two names would be one, quotes tell them apart.
    return {
        name if uses[name] == 1 else separator.join(_quoted(key, separator) for key in path): value
        for name, (path, value) in zip(names, leaves, strict=True)
    }


def _quoted(key: Any, separator: str) -> str:
    return repr(key) if isinstance(key, str) and (separator in key or not key.isidentifier()) else str(key)


def _parts(value: Any) -> Mapping[Any, Any] | None:
    if isinstance(value, _NAMESPACES):
        return vars(value)
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, list | tuple) and any(
        isinstance(each, (Mapping, *_NAMESPACES)) or dataclasses.is_dataclass(each) for each in value
    ):
        return dict(enumerate(value))
    return value if isinstance(value, Mapping) else None


def _leaves(value: Any, path: tuple[Any, ...]) -> Iterator[tuple[tuple[Any, ...], Any]]:
    if len(path) > limits.NESTING:
        raise CfgkitError(limits.ENDLESS, key=str(path[0]))
    if OmegaConf.is_config(value):
        value = as_written(values_of(value), str)
    if parts := _parts(value):
        for key, part in parts.items():
            yield from _leaves(part, (*path, key))
    else:
        yield path, value


def drop_unpicklable(settings: Hyperparameters) -> Hyperparameters:
    """A copy of a dict or Namespace without the entries that cannot be pickled. Each gives a warning."""
    if not isinstance(settings, (MutableMapping, *_NAMESPACES)):
        raise CfgkitError(f"a {type(settings).__name__} has no entries to drop", "pass a dict or Namespace")
    kept = copy.copy(settings)
    entries: Any = vars(kept) if isinstance(kept, _NAMESPACES) else kept
    is_config = isinstance(entries, DictConfig)
    # As written, since a ??? or an interpolation pickles whether or not it resolves.
    values: Any = OmegaConf.to_container(entries) if is_config else dict(entries)
    for key, value in values.items():
        try:
            pickle.dumps(value)
        except Exception as error:  # a `__reduce__` may raise anything
            with flag_override(entries, ["struct", "readonly"], False) if is_config else nullcontext():
                del entries[key]
            message = f"{key} cannot be pickled ({type(error).__name__}: {error}), and is left out"
            warnings.warn(printable(message), CfgkitWarning, stacklevel=2)
    return kept
