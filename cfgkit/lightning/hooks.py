"""Running code around a module's hooks, whether or not its own hooks call `super()`."""

import functools
import inspect
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from cfgkit.lightning.star_args import has_room_for_the_index, is_index

Around = Callable[..., Any]
# Under this attribute, a surrounded hook has its class's own function, or None if it inherits one.
ORIGINAL = "_cfgkit_original"
_LIGHTNINGS = ("LightningModule", "ModelHooks", "DataHooks")


def surround(cls: type[Any], name: str, around: Around) -> None:
    """Make `module.name(*args)` call `around(module, hook, *args)`, where `hook` is the bound original."""
    own = vars(cls).get(name)

    def hook(self: Any, *args: Any, **kwargs: Any) -> Any:
        original = getattr(super(cls, self), name) if own is None else own.__get__(self, type(self))
        return around(self, original, *args, **kwargs)

    functools.update_wrapper(hook, getattr(cls, name), updated=())
    # Lightning would follow it to the original's signature, and demand a `dataloader_idx` there.
    del hook.__wrapped__  # type: ignore[attr-defined]
    setattr(hook, ORIGINAL, own)
    setattr(cls, name, hook)


def defines(cls: type[Any], name: str) -> bool:
    """Whether the hook is the user's, and is handed batches."""
    step = getattr(cls, name, None)
    return (
        step is not None
        and getattr(step, "__qualname__", "") not in [f"{base}.{name}" for base in _LIGHTNINGS]
        and "dataloader_iter" not in inspect.signature(step).parameters
    )


class BatchCalls:
    """Calls a step or a batch hook with those of the Trainer's arguments that it takes.

    A hook that takes `*args` gets them all, and usually hands them on to its parent's, which may take
    fewer. So does the wrapper of a subclass that has no hook of its own.
    """

    def __init__(self) -> None:
        self._handed: tuple[Any, ...] | None = None
        self._wishes: dict[Any, _Wish] = {}  # reading a signature takes longer than a small step

    def call(self, name: str, hook: Callable[..., Any], args: tuple[Any, ...]) -> Any:
        """`args` are all of the Trainer's, with the loader's index last."""
        key = name, getattr(hook, "__func__", None)
        if (wish := self._wishes.get(key)) is None or key[1] is None:
            wish = self._wishes[key] = _wish_of(name, hook, len(args))
        earlier, self._handed = self._handed, args if wish.takes_any_number else None
        try:
            given = [args[index] for index in wish.positions]
            return hook(*given, dataloader_idx=args[-1]) if wish.index_by_name else hook(*given)
        finally:
            self._handed = earlier

    def are_handed_on(self, args: tuple[Any, ...]) -> bool:
        """Whether these are the very arguments that a running `*args` hook was given."""
        return self._handed is not None and list(map(id, args)) == list(map(id, self._handed))


class _Wish(NamedTuple):
    positions: Sequence[int]
    index_by_name: bool = False
    takes_any_number: bool = False


def _wish_of(name: str, hook: Callable[..., Any], count: int) -> _Wish:
    parameters = inspect.signature(hook).parameters
    if "dataloader_idx" in parameters and any(each.kind is each.KEYWORD_ONLY for each in parameters.values()):
        return _Wish(range(count - 1), index_by_name=True)
    if _takes_any_number(hook):
        given = count if has_room_for_the_index(hook, count - 1) else count - 1
        return _Wish(range(given), takes_any_number=True)
    if not name.endswith("_step"):
        return _Wish(range(count if accepts(hook, count) else count - 1))
    names = [name for name, each in parameters.items() if each.kind <= each.POSITIONAL_OR_KEYWORD]
    if names[1:] == ["dataloader_idx"]:
        return _Wish((0, 2))
    return _Wish(range(3 if len(names) > 2 and is_index(parameters[names[2]]) else min(len(names), 2)))


def index_parameter(method: Callable[..., Any]) -> str:
    """The name under which a step or a batch hook, as its class has it, gets the loader's index."""
    parameters = list(inspect.signature(method, follow_wrapped=False).parameters.values())
    names = [each.name for each in parameters]
    if "batch_idx" in names[:-1] and "dataloader_idx" not in names:
        following = parameters[names.index("batch_idx") + 1]
    elif method.__name__.endswith("_step") and len(names) > 3 and "dataloader_idx" not in names:
        following = parameters[3]
    else:
        return "dataloader_idx"
    return following.name if following.kind <= following.POSITIONAL_OR_KEYWORD and is_index(following) else ""


def takes_loader_index(step: Callable[..., Any]) -> bool:
    """As Lightning asks it of a step that gets several loaders."""
    parameters = inspect.signature(step).parameters
    return _takes_any_number(step) or bool(parameters.keys() & {"dataloader_idx", "dataloader_iter"})


def accepts(hook: Callable[..., Any], count: int) -> bool:
    try:
        inspect.signature(hook).bind(*range(count))
    except TypeError:
        return False
    return True


def _takes_any_number(hook: Callable[..., Any]) -> bool:
    return any(each.kind is each.VAR_POSITIONAL for each in inspect.signature(hook).parameters.values())
