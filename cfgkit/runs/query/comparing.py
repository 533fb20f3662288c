"""What differs between two runs, or two attempts of one: config, code and library versions."""

import os
import re
from collections.abc import Iterator

from cfgkit.errors import CfgkitError
from cfgkit.runs.query.experiments import program_of
from cfgkit.runs.query.listing import config_of_run
from cfgkit.runs.record import provenance
from cfgkit.runs.record.records import Record, last_identity
from cfgkit.runs.record.snapshot import differences


def compare(old: Record, new: Record) -> list[str]:
    """One line for each difference, and for each thing that may differ unseen."""
    configs = [config_of_run(old), config_of_run(new)]
    for record, config in zip((old, new), configs, strict=True):
        if config is None:
            raise CfgkitError("has no saved config", "compare two runs that have one", file=record["dir"])
    if old["dir"] == new["dir"]:
        return []
    lines: list[str] = []
    if old.get("identities") and new.get("identities"):
        lines += differences(program_of(old), program_of(new), "program")
    elif (names := [os.path.basename(program_of(each)) for each in (old, new)]) and all(names):
        lines += differences(names[0], names[1], "program")
    lines += list(differences(configs[0], configs[1], "config")) or _unsaved_values(old, new)
    for part in ("git", "versions"):
        both = [record.get(part) for record in (old, new)]
        if both.count(None) == 1:
            lines.append(f"{part}: known for only one of them")
        else:
            known = [{key: value for key, value in (each or {}).items() if key != "changed"} for each in both]
            lines += differences(known[0], known[1], part)
        if part == "git":
            lines += _code(old, new)
    return lines


def _unsaved_values(old: Record, new: Record) -> Iterator[str]:
    """A saved config has only the text `${oc.env:LR}`. The identity's hashes cover the value too."""
    before, after = (last_identity(record) for record in (old, new))
    if not (before and after) or old.get("exclude") != new.get("exclude"):
        return
    if any(before.get(part) != after.get(part) for part in ("config", "seeds")):
        yield "config: the saved values agree, but a reference, or a variable or file that it reads, differs"


def _code(old: Record, new: Record) -> list[str]:
    files, doubts = changed_files(old, new)
    return [*(f"code: {doubt}" for doubt in doubts), *(f"code: {path} differs" for path in files)]


def changed_files(old: Record, new: Record) -> tuple[list[str], list[str]]:
    """The files that differ, and the reasons why more may."""
    loaded = new.get("code") or {}
    files = {
        name for name, content in (old.get("code") or {}).items() if loaded.get(name, content) != content
    }
    doubts = []
    if old.get("git") and new.get("git"):
        committed = _between_commits(old, new)
        if committed is None:
            doubts.append("the repository no longer has both commits, so more files may differ")
            committed = {}
        changed = [record["git"].get("changed") or {} for record in (old, new)]
        for path in {*committed, *changed[0], *changed[1]}:
            before, after = committed.get(path, ("as committed", "as committed"))
            if changed[0].get(path, before) != changed[1].get(path, after):
                files.add(path)
        if any(record["git"].get("dirty") and "changed" not in record["git"] for record in (old, new)):
            doubts.append("there were uncommitted changes that were not recorded, so it may differ")
    # The task's own file may be untracked, or outside any repository.
    sources = [record.get("source") or {} for record in (old, new)]
    if all(sources) and sources[0].get("id") != sources[1].get("id") and program_of(old) == program_of(new):
        source = str(sources[1].get("file"))
        if not any(source.endswith(f"{os.sep}{path}") for path in files):
            files.add(os.path.basename(source))
    return sorted(files), doubts


def _between_commits(old: Record, new: Record) -> dict[str, tuple[str | None, str | None]] | None:
    """The content ids of each file that differs. None if no repository at hand can tell."""
    commits = [str(record["git"].get("commit")) for record in (old, new)]
    if commits[0] == commits[1]:
        return {}
    if not all(re.fullmatch("[0-9a-f]+", commit) for commit in commits):
        return None
    sources = [os.path.dirname(str((each.get("source") or {}).get("file", ""))) for each in (new, old)]
    for folder in filter(None, (*sources, new.get("cwd"), os.curdir)):
        output = provenance.git(folder, "diff-tree", "-r", "-z", "--no-renames", *commits)
        if output is not None:
            fields = os.fsdecode(output).split("\0")[:-1]
            files = {}
            for modes_and_ids, path in zip(fields[::2], fields[1::2], strict=True):
                before, after = (each if each.strip("0") else None for each in modes_and_ids.split()[2:4])
                files[path] = before, after
            return files
    return None
