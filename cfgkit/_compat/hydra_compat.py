"""`instantiate` as it worked before Hydra 1.4. Written by `cfgkit migrate`; it is yours to edit.

Hydra 1.4 hands a constructor the original config, unresolved and locked, and no longer merges the
arguments into it. Once your constructors work with that, call Hydra's own and delete this file.
"""

import copy
import copyreg
import functools
import inspect
from typing import Any

import hydra
from omegaconf import OmegaConf


def instantiate(config: Any, *args: Any, **kwargs: Any) -> Any:
    """As in Hydra 1.1 to 1.3: the keywords are merged into a copy of the config, and that is resolved."""
    if config is None:
        return None
    options = {name: kwargs.pop(name) for name in ("_execution_whitelist_",) if name in kwargs}
    if OmegaConf.is_config(config):
        node = copy.deepcopy(config)
    else:
        node = OmegaConf.structured(_as_data(config), flags={"allow_objects": True})
    node._set_flag(["allow_objects", "struct", "readonly"], [True, False, False])
    if OmegaConf.is_dict(node):
        node.merge_with(_as_data(kwargs))
    else:
        options.update(kwargs)
    OmegaConf.resolve(node)
    node._set_parent(None)
    if "isolate" in inspect.signature(hydra.utils.instantiate).parameters:
        options["isolate"] = True  # or Hydra 1.4 locks the config while the constructor runs
        if any(map(OmegaConf.is_config, args)) and not node.get("_partial_"):  # those must not be copied
            node.pop("_args_", None)
            return hydra.utils.instantiate(node, _partial_=True, **options)(*args)
    return hydra.utils.instantiate(node, *args, **options)


def instantiate_1_0(config: Any, *args: Any, **kwargs: Any) -> Any:
    """As in Hydra 1.0: nothing nested is built, and a keyword that the config lacks is passed as it is."""
    if config is None:
        return None
    merged = {
        name: kwargs.pop(name) for name in list(kwargs) if name in config or name == "_execution_whitelist_"
    }
    return instantiate(config, _partial_=True, _recursive_=False, **merged)(*args, **kwargs)


def _as_data(value: Any) -> Any:
    """OmegaConf used to store a tuple as a list, and Hydra took a class as `_target_`."""
    if isinstance(value, (list, tuple)):
        return [_as_data(item) for item in value]
    if not isinstance(value, dict):
        return value
    data = {key: _as_data(item) for key, item in value.items()}
    if hasattr(data.get("_target_"), "__qualname__"):
        data["_target_"] = f"{data['_target_'].__module__}.{data['_target_'].__qualname__}"
    return data


def _pickle_as_partial(deferred: Any) -> Any:
    return functools.partial(deferred.func, *deferred.args, **deferred.keywords).__reduce__()


# What `_partial_` gives is now a class of Hydra's own, which cannot go into a checkpoint.
for _kind in functools.partial.__subclasses__():
    if _kind.__module__.startswith("hydra."):
        copyreg.pickle(_kind, _pickle_as_partial)
