"""Stopping an app with one line, from inside Hydra."""

from collections.abc import Iterator
from contextlib import contextmanager

from cfgkit.errors import CfgkitError, printable


@contextmanager
def stopping_on_error() -> Iterator[None]:
    """Hydra turns a hook's exception into a warning and runs the job; a resolver's into a traceback."""
    try:
        yield
    except CfgkitError as error:
        raise SystemExit(f"cfgkit: {error}") from None
    except OSError as error:
        problem = f"cfgkit: cannot set up the run directory ({error})"
        raise SystemExit(printable(f"{problem}; check hydra.callbacks.run.root")) from None
