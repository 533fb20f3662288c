"""Finding runs on disk."""

import os
from collections.abc import Iterator
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

from cfgkit.errors import CfgkitError
from cfgkit.runs.directory.places import FOLDERS, TIMESTAMP, place_of
from cfgkit.runs.record.records import (
    ATTEMPTS,
    RUN_RECORD,
    Record,
    current_record,
    moment,
    read_record,
    start_of,
)
from cfgkit.runs.record.snapshot import read_snapshot
from cfgkit.runs.secrets.records import shown_dir
from cfgkit.syntax import yaml_nodes
from cfgkit.syntax.files import read_text

_INSIDE_A_RUN = frozenset((*FOLDERS, ATTEMPTS))


def find_runs(root: Path, filename: str = RUN_RECORD) -> Iterator[Record]:
    """Each record under `root`, with its `dir` and without its bulky `versions`. Links are not followed."""
    pending = [(str(root), root.name)]
    while pending:
        directory, name = pending.pop()
        record = current_record(directory, filename)
        # Runs with a group or a seed may stand inside a run that has a fixed directory.
        if record is None or not (TIMESTAMP.fullmatch(name) or record.get("sweep")):
            try:
                with os.scandir(directory) as entries:
                    inside = {e.name: e.path for e in entries if e.is_dir(follow_symlinks=False)}
            except OSError:
                inside = {}
            if record is None and ".hydra" in inside and filename == RUN_RECORD:
                record = plain_hydra_record(directory)
            passed_over = _INSIDE_A_RUN if record else ()
            pending += [(path, n) for n, path in inside.items() if n[0] != "." and n not in passed_over]
        if record:
            record["dir"], record["versions"] = directory, None
            yield record


def earlier_attempts(directory: Path, filename: str = RUN_RECORD) -> list[Record]:
    """The records under `attempts`, the first one first."""
    folders = [each for each in (directory / ATTEMPTS).glob("[0-9]*") if each.name.isdecimal()]
    records = (read_record(each, filename) for each in sorted(folders, key=lambda each: int(each.name)))
    return [record for record in records if record]


def _read_yaml(file: str) -> Any:
    try:
        root = yaml_nodes.parse(read_text(file), file)
    except CfgkitError:
        return None
    return root and root.data


def hydras_overrides(directory: str) -> list[str]:
    overrides = _read_yaml(f"{directory}/.hydra/overrides.yaml")
    return list(map(str, overrides)) if isinstance(overrides, list) else []


def plain_hydra_record(directory: str) -> Record:
    try:
        name = str(_read_yaml(f"{directory}/.hydra/hydra.yaml")["hydra"]["job"]["name"])
    except (KeyError, TypeError):
        name = None
    return {
        "status": "unknown",
        "name": name,
        "started": datetime.fromtimestamp(os.stat(f"{directory}/.hydra").st_mtime, timezone.utc).isoformat(),
        "overrides": hydras_overrides(directory),
    }


def nearest(root: Path, wanted: Path, filename: str = RUN_RECORD) -> list[str]:
    """The five directories whose paths are most like `wanted`, later runs first among equals."""
    from difflib import SequenceMatcher

    def family(path: str | Path) -> str:
        return TIMESTAMP.sub("", os.path.relpath(path, root)).rstrip(os.sep)

    records = sorted(find_runs(root, filename), key=start_of, reverse=True)
    matcher, likeness = SequenceMatcher(b=family(wanted)), {}
    for name in {family(record["dir"]) for record in records}:
        matcher.set_seq1(name)
        likeness[name] = matcher.ratio()
    return list(map(shown_dir, sorted(records, key=lambda each: -likeness[family(each["dir"])])[:5]))


def config_of_run(record: Record) -> dict[str, Any] | None:
    directory = Path(record["dir"])
    is_attempt = directory.parent.name == ATTEMPTS and directory.name.isdecimal()
    saved = read_snapshot(directory if is_attempt else place_of(record).models)
    if saved is None and record["status"] == "unknown":
        from omegaconf import OmegaConf

        from cfgkit.runs.record.snapshot import snapshot

        try:
            return snapshot(OmegaConf.load(f"{record['dir']}/.hydra/config.yaml"))  # type: ignore[arg-type]
        except Exception:  # any file can lie there, and the rest of the run is still worth showing
            return None
    return saved


def duration(record: Record) -> float | None:
    """In seconds; so far, for a run that is still going."""
    start = moment(record.get("started"))
    end = datetime.now(timezone.utc) if record["status"] == "running" else moment(record.get("ended"))
    return (end - start).total_seconds() if start and end else None
