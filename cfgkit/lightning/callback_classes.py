"""One callback for `lightning.pytorch` and `pytorch_lightning`, each of which wants its own base class."""

from functools import cache
from importlib import import_module
from typing import Any


def as_callback(hooks: type, package: str) -> Any:
    return _class_for(hooks, package)()


@cache
def _class_for(hooks: type, package: str) -> type:
    def reduce(self: Any) -> tuple[Any, ...]:  # `ddp_spawn` pickles the Trainer
        return as_callback, (hooks, package), vars(self)

    bases = (hooks, import_module(package).Callback)
    return type(hooks.__name__, bases, {"__reduce__": reduce, "__module__": hooks.__module__})
