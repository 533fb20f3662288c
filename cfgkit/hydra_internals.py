"""The one look behind Hydra's public API: a config source is not told what is being composed."""

import sys
from types import FrameType
from typing import NamedTuple


class Composition(NamedTuple):
    primary: str | None
    overrides: tuple[str, ...]
    extra_folders: tuple[str, ...]  # from --config-dir


def current_composition() -> Composition | None:
    """What the Hydra call above us on the stack is composing. `tests/test_hydra_behaviour.py` pins it."""
    frame: FrameType | None = sys._getframe(1)
    while frame is not None:
        if frame.f_code.co_name == "_load_configuration_impl":
            known = frame.f_locals
            folders = (
                e.path for e in known["self"].get_search_path().get_path() if e.provider == "command-line"
            )
            return Composition(known["config_name"], tuple(known["overrides"]), tuple(folders))
        frame = frame.f_back
    return None
