"""Reading a job's values before the job runs, without calling a resolver that could tell the difference."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from omegaconf import DictConfig, OmegaConf

from cfgkit._compat.omegaconf_internals import resolvers_replaced

# These give the same at any time, and change nothing. Any other may count, draw or write.
_HARMLESS = ("now", "python_version")
_OURS = ("bool", "dataset_names", "datasets", "glob", "load", "satisfies", "version")


class NotYetKnown(Exception):
    pass


@contextmanager
def reading_early(hydra: DictConfig, left_alone: list[str]) -> Iterator[None]:
    """Each use of another resolver raises, and is added to `left_alone`."""

    registered: set[str] = set()

    def stand_in(name: str, arguments: tuple[Any, ...]) -> Any:
        if name.startswith(("oc.", "cfgkit.")) and name not in registered:
            raise LookupError(f"there is no resolver `{name}`")
        try:
            value = OmegaConf.select(hydra, arguments[0], throw_on_missing=True) if name == "hydra" else None
        except Exception:
            value = None
        if value is None:
            left_alone.append(name)
            raise NotYetKnown
        return value

    def is_kept(name: str) -> bool:
        registered.add(name)
        return name in _HARMLESS or name.startswith("oc.") or name in (f"cfgkit.{each}" for each in _OURS)

    with resolvers_replaced(is_kept, stand_in):
        yield
