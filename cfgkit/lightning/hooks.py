"""Running code around a module's hooks, whether or not its own hooks call `super()`."""

import functools
import inspect
from collections.abc import Callable
from typing import Any

Around = Callable[..., Any]


def surround(cls: type[Any], name: str, around: Around) -> None:
    """Make `module.name(*args)` call `around(module, hook, *args)`, where `hook` is the bound original."""
    own = vars(cls).get(name)

    def hook(self: Any, *args: Any, **kwargs: Any) -> Any:
        original = getattr(super(cls, self), name) if own is None else own.__get__(self, type(self))
        return around(self, original, *args, **kwargs)

    functools.update_wrapper(hook, getattr(cls, name), updated=())
    # Lightning would follow it to the original's signature, and demand a `dataloader_idx` there.
    del hook.__wrapped__  # type: ignore[attr-defined]
    setattr(cls, name, hook)


def defines(cls: type[Any], name: str) -> bool:
    """Whether the hook is the user's, and is handed batches."""
    step = getattr(cls, name, None)
    return (
        step is not None
        and getattr(step, "__qualname__", "") not in (f"LightningModule.{name}", f"ModelHooks.{name}")
        and "dataloader_iter" not in inspect.signature(step).parameters
    )


class BatchCalls:
    """Calls a step or a batch hook with those of the Trainer's arguments that it takes.

    A hook that takes `*args` gets them all, and usually hands them on to its parent's, which may take
    fewer. So does the wrapper of a subclass that has no hook of its own.
    """

    def __init__(self) -> None:
        self._handed: tuple[Any, ...] | None = None

    def call(self, name: str, hook: Callable[..., Any], args: tuple[Any, ...]) -> Any:
        """`args` are all of the Trainer's, with the loader's index last."""
        earlier = self._handed
        self._handed = args if _takes_any_number(hook) else None
        try:
            if name.endswith("_step"):
                return _call_step(hook, *args)
            return _call_batch_hook(hook, args[:-1], args[-1])
        finally:
            self._handed = earlier

    def are_handed_on(self, args: tuple[Any, ...]) -> bool:
        """Whether these are the very arguments that a running `*args` hook was given."""
        return self._handed is not None and list(map(id, args)) == list(map(id, self._handed))


def takes_loader_index(step: Callable[..., Any]) -> bool:
    """As Lightning asks it of a step that gets several loaders."""
    parameters = inspect.signature(step).parameters
    return _takes_any_number(step) or bool(parameters.keys() & {"dataloader_idx", "dataloader_iter"})


def _takes_any_number(hook: Callable[..., Any]) -> bool:
    return any(each.kind is each.VAR_POSITIONAL for each in inspect.signature(hook).parameters.values())


def _call_step(step: Callable[..., Any], batch: Any, batch_idx: int, dataloader_idx: int) -> Any:
    """Call a step with as many of the three as it takes."""
    parameters = inspect.signature(step).parameters
    if "dataloader_idx" in parameters and any(each.kind is each.KEYWORD_ONLY for each in parameters.values()):
        return step(batch, batch_idx, dataloader_idx=dataloader_idx)
    names = [name for name, each in parameters.items() if each.kind <= each.POSITIONAL_OR_KEYWORD]
    if names[1:] == ["dataloader_idx"]:
        return step(batch, dataloader_idx)
    if _takes_any_number(step):
        return step(batch, batch_idx, dataloader_idx)
    # A third parameter with a default and another name, such as `prefix="val"`, is the step's own.
    wants_index = len(names) > 2 and (
        names[2].endswith("idx") or parameters[names[2]].default is inspect.Parameter.empty
    )
    return step(*(batch, batch_idx, dataloader_idx)[: 3 if wants_index else min(len(names), 2)])


def _call_batch_hook(hook: Callable[..., Any], args: tuple[Any, ...], dataloader_idx: int) -> Any:
    """Call `on_…_batch_start` or `on_…_batch_end` with the index, if it takes one."""
    try:
        inspect.signature(hook).bind(*args, dataloader_idx)
    except TypeError:
        return hook(*args)
    return hook(*args, dataloader_idx)
