"""Building objects from the short names that PaddleSeg and template JSON put under `type`."""

import inspect
import warnings
from collections.abc import Callable, Iterator, Mapping
from difflib import get_close_matches
from types import ModuleType
from typing import Any, TypeVar, overload

from hydra.errors import InstantiationException
from omegaconf import OmegaConf

from cfgkit._compat import differences
from cfgkit._compat.omegaconf_internals import create, key_path
from cfgkit.errors import CfgkitError, CfgkitWarning, printable
from cfgkit.objects.targets import HYDRAS_KEYS, TARGET, import_path, name_of, text_argument
from cfgkit.syntax.resolving import as_written, own_errors, values_of

Item = TypeVar("Item", bound=Callable[..., Any] | ModuleType)
TYPE, ARGS = "type", "args"
_DIALECTS = ("paddleseg", "template-json")
_OBJECTS = {"allow_objects": True}


class Registry(Mapping[str, Callable[..., Any]]):
    """Classes and functions by their short names, from which it builds the `type` nodes of a config.

    Without a dialect, a node with an `args` mapping is read as template JSON, and any other as PaddleSeg.
    """

    def __init__(self, *items: Callable[..., Any] | ModuleType, dialect: str | None = None) -> None:
        if dialect not in (None, *_DIALECTS):
            raise CfgkitError(f"unknown dialect {dialect!r}", f"use {' or '.join(_DIALECTS)}")
        self._dialect = dialect
        self._known: dict[str, Callable[..., Any]] = {}
        for item in items:
            if item is None or isinstance(item, str):  # `register` would take it for a decorator's name
                raise _unregistrable(item)
            self.register(item)

    def __getitem__(self, name: str) -> Callable[..., Any]:
        return self._known[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._known)

    def __len__(self) -> int:
        return len(self._known)

    @overload
    def register(self, item: Item, /, name: str | None = None) -> Item: ...
    @overload
    def register(self, item: str | None = None, /, name: str | None = None) -> Callable[[Item], Item]: ...
    def register(self, item: Any = None, /, name: str | None = None) -> Any:
        """Add a class, a function, or the public ones of a module. It is also a decorator."""
        if item is None or isinstance(item, str):
            return lambda decorated: self.register(decorated, item or name)
        if isinstance(item, ModuleType):
            # Two modules may well offer one and the same class.
            new = {key: each for key, each in _offered_by(item).items() if self._known.get(key) is not each}
        elif callable(item) and (name or hasattr(item, "__name__")):
            new = {name or item.__name__: item}
        else:
            raise _unregistrable(item)
        for key in sorted(new.keys() & self._known.keys()):
            problem = f"{key} is registered twice, as {name_of(self[key])} and {name_of(new[key])}"
            raise CfgkitError(problem, "give one of them another name=")
        self._known.update(new)
        return item

    def targets(self, cfg: Any) -> Any:
        """A resolved copy, with each `type` node whose name is known written as `_target_`."""
        data, path = _read(cfg)
        return OmegaConf.create(self._convert(data, path, []), flags=_OBJECTS)

    def build(self, node: Any, /, *args: Any, **kwargs: Any) -> Any:
        """The object that `node` describes. `args` and `kwargs` reach its constructor untouched."""
        data, path = _read(node, complete=True)
        where = ".".join(path) or None
        if not isinstance(data, dict) or not (TYPE in data or TARGET in data):
            raise CfgkitError("has no `type`", "pass the node that names the class", key=where)
        if TARGET not in data and not self._knows(data):
            names = {name.lower(): name for name in self}
            near = [names[each] for each in get_close_matches(str(data[TYPE]).lower(), names, cutoff=0.5)]
            remedy = f"the nearest are {', '.join(near)}" if near else "register it first"
            raise CfgkitError(f"{data[TYPE]!r} is not registered", remedy, key=".".join((*path, TYPE)))
        used: list[str] = ["urllib.parse.unquote"]  # the targets for Hydra 1.4's whitelist
        config = as_written(data, text_argument) if TARGET in data else self._object(data, path, used, True)
        for key in sorted(kwargs.keys() & config.keys()):
            problem = "is given both by the config and by the caller"
            raise CfgkitError(problem, "remove one of the two", key=".".join((*path, key)))
        if TARGET not in data:
            _check_call(self[data[TYPE]], args, {**config, **kwargs}, where)
        used += [name_of(each) for each in self.values()] if TARGET in data else []
        # Hydra only prepares the call. Given the caller's lists and dataclasses, it would make them configs.
        try:
            constructor = differences.instantiate(
                create(config, _OBJECTS), used, _convert_="all", _partial_=True
            )
        except InstantiationException as error:
            problem = f"Hydra cannot build it ({' '.join(str(error).splitlines())})"
            raise CfgkitError(problem, "correct the config", key=where) from error
        return constructor(*args, **kwargs)

    def _knows(self, data: Any) -> bool:
        return isinstance(data, dict) and isinstance(data.get(TYPE), str) and data[TYPE] in self

    def _is_template(self, data: dict[Any, Any]) -> bool:
        return isinstance(data.get(ARGS), dict) if self._dialect is None else self._dialect == "template-json"

    def _convert(self, data: Any, path: tuple[str, ...], used: list[str], *, has_room: bool = False) -> Any:
        if self._knows(data):
            if (ignored := self._ignored(data)) and not has_room:
                place, keys = ".".join(path) or "the root", ", ".join(map(str, ignored))
                message = f"{place}: {keys} beside `args` is left out, as it never reached the constructor"
                warnings.warn(printable(message), CfgkitWarning, stacklevel=3)
            return self._object(data, path, used)
        if isinstance(data, list):
            return [self._convert(item, (*path, str(index)), used) for index, item in enumerate(data)]
        if not isinstance(data, dict):
            return as_written(data)
        converted = {}
        for key, value in data.items():
            has_room = f"{key}_meta" not in data
            converted[key] = self._convert(value, (*path, str(key)), used, has_room=has_room)
            if has_room and self._knows(value) and (ignored := self._ignored(value)):
                converted[f"{key}_meta"] = as_written(ignored)
        return converted

    def _ignored(self, data: dict[Any, Any]) -> dict[Any, Any]:
        """The keys beside `args`, which never reached the constructor."""
        return {k: v for k, v in data.items() if k not in (TYPE, ARGS)} if self._is_template(data) else {}

    def _object(
        self, data: dict[Any, Any], path: tuple[str, ...], used: list[str], builds: bool = False
    ) -> dict[Any, Any]:
        target = self[data[TYPE]]
        used.append(name_of(target))

        def argument(value: Any, *keys: Any) -> Any:
            place = (*path, *map(str, keys))
            if not self._knows(value):
                return as_written(value, text_argument)
            nested = self._object(value, place, used, builds)
            if builds:
                _check_call(self[value[TYPE]], (), nested, ".".join(place))
            return nested

        if not self._is_template(data):  # PaddleSeg builds direct values, and the items of direct lists
            arguments = {
                key: [argument(each, key, index) for index, each in enumerate(value)]
                if isinstance(value, list)
                else argument(value, key)
                for key, value in data.items()
                if key != TYPE
            }
        elif isinstance(data.get(ARGS), dict):
            arguments = as_written(data[ARGS], text_argument)
        else:
            raise CfgkitError("has no `args` mapping", 'write "args": {}', key=".".join(path))
        return {TARGET: import_path(target) or target, **arguments}


