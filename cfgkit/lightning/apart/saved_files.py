"""A hook that saves the best model must not replace it when another dataset reaches its own best."""

import os
import shutil
import sys
import tempfile
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path
from typing import Any
from unittest.mock import patch

import torch

from cfgkit.runs.checkpoints.damage import damage_of, files_in

# By thread. Each gets a file's path, and whether that is about to be overwritten, and not read.
_listeners: dict[int, Callable[[str, bool], None]] = {}


class SavedFiles(ExitStack):
    """For one hook. A file that the monitored dataset's call has ever written holds what that one wrote.

    The other calls do write, since they may read the file back. It is restored afterwards.
    """

    def __init__(self, module: Any, owned: set[str]) -> None:
        super().__init__()
        self._module, self._owned = module, owned
        self._copies: dict[str, str] = {}  # of the owned files that other calls have overwritten
        self._read: set[str] = set()  # one that is read and then written is a table of all datasets
        self._folder = cache(lambda: self.enter_context(tempfile.TemporaryDirectory()))

    @contextmanager
    def watching(self, *, is_monitored: bool) -> Iterator[None]:
        # These two write without Python's `open`.
        savers: list[tuple[Any, str, str]] = [(torch, "save", "f")]
        classes = {type(part) for part in self._module.modules()}
        savers += [
            (cls, "save_pretrained", "save_directory") for cls in classes if hasattr(cls, "save_pretrained")
        ]
        with ExitStack() as stack:
            for owner, name, keyword in savers:
                stack.enter_context(patch.object(owner, name, _telling(getattr(owner, name), keyword)))
            _hear_of_files()
            _listeners[threading.get_ident()] = self._own if is_monitored else self._copy
            stack.callback(_listeners.pop, threading.get_ident())
            yield

    def _own(self, path: str, is_written: bool) -> None:
        if is_written:
            self._owned.add(path)
            self._copies.pop(path, None)

    def _copy(self, path: str, is_written: bool) -> None:
        is_first = path in self._owned and path not in self._read
        self._read.add(path)
        if is_first and is_written and self._module.trainer.is_global_zero and os.path.isfile(path):
            self._copies[path] = shutil.copy2(path, tempfile.mkdtemp(dir=self._folder()))

    def __exit__(self, *error: Any) -> None:
        for path, copy in self._copies.items():
            # Another rank may have been writing it when it was copied.
            if os.path.exists(path) and not damage_of(Path(copy)):
                os.replace(shutil.copy2(copy, f"{path}.tmp"), path)
        super().__exit__(*error)


def _telling(save: Callable[..., Any], keyword: str) -> Callable[..., Any]:
    def tell_and_save(*args: Any, **options: Any) -> Any:
        given = args[1] if len(args) > 1 else options.get(keyword)
        _tell_of_all(given)
        result = save(*args, **options)
        _tell_of_all(given if keyword != "f" else None)  # a folder's files are known only now
        return result

    return tell_and_save


def _tell_of_all(given: Any) -> None:
    for file in files_in(Path(given)) if isinstance(given, str | os.PathLike) else ():
        _tell(file, is_written=True)


@cache
def _hear_of_files() -> None:
    sys.addaudithook(_on_event)  # it cannot be removed again


def _on_event(event: str, arguments: tuple[Any, ...]) -> None:
    if event == "open":
        _tell(arguments[0], is_written=bool(arguments[2] & os.O_TRUNC))
    elif event == "os.rename":
        _tell(arguments[1], is_written=True)


def _tell(path: Any, *, is_written: bool) -> None:
    if (listener := _listeners.get(threading.get_ident())) and isinstance(path, str | bytes | os.PathLike):
        callers = (str(frame.f_globals.get("__name__")) for frame, _ in traceback.walk_stack(sys._getframe()))
        if not any(".loggers." in each for each in callers):  # a logger's file holds every dataset's scores
            listener(os.path.realpath(os.fsdecode(path)), is_written)
