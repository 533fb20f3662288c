"""Noticing the signals that end a job, without taking them from the app's own handlers."""

import contextlib
import os
import signal
import sys
import threading
from collections.abc import Callable
from types import FrameType
from typing import Any

_FATAL = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
_NOTED = [
    *_FATAL,
    *(getattr(signal, name) for name in ("SIGINT", "SIGUSR1", "SIGUSR2") if hasattr(signal, name)),
]
_watches: list["SignalWatch"] = []


class SignalWatch:
    """`on_death` runs where a signal is about to end the process because nobody handles it."""

    def __init__(self, on_death: Callable[[], None]) -> None:
        self._on_death = on_death
        self._seen: list[int] = []
        self._pipe: tuple[int, int] | None = None
        self._undo = contextlib.ExitStack()
        if threading.current_thread() is not threading.main_thread():
            return
        _watches.append(self)
        for number in _FATAL:
            if signal.getsignal(number) == signal.SIG_DFL:
                signal.signal(number, self._handle)
        if sys.platform != "win32":
            # Python notes each signal here, whoever's handler runs, and whenever that was installed.
            self._pipe = os.pipe()
            for end in self._pipe:
                os.set_blocking(end, False)
            if (other := signal.set_wakeup_fd(self._pipe[1], warn_on_full_buffer=False)) != -1:
                signal.set_wakeup_fd(other)
            if asyncio := sys.modules.get("asyncio"):
                self._watch_handlers_of(asyncio.SelectorEventLoop)

    def _watch_handlers_of(self, loop_class: Any) -> None:
        """An event loop that handles signals replaces the pipe with its own."""
        add = loop_class.add_signal_handler

        def note(number: int, handler: Callable[..., object], *arguments: Any) -> None:
            self._seen.append(number)
            handler(*arguments)

        def add_and_note(loop: Any, sig: int, callback: Callable[..., object], *arguments: Any) -> None:
            add(loop, sig, callback, *arguments)  # so that it refuses what it would without cfgkit
            add(loop, sig, note, sig, callback, *arguments)

        loop_class.add_signal_handler = add_and_note
        self._undo.callback(setattr, loop_class, "add_signal_handler", add)

    def _handle(self, number: int, frame: FrameType | None) -> None:
        self._seen.append(number)
        # Lightning calls the handler that it found from its own, and means to end the job itself.
        if signal.getsignal(number) == self._handle:
            try:
                self._on_death()
            finally:
                signal.signal(number, signal.SIG_DFL)
                signal.raise_signal(number)
                os._exit(128 + number)  # a container's first process ignores that signal

    def stop(self) -> str | None:
        """Put all back, and return the name of the last such signal that came."""
        if self in _watches:
            _watches.remove(self)
            self._undo.close()
            for number in _FATAL:
                if signal.getsignal(number) == self._handle:
                    signal.signal(number, signal.SIG_DFL)
            if self._pipe:
                with contextlib.suppress(BlockingIOError):
                    self._seen += os.read(self._pipe[0], 2**16)
                self._close_pipe(self._pipe)
        return next((signal.Signals(number).name for number in self._seen[::-1] if number in _NOTED), None)

    def was_asked_to_stop(self) -> bool:
        """After `stop`. submitit only logs a SIGTERM, and lets the job run to its real end."""
        handler = signal.getsignal(signal.SIGTERM)
        return signal.SIGTERM in self._seen and not str(getattr(handler, "__module__", "")).startswith(
            "submitit."
        )

    def _close_pipe(self, pipe: tuple[int, int]) -> None:
        if (other := signal.set_wakeup_fd(-1)) != pipe[1]:
            signal.set_wakeup_fd(other)
        for end in pipe:
            os.close(end)
        self._pipe = None


def _forget_in_child() -> None:
    # A pool ends its workers with SIGTERM, which says nothing about the job.
    for watch in list(_watches):
        if watch._pipe:
            watch._close_pipe(watch._pipe)
        watch.stop()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_forget_in_child)
