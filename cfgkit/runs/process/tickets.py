"""How rank 0 tells the other ranks where the run is: a ticket in a folder that all of them see.

Each rank uses a ticket once, and the oldest first, so commands that follow each other in one
launch stay apart. Where a launch has no key of its own, only a port that the next launch may
use again, a ticket counts if its writer is alive or wrote it while the reader was.
"""

import contextlib
import json
import os
import shutil
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from cfgkit.errors import CfgkitError
from cfgkit.runs.directory.names import digest
from cfgkit.runs.directory.settings import SECTION
from cfgkit.runs.process.ranks import RankLaunch
from cfgkit.runs.record.records import current_record, write_json

_TICKET = "ticket.json"
_FORGOTTEN_AFTER = 24 * 3600


def launches_folder(root: Path) -> Path:
    return root / ".cfgkit" / "launches"


def publish(root: Path, launch: RankLaunch, message: dict[str, Any]) -> None:
    ticket = launches_folder(root) / f"{digest(launch.key, 16)}-{time.time_ns()}"
    ticket.mkdir(parents=True)
    write_json(ticket / _TICKET, {**message, "written": time.time()})
    for other in ticket.parent.iterdir():
        with contextlib.suppress(OSError):
            if time.time() - other.stat().st_mtime > _FORGOTTEN_AFTER:
                if other.is_dir():
                    shutil.rmtree(other)
                else:
                    other.unlink()


def process_start() -> float:
    try:
        ticks = int(Path("/proc/self/stat").read_bytes().rpartition(b")")[2].split()[19])
        age = time.clock_gettime(time.CLOCK_BOOTTIME) - ticks / os.sysconf("SC_CLK_TCK")
    except (OSError, AttributeError):
        age = time.process_time()  # at least this old
    return time.time() - age


def _is_current(message: dict[str, Any], since: float) -> bool:
    if message["written"] >= since:
        return True
    record = current_record(message["run"]["dir"]) if "run" in message else None
    if record is None or record["status"] != "running":
        return False
    return bool(record.get("pid") == message["pid"])


def _use(ticket: Path, launch: RankLaunch, since: float) -> dict[str, Any] | None:
    try:
        message: dict[str, Any] = json.loads((ticket / _TICKET).read_bytes())
        if not launch.unique and not _is_current(message, since):
            return None
        (ticket / f"used-by-{launch.rank}").mkdir()
    except (OSError, ValueError):
        return None
    with contextlib.suppress(OSError):
        if len(os.listdir(ticket)) == launch.size:
            shutil.rmtree(ticket)
    return message


def receive(
    root: Path, launch: RankLaunch, timeout: float, while_waiting: Callable[[], None]
) -> dict[str, Any]:
    since, deadline, pause = process_start(), time.monotonic() + timeout, 0.02
    while True:
        # Without a key of its own, an older ticket can only be from a launch that died.
        tickets = sorted(launches_folder(root).glob(f"{digest(launch.key, 16)}-*"))
        for ticket in tickets if launch.unique else tickets[-1:]:
            if (message := _use(ticket, launch, since)) is not None:
                return message
        if time.monotonic() >= deadline:
            raise CfgkitError(
                f"{launch.unit} {launch.rank} waited {timeout:g} s for {launch.unit} 0 to open the run",
                f"check that {launch.unit} 0 started and that every node sees {root}, "
                f"or raise {SECTION}.rank_timeout",
            )
        while_waiting()
        time.sleep(pause)
        pause = min(pause * 1.3, 1)
