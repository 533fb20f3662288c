"""The calls that start Hydra, and so the config folders and the primary configs."""

import ast
import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from cfgkit.legacy.scan.discovery import SUFFIXES
from cfgkit.legacy.scan.document import without_suffix
from cfgkit.migrate.python.module import Function, Module, argument

MAIN, WRAPPER = "main", "wrapper"
_INITIALIZERS = {
    "initialize": "config_path",
    "initialize_config_dir": "config_dir",
    "initialize_config_module": "config_module",
}
COMPOSE = ("hydra.compose", "hydra.experimental.compose")


class App(NamedTuple):
    module: Module
    call: ast.Call
    kind: str  # MAIN, WRAPPER (the project's own decorator) or the initializer's name
    location: ast.expr | None  # the argument that says where the configs are
    folder: Path | None  # None where only running the code would tell
    primaries: tuple[str, ...]
    function: Function | None  # the task function

    @property
    def config_file(self) -> str | None:
        """The location, where it names a file as in Hydra 0.11."""
        location = self.module.text_of(self.location)
        return location if location and location.endswith(SUFFIXES) else None

    @property
    def strict(self) -> ast.expr | None:
        return strict_argument(self.call, first=1)


def strict_argument(call: ast.Call, first: int) -> ast.expr | None:
    """Its position changed between releases, but no other argument was a boolean."""
    flags = (a for a in call.args[first:] if isinstance(a, ast.Constant) and isinstance(a.value, bool))
    return argument(call, "strict") or next(flags, None)


def find_apps(module: Module, root: Path) -> Iterator[App]:
    for call in module.calls:
        name = module.qualified(call.func).replace("hydra.experimental.", "hydra.").removeprefix("hydra.")
        is_hydras = module.qualified(call.func).startswith("hydra.")
        if is_hydras and name in _INITIALIZERS:
            location = argument(call, _INITIALIZERS[name], 0) or argument(call, "config_dir")
            names = (composed_name(module, each) for each in module.calls_to(*COMPOSE))
            folder = _folder(module, location, name, root)
            yield App(module, call, name, location, folder, tuple(filter(None, names)), None)
            continue
        function = _task_function(module, call) if is_hydras or argument(call, "config_path") else None
        if (is_hydras and name == MAIN) or (function and argument(call, "config_name")):
            location = argument(call, "config_path", 0)
            path, primary = module.text_of(location), module.text_of(argument(call, "config_name", 1))
            if path and path.endswith(SUFFIXES):
                primary = os.path.basename(path)
            primaries = (without_suffix(primary),) if primary else ()
            folder = _folder(module, location, MAIN, root)
            yield App(module, call, MAIN if is_hydras else WRAPPER, location, folder, primaries, function)


def composed_name(module: Module, call: ast.Call) -> str | None:
    name = module.text_of(argument(call, "config_name", 0) or argument(call, "config_file"))
    return without_suffix(name) if name else None


def _folder(module: Module, location: ast.expr | None, kind: str, root: Path) -> Path | None:
    is_none = isinstance(location, ast.Constant) and location.value is None
    path = "." if location is None or is_none else module.text_of(location)
    if path is None:
        return None
    if kind == "initialize_config_module":
        bases = [base for base in (*module.path.parents, root / "src") if base.is_relative_to(root)]
        return next((f for base in bases if (f := base / path.replace(".", "/")).is_dir()), None)
    return Path(
        os.path.normpath(module.path.parent / (os.path.dirname(path) if path.endswith(SUFFIXES) else path))
    )


def _task_function(module: Module, call: ast.Call) -> Function | None:
    parent = module.parents[call]
    if isinstance(parent, Function) and call in parent.decorator_list:
        return parent
    if isinstance(parent, ast.Call) and parent.func is call and parent.args:  # hydra.main(...)(function)
        name = getattr(parent.args[0], "id", None)
        return next((node for node in module.nodes if isinstance(node, Function) and node.name == name), None)
    return None
