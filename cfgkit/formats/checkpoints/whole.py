"""`load_checkpoint`: a whole checkpoint, with real tensors and today's configs.

cfgkit builds only the configs. It takes them out of the pickle, and hands the rest to
`torch.load`, so that torch alone decides what else is safe to build.
"""

import os
import pickle
import pkgutil
import re
from collections.abc import Callable, Iterable
from enum import Enum
from functools import reduce
from importlib.util import find_spec
from types import ModuleType
from typing import Any, BinaryIO

from omegaconf import Container, DictConfig

from cfgkit._compat import torch_internals
from cfgkit._compat.omegaconf_nodes import replace_values, sealed
from cfgkit.errors import CfgkitError
from cfgkit.formats.arguments import hydra_settings, path_of
from cfgkit.formats.checkpoints import layouts
from cfgkit.formats.checkpoints.files import SavedObject, opened, read_saved, refuse_files_without_a_config
from cfgkit.formats.checkpoints.rebuilding import Rebuilder
from cfgkit.formats.checkpoints.rewriting import rewritten
from cfgkit.formats.checkpoints.saved_trees import PLAIN_VALUES
from cfgkit.formats.checkpoints.splicing import with_pickle
from cfgkit.formats.checkpoints.stand_ins import StandIn, class_name, is_stand_in_class, stand_in_class
from cfgkit.legacy.single.upgrade import warn_of
from cfgkit.plumbing.wording import first_line
from cfgkit.requirements.checking import satisfies
from cfgkit.syntax.yaml_nodes import KeyPath

_IF_TRUSTED = "if you trust the file, pass weights_only=False"
_SAFE_TORCH = "torch>=2.6"  # in earlier releases, `weights_only=True` has known holes


def load_checkpoint(
    path: str | os.PathLike[str],
    map_location: Any = None,
    *,
    weights_only: bool = True,
    dialect: str | None = None,
    keep: Iterable[str] = (),
    objects: Iterable[str] = (),
) -> Any:
    """What `torch.load` gives, with each config rebuilt and converted.

    `weights_only=False` runs the file's code, so it is for a file that you trust.
    `dialect`, `keep` and `objects` are those of `cfgkit.load`. The file is not changed.
    """
    file, settings = path_of(path), hydra_settings(dialect, keep, objects)
    is_trusted = weights_only is False
    if not find_spec("torch") or not (is_trusted or satisfies(_SAFE_TORCH)):
        remedy = "install it, or read only the config with cfgkit.load"
        raise CfgkitError(f"load_checkpoint needs {_SAFE_TORCH}", remedy, file=file)
    refuse_files_without_a_config(file)
    rebuilder = Rebuilder(settings, _imported_enum if is_trusted else _allowed_enum)
    with opened(file) as stream:
        load = _load_trusted if is_trusted else _load
        checkpoint = load(stream, read_saved(stream), rebuilder, map_location)
    warn_of([finding._replace(file=str(file)) for finding in dict.fromkeys(rebuilder.findings)])
    return checkpoint


def _allowed_enum(name: str) -> type[Enum] | None:
    found = torch_internals.allowed_by_user().get(name)
    return found if isinstance(found, type) and issubclass(found, Enum) else None


def _imported_enum(name: str) -> type[Enum] | None:
    try:
        found = pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError):
        return None
    return found if isinstance(found, type) and issubclass(found, Enum) else None


class _TakenOut:
    """The configs that cfgkit has taken out of a pickle, and rebuilt."""

    def __init__(self, rebuilder: Rebuilder) -> None:
        self.configs: dict[int, Container] = {}
        # The function that torch is to call for each config. No file can know its name.
        self.fetch = stand_in_class("cfgkit", f"config_{os.urandom(8).hex()}")
        self._rebuilder = rebuilder
        self._objects: dict[int, Any] = {}

    def pickle_of(self, checkpoint: Any) -> bytes:
        """A pair: the checkpoint, and by their ids the objects inside its configs, such as tensors."""
        while True:  # such an object may hold a further config
            known = len(self._objects)
            data = rewritten((checkpoint, self._objects), self._call_for)
            self.replace_objects(self._note_object)
            if len(self._objects) == known:
                return data

    def replace_objects(self, replace: Callable[[KeyPath, Any], Any]) -> None:
        for config in (*self.configs.values(), *self._rebuilder.roots):
            replace_values(config, replace)

    def _call_for(self, config: StandIn) -> tuple[Any, ...]:
        if id(config) not in self.configs:
            self.configs[id(config)] = self._rebuilder.config(config)
        return self.fetch, (id(config),)

    def _note_object(self, path: KeyPath, value: Any) -> Any:
        if not isinstance(value, PLAIN_VALUES):
            self._objects[id(value)] = value
        return value


