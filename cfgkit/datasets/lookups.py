"""The values of `${cfgkit.datasets:KEY}` and `${cfgkit.dataset_names:KEY}`."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import Any

from omegaconf import DictConfig, ListConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from cfgkit._compat.omegaconf_internals import behind_view, create
from cfgkit.datasets.composed import composed_config
from cfgkit.datasets.expand import expand_datasets
from cfgkit.datasets.expanded import to_data
from cfgkit.datasets.listing import DS_ITEM, NAME
from cfgkit.datasets.values import keys_of, literal, peek, written_texts
from cfgkit.errors import CfgkitError, CfgkitWarning, printable
from cfgkit.resolving import as_written, is_list, values_of
from cfgkit.wording import first_line

# A section may use a resolver on itself. These are the calls under way, so that such a loop ends.
_under_way: ContextVar[tuple[tuple[str, str], ...]] = ContextVar("resolver calls", default=())


def dataset_names(root: Any, key: str) -> ListConfig:
    with _once("names", key, CfgkitError("its names depend on themselves", "write the names out", key=key)):
        return ListConfig(literal(expand_datasets(select_section(behind_view(root), key)).names))


def expanded_section(root: Any, key: str) -> DictConfig:
    remedy = "keep the section under another key, and give ${cfgkit.datasets:…} that key"
    with _once("datasets", key, CfgkitError("is expanded from itself", remedy, key=key)):
        section = _before_resolving(select_section(behind_view(root), key), key)
        return create(as_written(to_data(expand_datasets(section))), {"allow_objects": True})


def select_section(root: Any, key: str) -> DictConfig:
    try:
        section = OmegaConf.select(root, str(key), throw_on_missing=True)
    except OmegaConfBaseException as error:
        raise CfgkitError(first_line(error), "give the section a value", key=key) from None
    if not isinstance(section, DictConfig):
        raise CfgkitError("is no dataset section", "give a key such as model.validation_ds", key=key)
    return section


@contextmanager
def _once(resolver: str, key: str, loop: CfgkitError) -> Iterator[None]:
    if (resolver, key) in _under_way.get():
        raise loop
    token = _under_way.set((*_under_way.get(), (resolver, key)))
    try:
        yield
    finally:
        _under_way.reset(token)


def _before_resolving(section: DictConfig, key: str) -> DictConfig:
    """`OmegaConf.resolve` works in place from the top down, so it may have reached the section first."""
    if any("${" in text for _, _, text in written_texts(section)):
        return section
    if (composed := composed_config()) is not None:
        with suppress(CfgkitError):
            original = select_section(composed, key)
            if values_of(original) == values_of(section):  # or the app has changed it since
                return original
    _warn_of_a_copied_list(section, key)
    return section


def _warn_of_a_copied_list(section: DictConfig, key: str) -> None:
    """A second key with the same list is what `path: ${.splits}` leaves once it is resolved."""
    lists = {name: section[name] for name in keys_of(section) if is_list(peek(section, name))}
    listed = DS_ITEM if DS_ITEM in lists else str(peek(section, DS_ITEM))
    for name, entries in lists.items():
        if name not in (listed, NAME) and listed in lists and entries == lists[listed]:
            problem = f"holds the whole list of `{listed}`, as if it was resolved before it was expanded"
            remedy = "if it was a reference, move the section below the ${cfgkit.datasets:…} that names it"
            warnings.warn(printable(f"{key}.{name}: {problem}; {remedy}"), CfgkitWarning, stacklevel=2)
