"""The ranks that torch has joined this process with. It never imports torch itself."""

import os
import sys


def process_group_size() -> int:
    """How many ranks torch has joined this process with, whoever started them."""
    distributed = sys.modules.get("torch.distributed")
    if distributed and distributed.is_available() and distributed.is_initialized():
        return int(distributed.get_world_size())
    return 1


class LightningRanks:
    """Lightning leaves its launch in the process, so a sweep's next job would start no ranks, and hang."""

    _NAMES = ("LOCAL_RANK", "NODE_RANK", "WORLD_SIZE", "MASTER_ADDR", "MASTER_PORT")

    def __init__(self) -> None:
        self._absent = [name for name in self._NAMES if name not in os.environ]

    def dissolve(self) -> None:
        distributed = sys.modules.get("torch.distributed")
        if distributed and "LOCAL_RANK" in self._absent and "LOCAL_RANK" in os.environ:
            if distributed.is_initialized():
                distributed.destroy_process_group()
            for name in self._absent:
                os.environ.pop(name, None)
