"""Log what `instantiate` passes to its target. Each Hydra release makes that call in another place."""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable
from typing import Any

from . import frames, log, nodes
from .settings import SETTINGS


def _call(call: Callable[[], Any], target: Any, args: Any, kwargs: dict[str, Any]) -> Any:
    site = frames.site_of(sys._getframe(), frames.PROJECT)
    if site is None:
        return call()  # Hydra builds a launcher or the like
    arguments = {**{f"#{index}": value for index, value in enumerate(args, 1)}, **kwargs}
    pairs = [[str(key), nodes.describe(value)] for key, value in arguments.items()]
    log.use("call", site, (_name_of(target),), ["mapping", "arguments", pairs])
    try:
        return call()
    except Exception:
        log.write("raised", place=site[:2])
        raise


def _name_of(target: Any) -> str:
    """Without the modules in between, which a library may rename from one release to the next."""
    package = str(getattr(target, "__module__", None) or "").partition(".")[0]
    name = str(getattr(target, "__qualname__", type(target).__name__))
    return name if package in ("", "__main__", "__mp_main__") else f"{package.lstrip('_')}.{name}"


def _watch_helper(module: Any) -> None:
    """`hydra_compat` asks Hydra only to find a target, and makes the call itself."""
    if frames.project_file(module.__file__) not in SETTINGS["added"]:
        return
    call = module._call

    def logged(target: Any, args: Any, kwargs: dict[str, Any], is_partial: bool) -> Any:
        if is_partial and sys._getframe(3).f_code.co_name == "instantiate_1_0":
            return call(target, args, kwargs, is_partial)  # its second step has all the arguments
        every = {**target.keywords, **kwargs, **({"_partial_": True} if is_partial else {})}
        return _call(
            lambda: call(target, args, kwargs, is_partial), target.func, (*target.args, *args), every
        )

    module._call = logged


def _is_lookup_of_helper() -> bool:
    frame: Any = sys._getframe(2)
    while frames.owner_of(frame)[0] == frames.HYDRA:
        frame = frame.f_back
    return frames.owner_of(frame)[0] == frames.HELPER


def _stand_in(target: Any) -> Callable[..., Any]:
    return lambda *args, **kwargs: _call(lambda: target(*args, **kwargs), target, args, kwargs)


def _watch_0_11(module: Any) -> None:
    if hasattr(module, "call"):
        return  # a later release
    get_class = module.get_class

    @functools.wraps(get_class)
    def get_class_or_stand_in(path: str) -> Any:
        is_for_instantiate = sys._getframe(1).f_code is module.instantiate.__code__
        return _stand_in(get_class(path)) if is_for_instantiate else get_class(path)

    module.get_class = get_class_or_stand_in


def _watch_1_0(module: Any) -> None:
    def with_stand_in(function: Callable[..., Any]) -> Callable[..., Any]:
        def call(*args: Any, **kwargs: Any) -> Any:
            if not args:
                return function(**kwargs)  # Hydra builds one of its plugins
            return function(_stand_in(args[0]), *args[1:], **kwargs)

        return call

    for name in ("_instantiate_class", "_call_callable"):
        if hasattr(module, name):
            setattr(module, name, with_stand_in(getattr(module, name)))


def _watch_1_1_and_later(module: Any) -> None:
    """These check the target against a list of allowed ones, so it cannot be replaced by a stand-in."""
    call_target = module._call_target
    takes_them_packed = call_target.__code__.co_argcount > 1  # from Hydra 1.1.2

    @functools.wraps(call_target)
    def logged(*given: Any, **named: Any) -> Any:
        if _is_lookup_of_helper():
            return call_target(*given, **named)
        if takes_them_packed:
            bound = {**dict(zip(call_target.__code__.co_varnames, given)), **named}  # noqa: B905
            target, args, kwargs = bound["_target_"], bound["args"], dict(bound["kwargs"])
            if bound["_partial_"]:
                kwargs["_partial_"] = True
        else:
            target, args, kwargs = given[0], given[1:], dict(named)
        configured = kwargs.pop("_args_", ())
        if nodes.is_node(configured):
            configured = nodes.content(configured)
        if not args and isinstance(configured, (list, tuple)):
            args = configured
        return _call(lambda: call_target(*given, **named), target, args, kwargs)

    module._call_target = logged


HOOKS: dict[str, Callable[[Any], None]] = {
    "hydra.utils": _watch_0_11,
    "hydra._internal.utils": _watch_1_0,
    "hydra._internal.instantiate._instantiate2": _watch_1_1_and_later,
    "hydra_compat": _watch_helper,
}
