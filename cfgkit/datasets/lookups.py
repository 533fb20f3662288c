"""The values of `${cfgkit.datasets:KEY}` and `${cfgkit.dataset_names:KEY}`."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from omegaconf import DictConfig, ListConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from cfgkit._compat.omegaconf_internals import behind_view, create
from cfgkit.datasets.expand import expand_datasets
from cfgkit.datasets.expanded import to_data
from cfgkit.datasets.values import literal
from cfgkit.errors import CfgkitError
from cfgkit.plumbing.wording import first_line
from cfgkit.syntax.resolving import as_written

# A section may use a resolver on itself. These are the calls under way, so that such a loop ends.
_under_way: ContextVar[tuple[tuple[str, str], ...]] = ContextVar("resolver calls", default=())


def dataset_names(root: Any, key: str) -> ListConfig:
    with _once("names", key, CfgkitError("its names depend on themselves", "write the names out", key=key)):
        return ListConfig(literal(expand_datasets(select_section(behind_view(root), key)).names))


def expanded_section(root: Any, key: str) -> DictConfig:
    remedy = "keep the section under another key, and give ${cfgkit.datasets:…} that key"
    with _once("datasets", key, CfgkitError("is expanded from itself", remedy, key=key)):
        datasets = expand_datasets(select_section(behind_view(root), key))
        return create(as_written(to_data(datasets)), {"allow_objects": True})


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
