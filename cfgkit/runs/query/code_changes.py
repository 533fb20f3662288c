"""Whether two results come from the same source code."""

from collections.abc import Sequence
from pathlib import Path

from cfgkit.runs.query.comparing import changed_files
from cfgkit.runs.record import own_code, provenance
from cfgkit.runs.record.records import Record, start_of
from cfgkit.runs.record.snapshot import differences


def changed_source(old: Record, new: Record) -> list[str]:
    if old.get("code") and new.get("code"):
        return [name for name, content in old["code"].items() if new["code"].get(name, content) != content]
    # A record of cfgkit 0.1 does not say which modules were loaded.
    files, doubts = changed_files(old, new)
    return [name for name in files if name.endswith(".py")] or (["(not known which)"] if doubts else [])


def as_now(record: Record, source: str, cwd: str) -> Record:
    """The record with the code that is on disk. `source` is the file of the task function."""
    if record.get("code"):
        return {
            **record,
            "code": own_code.code_on_disk(own_code.project_of(source, cwd), list(record["code"])),
        }
    file = {"file": source, "id": provenance.content_id(Path(source))}
    return {**record, "git": provenance.git_state(str(Path(source).parent)), "source": file}


def changes_since(record: Record, source: str, cwd: str) -> list[str]:
    """One line for the files, and one for each library."""
    files = changed_source(record, as_now(record, source, cwd))
    versions = (
        differences(record["versions"], provenance.versions(), "versions") if record.get("versions") else ()
    )
    return [*([f"code: {', '.join(files)}"] if files else []), *versions]


def other_code(record: Record, reference: Record) -> list[str]:
    """The files in which any of its attempts differs."""
    return sorted({*changed_source(record, reference), *(record.get("code_changed") or ())})


def code_spanned(runs: Sequence[Record]) -> list[str]:
    """The files in which the runs of one mean differ."""
    newest = max(runs, key=start_of)
    # A file that the newest has not loaded can still differ between two others.
    every = {name: content for run in runs for name, content in (run.get("code") or {}).items()}
    reference = {**newest, "code": every | newest["code"]} if newest.get("code") else newest
    return sorted({name for run in runs if run is not newest for name in changed_source(run, reference)})