def _unregistrable(item: Any) -> CfgkitError:
    return CfgkitError(f"{item!r} cannot be registered", "give a class, a function or a module")


def _read(cfg: Any, *, complete: bool = False) -> tuple[Any, tuple[str, ...]]:
    if isinstance(cfg, dict | list):
        with own_errors():  # OmegaConf 2.3 refuses the OrderedDict that pytorch-template reads
            cfg = OmegaConf.create(as_written(cfg, lambda text: text), flags=_OBJECTS)
    if not OmegaConf.is_config(cfg):
        raise CfgkitError(f"{cfg!r} is no config node", "pass a mapping, such as cfg.model")
    return values_of(cfg, complete=complete), key_path(cfg)


def _check_call(target: Any, args: tuple[Any, ...], kwargs: dict[Any, Any], where: str | None) -> None:
    try:
        signature = inspect.signature(target)
    except (TypeError, ValueError):
        return  # some built-in classes have none
    try:
        signature.bind(*args, **{str(key): None for key in kwargs if key not in HYDRAS_KEYS})
    except TypeError as error:
        remedy = f"it takes {', '.join(signature.parameters) or 'no arguments'}"
        raise CfgkitError(f"{name_of(target)}: {error}", remedy, key=where) from None


def _offered_by(module: ModuleType) -> dict[str, Any]:
    """The module's classes and functions: those in `__all__`, or else its own package's public ones."""
    declared = getattr(module, "__all__", None)
    members = {name: getattr(module, name, None) for name in declared or dir(module)}
    package = module.__name__.partition(".")[0]
    return {
        name: member
        for name, member in members.items()
        if (inspect.isclass(member) or inspect.isroutine(member))
        and (declared or (name[0] != "_" and str(member.__module__).partition(".")[0] == package))
    }
