"""Each process's log, in its run's `log` folder."""

import contextlib
import logging
import os
from collections.abc import Callable, Collection, Sequence
from pathlib import Path

from cfgkit.runs.secrets.texts import hidden_in_text


def _file_handlers() -> list[tuple[logging.Logger, logging.FileHandler]]:
    loggers = [logging.root, *logging.root.manager.loggerDict.values()]
    return [
        (logger, handler)
        for logger in loggers
        if isinstance(logger, logging.Logger)
        for handler in logger.handlers
        if isinstance(handler, logging.FileHandler)
    ]


def open_files() -> dict[str | None, Path]:
    """The file of each handler, by the handler's name."""
    return {handler.name: Path(handler.baseFilename) for _, handler in _file_handlers()}


def move_logs(names: Collection[str], folder: Path, label: str | None, stem: str | None = None) -> None:
    """Point the handlers with these names into `folder`, with `label` in their file names."""
    for handler in {handler for _, handler in _file_handlers() if handler.name in names}:
        old = Path(handler.baseFilename)
        new = folder / ("".join((stem or old.stem, f".{label}" if label else "", old.suffix)))
        if new == old:
            continue
        if handler.stream:
            handler.stream.close()
        # With no stream, the handler opens its file at the next message.
        handler.stream, handler.baseFilename, handler.mode = None, str(new), "a"
        with contextlib.suppress(OSError):
            new.touch()
            if old.parent != folder and not old.stat().st_size:
                old.unlink()


def log_to(file: Path) -> None:
    """Log to `file`, in place of the parent's log, which a forked process still has open."""
    for logger, handler in _file_handlers():
        if os.path.dirname(handler.baseFilename) == str(file.parent):
            logger.removeHandler(handler)
            handler.close()
    if not logging.root.handlers and logging.root.level == logging.WARNING:
        logging.root.setLevel(logging.INFO)  # as in a Hydra job
    own = logging.FileHandler(file, encoding="utf-8")
    own.setFormatter(logging.Formatter("[%(asctime)s][%(name)s][%(levelname)s] - %(message)s"))
    logging.root.addHandler(own)


def hide_in_tracebacks(secrets: Callable[[], Sequence[str]]) -> None:
    """Hydra 1.4 writes a job's exception into its log file."""

    def hide(record: logging.LogRecord) -> bool:
        if record.exc_info:
            record.exc_text = hidden_in_text(logging.Formatter().formatException(record.exc_info), secrets())
        return True

    for handler in logging.getLogger().handlers:
        if isinstance(handler, logging.FileHandler):
            handler.addFilter(hide)
