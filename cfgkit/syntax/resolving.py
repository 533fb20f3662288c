"""A config's values, resolved, in a form that another config gives back unchanged."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from cfgkit._compat.differences import literal_missing
from cfgkit._compat.omegaconf_internals import key_path
from cfgkit.errors import CfgkitError
from cfgkit.plumbing import limits
from cfgkit.plumbing.wording import first_line
from cfgkit.syntax.interpolations import MISSING, escape


class Missing(str):
    """A `???` that stands for no value, as opposed to that text."""


def is_list(value: Any) -> bool:
    return isinstance(value, list | tuple) or (OmegaConf.is_config(value) and not OmegaConf.is_dict(value))


def literal_text(text: str) -> str | None:
    """How to write `text` so that OmegaConf reads it back as it is. None where it has no way."""
    return literal_missing(text) if text.lstrip("\\") == MISSING else escape(text) if "${" in text else text


@contextmanager
def own_errors() -> Iterator[None]:
    """Turn OmegaConf's errors in this block into a CfgkitError."""
    try:
        yield
    except OmegaConfBaseException as error:
        problem = f"OmegaConf refuses it ({first_line(error)})"
        raise CfgkitError(problem, "correct the config", key=error.full_key or None) from None


def read(holder: Any, key: Any) -> Any:
    """The value, which has to resolve. An absent key gives None."""
    if isinstance(holder, DictConfig) and key not in holder.keys():  # noqa: SIM118 (`in` hides ???)
        return None
    try:
        return holder[key]
    except OmegaConfBaseException as error:
        if OmegaConf.is_missing(holder, key):
            raise CfgkitError("is still ???", "give it a value", key=dotted(holder, key)) from None
        problem = f"does not resolve ({first_line(error)})"
        raise CfgkitError(problem, "correct the interpolation", key=dotted(holder, key)) from None


def dotted(holder: Any, *keys: Any) -> str:
    return ".".join((*(key_path(holder) if OmegaConf.is_config(holder) else ()), *map(str, keys)))


def values_of(config: Any, depth: int = 0, *, complete: bool = False) -> Any:
    """Plain dicts and lists of resolved values. Where they must be `complete`, a `???` is an error."""
    if not OmegaConf.is_config(config):
        return config
    if depth > limits.NESTING:
        raise CfgkitError(limits.ENDLESS, "correct the interpolation", key=dotted(config))

    def value(key: Any) -> Any:
        if not complete and OmegaConf.is_missing(config, key):
            return Missing(MISSING)
        return values_of(read(config, key), depth + 1, complete=complete)

    if isinstance(config, DictConfig):
        return {key: value(key) for key in config}
    return [value(index) for index in range(len(config))]


def as_written(data: Any, text: Callable[[str], Any] = lambda each: literal_text(each) or each) -> Any:
    """`data` from `values_of`, with its text escaped, so that a new config does not resolve it again."""
    if isinstance(data, dict):
        return {key: as_written(value, text) for key, value in data.items()}
    if isinstance(data, list | tuple):
        return [as_written(value, text) for value in data]
    return str(data) if isinstance(data, Missing) else text(data) if isinstance(data, str) else data


def resolved(config: Any) -> Any:
    return as_written(values_of(config))
