"""Finding the dataset sections of a whole config."""

from collections.abc import Iterator

from omegaconf import Container, DictConfig

from cfgkit._compat.omegaconf_internals import child_containers
from cfgkit.datasets.listing import DS_ITEM
from cfgkit.datasets.monitored import INDEX_KEYS
from cfgkit.datasets.values import peek
from cfgkit.syntax.resolving import dotted

_SECTION_KEYS = ("validation_ds", "test_ds")


def find_sections(config: Container) -> Iterator[tuple[str, DictConfig]]:
    """Each `validation_ds` and `test_ds`, and each mapping with a key that only sections have."""
    sections = _SECTION_KEYS if isinstance(config, DictConfig) else ()
    if isinstance(config, DictConfig):
        keys = config.keys()
        if any(key in keys for key in (DS_ITEM, *INDEX_KEYS)):
            yield dotted(config), config
            return
        for key in sections:
            if key in keys and isinstance(section := peek(config, key), DictConfig):
                yield dotted(config, key), section
    for key, child in child_containers(config):
        if key not in sections and dotted(config, key) != "hydra":
            yield from find_sections(child)
