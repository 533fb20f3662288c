"""`instantiate` as it worked before Hydra 1.4. Written by `cfgkit migrate`; it is yours to edit.

Hydra 1.4 hands a constructor the original config, unresolved and locked, and no longer merges the
arguments into it. Once your constructors work with that, call Hydra's own and delete this file.
"""
# ruff: noqa

import copy
import functools
from typing import Any

import hydra
from hydra.errors import InstantiationException
from omegaconf import OmegaConf, SCMode
from omegaconf.errors import InterpolationToMissingValueError

WRAPS_ERRORS = True  # a constructor's error arrives as an InstantiationException
_OPEN = {"allow_objects": True}
_WHITELIST = "_execution_whitelist_"


def instantiate(config: Any, *args: Any, **kwargs: Any) -> Any:
    """As in Hydra 1.1 to 1.3: the keywords are merged into a resolved copy."""
    if config is None:
        return None
    allowed = {_WHITELIST: kwargs.pop(_WHITELIST)} if _WHITELIST in kwargs else {}
    if OmegaConf.is_config(config):
        node = copy.deepcopy(config)
    else:
        try:
            node = OmegaConf.structured(_as_data(config), flags=_OPEN)
        except ValueError as error:
            raise InstantiationException(f"Cannot instantiate {config!r}") from error
    node._set_flag(["allow_objects", "struct", "readonly"], [True, False, False])
    if kwargs and OmegaConf.is_dict(node):
        node.merge_with(_as_data(kwargs))
    _resolve(node)
    options = {"_convert_": "none", "_recursive_": True, "_partial_": False}
    given = node if OmegaConf.is_dict(node) else kwargs
    options = {name: given.pop(name, value) for name, value in options.items()}
    if options["_partial_"] and not OmegaConf.is_dict(node):
        raise InstantiationException("A list cannot be _partial_")
    return _build(node, options, allowed, args)


def instantiate_1_0(config: Any, *args: Any, **kwargs: Any) -> Any:
    """As in Hydra 1.0: nothing nested is built, and new keywords pass as they are."""
    if config is None:
        return None
    merged = [name for name in kwargs if name in config or name == _WHITELIST]
    own = {name: kwargs.pop(name) for name in merged}
    partial = instantiate(config, _partial_=True, _recursive_=False, **own)
    return _call(partial, args, kwargs, is_partial=False)


def _as_data(value: Any) -> Any:
    """A tuple used to be stored as a list, and `_target_` could be a class."""
    if isinstance(value, (list, tuple)):
        return [_as_data(item) for item in value]
    if not isinstance(value, dict):
        return value
    data = {key: _as_data(item) for key, item in value.items()}
    target: Any = data.get("_target_")
    if hasattr(target, "__qualname__"):
        data["_target_"] = f"{target.__module__}.{target.__qualname__}"
    return data


def _resolve(node: Any) -> None:
    """Unlike `OmegaConf.resolve`, this leaves a resolver's result as it is."""
    if node._is_none() or node._is_missing():
        return
    for key in list(node) if OmegaConf.is_dict(node) else range(len(node)):
        if OmegaConf.is_interpolation(node, key):
            try:
                value = node[key]
            except InterpolationToMissingValueError:
                value = "???"
            if not OmegaConf.is_config(value):
                node._get_node(key)._set_value(value, flags=_OPEN)
                continue
            value = copy.deepcopy(value)
            _resolve(value)
            node[key] = value
        elif OmegaConf.is_config(node._get_node(key)):
            _resolve(node._get_node(key))


def _build(node: Any, options: Any, allowed: Any, args: Any = ()) -> Any:
    if not OmegaConf.is_config(node):
        return node
    if node._is_none():
        return None
    if OmegaConf.is_dict(node):
        options = {name: node.get(name, value) for name, value in options.items()}
    if not all(isinstance(options[n], bool) for n in ("_recursive_", "_partial_")):
        raise TypeError("_recursive_ and _partial_ must be true or false")
    mode = getattr(options["_convert_"], "value", options["_convert_"])
    mode = str(mode).lower()
    inner = {**options, "_partial_": False}
    if not OmegaConf.is_dict(node):
        items = [_build(item, inner, allowed) for item in node]
        return OmegaConf.create(items, flags=_OPEN) if mode == "none" else items
    if "_target_" not in node:
        values = {key: _build(value, inner, allowed) for key, value in node.items()}
        return _as_mapping(values, node._metadata.object_type, mode)
    kwargs = {}
    for key in node:
        is_left_open = options["_partial_"] and OmegaConf.is_missing(node, key)
        if key not in ("_target_", *options) and not is_left_open:
            value = node[key]
            value = _build(value, inner, allowed) if options["_recursive_"] else value
            kwargs[key] = _converted(value, mode)
    configured = kwargs.pop("_args_", ())
    try:
        target = _find(node.get("_target_"), allowed)
        return _call(target, args or tuple(configured), kwargs, options["_partial_"])
    except InstantiationException as error:
        if node._get_full_key(None):
            error.args = (f"{error}\nfull_key: {node._get_full_key(None)}",)
        raise


def _as_mapping(values: Any, kind: Any, mode: str) -> Any:
    if mode == "all" or (mode != "none" and kind in (None, dict)):
        return values
    config = OmegaConf.create(values, flags=_OPEN)
    config._metadata.object_type = kind
    return OmegaConf.to_object(config) if mode == "object" else config


def _converted(value: Any, mode: str) -> Any:
    if mode == "none" or not OmegaConf.is_config(value):
        return value
    names = {"all": "DICT", "partial": "DICT_CONFIG", "object": "INSTANTIATE"}
    kind = SCMode[names[mode]]
    return OmegaConf.to_container(value, resolve=True, structured_config_mode=kind)


def _find(target: Any, allowed: Any) -> Any:
    """Hydra imports it, and checks it against the whitelist."""
    config = {"_target_": target, "_partial_": True}
    return hydra.utils.instantiate(config, **allowed)


def _call(target: Any, args: Any, kwargs: Any, is_partial: bool) -> Any:
    for value in (*args, *kwargs.values()):
        if OmegaConf.is_config(value) and value._get_flag("allow_objects"):
            value._set_parent(None)
    if is_partial:  # Hydra's own kind of partial cannot go into a checkpoint
        return functools.partial(target.func, *args, **kwargs)
    try:
        return target(*args, **kwargs)
    except Exception as error:
        if not WRAPS_ERRORS:
            raise
        name = getattr(target.func, "__qualname__", target.func)
        name = f"{getattr(target.func, '__module__', '')}.{name}"
        message = f"Error in call to target '{name}':\n{error!r}"
        raise InstantiationException(message) from error
