"""What `--run` is told, besides its commands."""

import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple


class RunOptions(NamedTuple):
    python: str = sys.executable  # for the migrated code
    limit: float | None = None  # in seconds, for each run of each command
    writable: Sequence[Path] = ()
    compared: re.Pattern[str] | None = None
    spellings: Sequence[Path] = ()  # of the project's root, through links
