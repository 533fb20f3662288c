"""`@capture_args` and `config_of`: from an object back to the config that builds it."""

import dataclasses
import inspect
import warnings
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import wrapt
from omegaconf import DictConfig

from cfgkit._compat.omegaconf_internals import create
from cfgkit.errors import CfgkitError, CfgkitWarning, printable
from cfgkit.objects.storing import ATTRIBUTE, Stored, is_storable, store_call, stored_fields, stored_object

Decorated = TypeVar("Decorated", bound=Callable[..., Any])


def capture_args(target: Decorated) -> Decorated:
    """On a class or on its `__init__`: record the arguments of each construction, for `config_of`.

    Subclasses are covered too, and the outermost call counts.
    """
    if not callable(target):
        raise CfgkitError(f"{target!r} has no arguments to capture", "decorate a class or its __init__")
    if not isinstance(target, type):
        return cast(Decorated, _CapturingInit(target, _capture))
    _wrap_init(target, inherited=True)
    _follow_subclasses(target)
    return cast(Decorated, target)


def config_of(instance: Any) -> DictConfig:
    """A `_target_` config from which `instantiate` builds an equal object.

    An argument that cannot be stored becomes `???`, with a `CfgkitWarning`.
    """
    name = type(instance).__name__
    if (stored := stored_object(instance)) is None:
        remedy = "decorate the class with @capture_args; one with __slots__ needs `__dict__` among them"
        raise CfgkitError(f"the arguments of this {name} were not captured", remedy)
    config, lost = stored
    for argument in lost:
        warnings.warn(printable(f"{name}: cannot store {argument}; fill it in"), CfgkitWarning, stacklevel=2)
    return create(config)


class _CapturingInit(wrapt.FunctionWrapper):  # type: ignore[type-arg]
    def __set_name__(self, owner: type, name: str) -> None:
        _follow_subclasses(owner)


def _wrap_init(cls: Any, *, inherited: bool = False) -> None:
    own = vars(cls).get("__init__")
    if own is None and inherited:
        own = _passing_on(cls)
    if own is not None and not isinstance(own, _CapturingInit):
        cls.__init__ = _CapturingInit(own, _capture)


def _wrap_post_init(cls: Any) -> None:
    own = vars(cls).get("__post_init__")

    def post_init(self: Any, /, *args: Any, **kwargs: Any) -> None:
        # At this point the fields are still what the constructor was given.
        if type(self) is cls and ATTRIBUTE not in getattr(self, "__dict__", [ATTRIBUTE]):
            with suppress(AttributeError):  # a constructor of its own has not set them yet
                vars(self)[ATTRIBUTE] = stored_fields(self)
        (own.__get__(self) if own else super(cls, self).__post_init__)(*args, **kwargs)

    cls.__post_init__ = post_init


def _passing_on(cls: Any) -> Any:
    """A constructor for a class that has none. It calls `super()`, so multiple inheritance still works."""

    def init(self: Any, /, *args: Any, **kwargs: Any) -> None:
        super(cls, self).__init__(*args, **kwargs)

    init.__signature__ = inspect.signature(cls.__init__)  # type: ignore[attr-defined]
    return init


def _follow_subclasses(base: Any) -> None:
    own = vars(base).get("__init_subclass__")

    def hook(cls: Any, /, **kwargs: Any) -> None:
        (own.__get__(None, cls) if own else super(base, cls).__init_subclass__)(**kwargs)
        _wrap_init(cls)
        # `@dataclass` adds its `__init__` after this hook has run, so record in `__post_init__` instead.
        if "__init__" not in vars(cls) and hasattr(cls, "__post_init__"):
            _wrap_post_init(cls)

    base.__init_subclass__ = classmethod(hook)


def _capture(init: Any, instance: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    function, given = getattr(init, "__func__", init), args
    if instance is None:  # called as a plain function, under another decorator
        instance, given = args[0], args[1:]
    outermost = inspect.unwrap(inspect.getattr_static(type(instance), "__init__"))
    if inspect.unwrap(function) is not outermost or not hasattr(instance, "__dict__"):
        return init(*args, **kwargs)
    try:
        bound = inspect.signature(function).bind(instance, *given, **kwargs)
    except TypeError:
        return init(*args, **kwargs)  # the arguments do not fit: let Python say how
    if made := _from_factories(instance, bound):  # made here, so the object gets the recorded values
        kwargs = {**kwargs, **made}
        bound.arguments.update(made)
    stored = _store(type(instance), bound)  # first, since the constructor may change what it was given
    result = init(*args, **kwargs)
    vars(instance)[ATTRIBUTE] = stored
    return result


def _from_factories(instance: Any, bound: inspect.BoundArguments) -> dict[str, Any]:
    """Values for the fields with a `default_factory`, whose default in the signature is a placeholder."""
    parameters = bound.signature.parameters
    return {
        field.name: field.default_factory()
        for field in (dataclasses.fields(instance) if dataclasses.is_dataclass(instance) else ())
        if callable(field.default_factory)
        and field.name in parameters.keys() - bound.arguments.keys()
        and repr(parameters[field.name].default) == "<factory>"
    }


def _store(cls: type, bound: inspect.BoundArguments) -> Stored:
    given = set(bound.arguments)
    bound.apply_defaults()
    parameters = bound.signature.parameters.values()
    by_position = any(each.kind is each.VAR_POSITIONAL and bound.arguments[each.name] for each in parameters)
    args, kwargs = [], {}
    for index, parameter in enumerate(parameters):
        name, value = parameter.name, bound.arguments[parameter.name]
        if parameter.kind is parameter.VAR_POSITIONAL:
            args += value
        elif parameter.kind is parameter.VAR_KEYWORD:
            kwargs.update(value)
        elif parameter.kind is parameter.POSITIONAL_ONLY or (
            parameter.kind is parameter.POSITIONAL_OR_KEYWORD and (by_position or index == 0)
        ):
            args.append(value)
        elif name in given or is_storable(value):  # a default that cannot be stored will be there again
            kwargs[name] = value
    return store_call(cls, args[1:], kwargs)
