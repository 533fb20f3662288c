"""A hook that saves the best model must not replace it when another dataset reaches its own best."""

import os
import shutil
import sys
import tempfile
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache, partial
from typing import Any

import torch

from cfgkit.lightning.apart.replacing import replaced

Listener = Callable[[str], None]
_listeners: dict[int, Listener] = {}  # by thread


class SavedFiles(ExitStack):
    """For one hook. A file that the monitored dataset's call has ever written holds what that one wrote."""

    def __init__(self, module: Any, owned: set[str], *, loads_files: bool) -> None:
        super().__init__()
        self._module, self._owned, self._loads_files = module, owned, loads_files
        self._copies: dict[str, str] = {}  # of the owned files that other calls have overwritten
        self._folder = cache(lambda: self.enter_context(tempfile.TemporaryDirectory()))

    @contextmanager
    def watching(self, *, is_monitored: bool) -> Iterator[None]:
        savers = [(torch, "save", 1, "f"), (self._module.trainer, "save_checkpoint", 0, "filepath")]
        savers += [
            (part, "save_pretrained", 0, "save_directory")
            for part in self._module.modules()
            if hasattr(type(part), "save_pretrained")
        ]
        with ExitStack() as stack:
            for owner, name, position, keyword in savers:
                save = partial(self._save, getattr(owner, name), position, keyword, is_monitored)
                stack.enter_context(replaced(owner, name, save))
            _hear_of_writes()
            _listeners[threading.get_ident()] = self._own if is_monitored else self._copy
            stack.callback(_listeners.pop, threading.get_ident())
            yield

    def _save(
        self, save: Any, position: int, keyword: str, is_monitored: bool, /, *args: Any, **options: Any
    ) -> Any:
        """Weights are slow to copy, so they are not written in the first place."""
        path = _path(args[position] if len(args) > position else options.get(keyword))
        if path and is_monitored:
            self._own(path)
        elif path in self._owned and self._loads_files:
            self._copy(path)
        elif path in self._owned and (keyword != "f" or os.path.exists(path)):  # a draft may be renamed next
            return None
        return save(*args, **options)

    def _own(self, path: str) -> None:
        self._owned.add(path)
        self._copies.pop(path, None)

    def _copy(self, path: str) -> None:
        is_first = path in self._owned and path not in self._copies
        if is_first and self._module.trainer.is_global_zero and os.path.isfile(path):
            self._copies[path] = shutil.copy2(path, tempfile.mkdtemp(dir=self._folder()))

    def __exit__(self, *error: Any) -> None:
        for path, copy in self._copies.items():
            shutil.copy2(copy, path)
        super().__exit__(*error)


def _path(given: Any) -> str:
    return os.path.abspath(os.fsdecode(given)) if isinstance(given, str | bytes | os.PathLike) else ""


@cache
def _hear_of_writes() -> None:
    sys.addaudithook(_on_event)  # it cannot be removed again


def _on_event(event: str, arguments: tuple[Any, ...]) -> None:
    if event == "open" and arguments[2] & os.O_TRUNC:
        written = arguments[0]
    elif event == "os.rename":
        written = arguments[1]
    else:
        return
    if (listener := _listeners.get(threading.get_ident())) and (path := _path(written)):
        callers = (str(frame.f_globals.get("__name__")) for frame, _ in traceback.walk_stack(sys._getframe()))
        if not any(".loggers." in each for each in callers):  # a logger's file holds every dataset's scores
            listener(path)
