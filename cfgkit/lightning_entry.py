"""Lightning's entry points. Every Trainer imports this file, so it imports nothing until a run is active."""

import sys
from typing import Any


def for_lightning() -> list[Any]:
    return _callbacks("lightning.pytorch")


def for_pytorch_lightning() -> list[Any]:
    return _callbacks("pytorch_lightning")


def _callbacks(package: str) -> list[Any]:
    current = sys.modules.get("cfgkit.runs.process.current")
    if current is None or "lightning" not in current.trainers():
        return []
    from cfgkit.lightning.callback_classes import as_callback
    from cfgkit.lightning.run_keeper import RunKeeper

    return [as_callback(RunKeeper, package)]