def _load(stream: BinaryIO, saved: SavedObject, rebuilder: Rebuilder, map_location: Any) -> Any:
    import torch

    class_keys = _take_out_config_classes(saved.value)
    taken = _TakenOut(rebuilder)
    data = taken.pickle_of(saved.value)
    fetch = (lambda number: taken.configs[number], class_name(taken.fetch))
    with sealed(taken.configs.values()), torch.serialization.safe_globals([fetch]):
        try:
            rest = with_pickle(stream, saved, data)
            checkpoint, built = torch.load(rest, map_location, weights_only=True, mmap=False)
        except Exception as error:  # torch and the allowed classes may raise anything
            raise _refusal(error, data) from error
    taken.replace_objects(lambda _, value: built.get(id(value), value))
    for key in class_keys:
        checkpoint[key] = DictConfig
    return checkpoint


def _load_trusted(stream: BinaryIO, saved: SavedObject, rebuilder: Rebuilder, map_location: Any) -> Any:
    import torch

    taken = _TakenOut(rebuilder)
    data = taken.pickle_of(saved.value)

    class Unpickler(pickle.Unpickler):
        def find_class(self, module: str, name: str, /) -> Any:
            if f"{module}.{name}" == class_name(taken.fetch):
                return taken.configs.__getitem__
            if (module, name) == ("operator", "call"):  # which Python has only from 3.11 on
                return lambda function, *arguments: function(*arguments)
            outer, *inner = name.split(".")
            return reduce(getattr, inner, super().find_class(module, outer))

    loader: Any = ModuleType("cfgkit_pickle")
    loader.Unpickler, loader.load = Unpickler, pickle.load
    try:
        rest = with_pickle(stream, saved, data)
        checkpoint, built = torch.load(rest, map_location, loader, weights_only=False, mmap=False)
    except (ImportError, AttributeError) as error:
        problem = f"needs code that is not here ({first_line(error)})"
        raise CfgkitError(
            problem, "make that importable, or read only the config with cfgkit.load"
        ) from error
    except Exception as error:  # the file's classes may raise anything
        raise CfgkitError(f"torch cannot load it ({type(error).__name__}: {first_line(error)})") from error
    taken.replace_objects(lambda _, value: built.get(id(value), value))
    return checkpoint


def _take_out_config_classes(checkpoint: Any) -> list[Any]:
    """Lightning saves the class DictConfig itself, as `hparams_type`. The file must not get to call it."""
    entries = checkpoint.items() if isinstance(checkpoint, dict) else ()
    keys = [
        key for key, each in entries if is_stand_in_class(each) and class_name(each) == layouts.DICT_CONFIG
    ]
    for key in keys:
        checkpoint[key] = None
    return keys


def _refusal(error: Exception, data: bytes) -> CfgkitError:
    is_refusal = isinstance(error, pickle.UnpicklingError)
    if is_refusal and (names := torch_internals.names_not_allowed(data)):
        return _not_allowed(names)
    # torch wraps its safe loader's reason in a page of advice.
    reason = str(error.__context__ or error if is_refusal else error).partition("\n")[0]
    dtype = re.search(r"numpy\.dtypes\.\w+", reason)  # the pickle itself does not name this class
    if is_refusal and dtype:
        return _not_allowed([dtype[0]])
    if is_refusal:
        return CfgkitError(f"torch's safe loader cannot build a part of it ({reason})", _IF_TRUSTED)
    return CfgkitError(f"torch cannot load it ({reason})", "check map_location")


def _not_allowed(names: list[str]) -> CfgkitError:
    # NumPy 2 has renamed `numpy.core`, and torch goes by an object's own name unless it is given another.
    entries = [f'({name}, "{name}")' if name.startswith("numpy.core.") else name for name in names]
    remedy = (
        f"{_IF_TRUSTED}, or call torch.serialization.add_safe_globals([{', '.join(entries)}]) first, "
        "or read only the config with cfgkit.load"
    )
    return CfgkitError(f"holds {', '.join(names)}, which torch does not allow by default", remedy)
