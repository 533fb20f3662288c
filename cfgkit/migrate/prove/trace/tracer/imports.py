"""Patch Hydra's modules as they are imported, and lead imports of the real project to its copy."""

from __future__ import annotations

import importlib.util
import os
import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from typing import Any

from .settings import SETTINGS, in_original


def install(hooks: dict[str, Callable[[Any], None]]) -> None:
    sys.path[:] = [_in_copy(entry) for entry in sys.path]  # an editable install by a .pth file
    sys.meta_path.insert(0, _Finder(hooks))
    for name, hook in hooks.items():
        if name in sys.modules:
            hook(sys.modules[name])


def _in_copy(path: str) -> str:
    name = in_original(path)
    return path if name is None else os.path.normpath(os.path.join(SETTINGS["copy"], name))


class _Finder:
    def __init__(self, hooks: dict[str, Callable[[Any], None]]) -> None:
        self._hooks = hooks

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        # Only those behind this one, as a finder in front may be the one that asks.
        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
            spec = finder.find_spec(name, path, target) if hasattr(finder, "find_spec") else None
            if spec is not None:
                spec = _redirected(spec)
                # The migration's own module may be in any package.
                hook = self._hooks.get("hydra_compat" if name.endswith(".hydra_compat") else name)
                if hook and spec and spec.loader:
                    _call_after_import(spec.loader, hook)
                return spec
        return None


def _call_after_import(loader: Any, hook: Callable[[Any], None]) -> None:
    execute = loader.exec_module

    def execute_and_patch(module: Any) -> None:
        execute(module)
        hook(module)

    loader.exec_module = execute_and_patch


def _redirected(spec: ModuleSpec) -> ModuleSpec | None:
    """An editable install may bring a finder of its own, which knows the real project's path."""
    folders = list(spec.submodule_search_locations or ())
    if spec.has_location and spec.origin:
        if _in_copy(spec.origin) != spec.origin:
            return importlib.util.spec_from_file_location(spec.name, _in_copy(spec.origin))
    elif folders != [_in_copy(folder) for folder in folders]:
        spec.submodule_search_locations = [_in_copy(folder) for folder in folders]
    return spec
