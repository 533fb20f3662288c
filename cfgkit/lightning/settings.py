"""A setting such as `batch_size`, wherever a model and its datamodule keep it."""

from collections.abc import Mapping
from contextlib import nullcontext, suppress
from typing import Any, NamedTuple

from omegaconf import DictConfig, read_write

from cfgkit.errors import CfgkitError
from cfgkit.plumbing.wording import first_line

_NO_DEFAULT: Any = object()


class _NoSettingError(CfgkitError, AttributeError):
    pass


class Setting(NamedTuple):
    place: Any
    key: str

    def get(self) -> Any:
        return self.place[self.key] if isinstance(self.place, Mapping) else getattr(self.place, self.key)

    def set(self, value: Any) -> None:
        place: Any = self.place
        if isinstance(self.place, Mapping):
            with read_write(place) if isinstance(place, DictConfig) else nullcontext():
                place[self.key] = value
        else:
            setattr(place, self.key, value)


def has(model: Any, name: str, *, datamodule: Any = None) -> bool:
    """Whether the model, its `hparams`, the datamodule or its `hparams` has the setting."""
    return bool(_holders(model, name, datamodule))


def find(model: Any, name: str, default: Any = _NO_DEFAULT, *, datamodule: Any = None) -> Any:
    """The value in the first of those places that has it."""
    if holders := _holders(model, name, datamodule):
        return holders[0].get()
    if default is _NO_DEFAULT:
        raise _absent(model, name)
    return default


def assign(model: Any, name: str, value: Any, *, datamodule: Any = None) -> None:
    """Set it in every place that has it, or in none."""
    before = [(holder, holder.get()) for holder in _holders(model, name, datamodule)]
    if not before:
        raise _absent(model, name)
    refused = []
    for holder, _ in before:
        try:
            holder.set(value)
        except (AttributeError, TypeError, ValueError) as error:
            refused.append((holder, error))
    # A property without a setter is fine if it reads from one of the other places.
    for holder, reason in refused:
        if holder.get() is not value and holder.get() != value:
            for each, old in before:
                with suppress(AttributeError, TypeError, ValueError):
                    each.set(old)
            problem = f"cannot be set on {type(holder.place).__name__} ({first_line(reason)})"
            raise CfgkitError(problem, "make it writable there", key=name)


def holders_in(owner: Any, name: str) -> list[Setting]:
    """Among `owner` and its `hparams`."""
    return [
        Setting(place, name)
        for place in (owner, getattr(owner, "hparams", None))
        if place is not None and (name in place if isinstance(place, Mapping) else hasattr(place, name))
    ]


def _holders(model: Any, name: str, datamodule: Any) -> list[Setting]:
    if datamodule is None:
        with suppress(RuntimeError, AttributeError):  # no trainer is attached
            datamodule = model.trainer.datamodule
    if datamodule is None:
        datamodule = getattr(model, "datamodule", None)
    return holders_in(model, name) + holders_in(datamodule, name)


def _absent(model: Any, name: str) -> CfgkitError:
    problem = f"is not in {type(model).__name__}, its hparams or its datamodule"
    return _NoSettingError(problem, "check the name, or pass datamodule=", key=name)
