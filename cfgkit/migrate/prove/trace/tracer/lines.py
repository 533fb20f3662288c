"""Log which lines of the project run."""

from __future__ import annotations

import atexit
import sys
import threading
from types import CodeType, FrameType
from typing import Any

from . import frames, log

# A function that has run this many lines without reaching a new one is left to run at full speed.
PATIENCE = 200_000


class _Function:
    def __init__(self, code: CodeType, file: str) -> None:
        self._code = code  # while it lives, no other code gets its id
        self._file = file
        self._seen: set[int] = set()
        self.patience = PATIENCE

    def trace(self, frame: FrameType, event: str, _argument: Any) -> Any:
        if frame.f_lineno in self._seen:
            self.patience -= 1
            if self.patience <= 0:
                frame.f_trace_lines = False
        elif event == "line":
            self._seen.add(frame.f_lineno)
            self.patience = PATIENCE
            log.write("line", place=(self._file, frame.f_lineno))
        return self.trace


_functions: dict[int, _Function] = {}
_other_files: set[str] = set()


def watch() -> None:
    threading.settrace(_on_call)
    sys.settrace(_on_call)
    atexit.register(sys.settrace, None)  # before the interpreter takes this module apart


def _on_call(frame: FrameType, _event: str, _argument: Any) -> Any:
    code = frame.f_code
    if code.co_filename in _other_files:
        return None
    function = _functions.get(id(code))
    if function is None:
        owner, file = frames.owner_of(frame)
        if owner != frames.PROJECT or not file:
            if code.co_filename != frames.PICKLED_CODE:
                _other_files.add(code.co_filename)
            return None
        function = _functions[id(code)] = _Function(code, file)
    return function.trace if function.patience > 0 else None
