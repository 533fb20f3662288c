"""Pausing Python's garbage collector while a project or a config folder is read."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collector_paused() -> Iterator[None]:
    """What is read becomes very many small objects that all stay alive, so looking for garbage only costs."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if not gc.get_freeze_count():  # what the app has frozen must stay so
            # This moves all to the oldest generation. Otherwise each younger one would scan them in turn.
            gc.freeze()
            gc.unfreeze()
        if was_enabled:
            gc.enable()
