"""The runs that something else relies on: a kept run's config, or a link of the user's."""

import glob
import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from cfgkit.runs.directory.names import LATEST
from cfgkit.runs.directory.places import TIMESTAMP, place_of
from cfgkit.runs.query.listing import config_of_run, find_runs
from cfgkit.runs.record.records import Record, start_of
from cfgkit.runs.secrets.records import shown_dir

_SEPARATORS = re.compile(r"""[,=:'"{}\[\]]""")  # around a path inside a resolver's call or a command


def reasons_to_spare(doomed: Sequence[Record], root: Path) -> dict[str, str]:
    """By directory. A run that is spared spares what it uses in turn."""
    if not doomed:
        return {}
    left, reasons = _Doomed(doomed, root), {}
    roots = {root, *(_root_of(record, root) for record in doomed)}
    tops = [each for each in roots if roots.isdisjoint(each.parents)]
    users = [run for top in tops for run in find_runs(top) if run["dir"] not in left.by_dir]
    links = defaultdict(list)
    for link in (link for top in tops for link in _links_in(top)):
        links[next((run["dir"] for run in left.holding(link.parent)), None)].append(link)

    def spare(runs: list[Record], reason: str) -> None:
        for run in runs:
            if run["dir"] not in reasons:
                reasons[run["dir"]] = reason
                users.append(run)
                pending.extend(links[run["dir"]])

    pending = list(links[None])
    while users or pending:
        if pending:
            target = Path(os.path.realpath(link := pending.pop()))
            spare(
                left.holding(target) + (left.below(target) if target not in link.parents else []),
                f"the link {link} leads to it",
            )
        else:
            user = users.pop()
            for text in _texts(
                [config_of_run(user), user.get("overrides"), user.get("paths_from_environment")]
            ):
                spare(left.named_by(text, user), f"the config of {shown_dir(user)} names it")
    return reasons


class _Doomed:
    def __init__(self, records: Sequence[Record], root: Path) -> None:
        self.by_dir, self._root = {record["dir"]: record for record in records}, root
        self._links_at = cache(_names_of_links)
        self._by_tree = {tree: record for record in records for tree in place_of(record).trees}
        self._below: dict[Path, list[Record]] = defaultdict(list)
        # The end of a path still tells where its start is a variable, or the root has been moved.
        self._by_ending: dict[str, list[tuple[str, Record]]] = defaultdict(list)
        self._by_latest: dict[str, list[Record]] = defaultdict(list)
        for tree, record in self._by_tree.items():
            for folder in tree.parents:
                self._below[folder].append(record)
            ending = _from_its_name(record, tree)
            if len(ending) > 1:
                self._by_ending[tree.name].append(("/".join(ending), record))
                self._by_latest["/".join((*ending[:-1], LATEST))].append(record)

    def holding(self, path: Path) -> list[Record]:
        return [self._by_tree[each] for each in (path, *path.parents) if each in self._by_tree]

    def below(self, folder: Path) -> list[Record]:
        return self._below.get(folder, []) if not self._root.is_relative_to(folder) else []

    def named_by(self, text: str, user: Record) -> list[Record]:
        found = []
        for piece in {text, *_SEPARATORS.split(text)}:
            if ("/" not in piece and piece not in self._links_at(user.get("cwd") or "")) or "\0" in piece:
                continue
            for part in piece.split("/"):
                found += [
                    run for ending, run in self._by_ending.get(part, ()) if f"/{ending}/" in f"/{piece}/"
                ]
            for ending, runs in self._by_latest.items() if LATEST in piece else ():
                found += _last_before(runs, user) if f"/{ending}/" in f"/{piece}/" else []
            written = os.path.join(user.get("cwd") or "", os.path.expanduser(piece))
            is_pattern = "*" in piece and f"/{self._root.name}/" in written
            for path in glob.glob(written) if is_pattern else [written]:
                real = Path(os.path.realpath(path))
                found += self.holding(real) + [
                    job for job in self.below(real) if job.get("sweep") and Path(job["dir"]).parent == real
                ]
                found += self._latest_then(Path(path), user)
        return [run for run in found if run["dir"] != user["dir"]]

    def _latest_then(self, path: Path, user: Record) -> list[Record]:
        """The link may have moved on since the user started."""
        links = [each for each in (path, *path.parents) if each.name == LATEST]
        runs = [run for link in links for run in self._below.get(Path(os.path.realpath(link.parent)), ())]
        return _last_before(runs, user)


def _last_before(runs: list[Record], user: Record) -> list[Record]:
    return sorted((run for run in runs if start_of(run) < start_of(user)), key=start_of)[-1:]


def _from_its_name(record: Record, tree: Path) -> tuple[str, ...]:
    name = (record.get("sweep") or {}).get("name") or record.get("name")
    starts = [index for index, part in enumerate(tree.parts) if part == name]
    return tree.parts[starts[-1] :] if starts else ()


def _root_of(record: Record, given: Path) -> Path:
    """`prune` may have been given a folder inside the root."""
    place = place_of(record)
    depth = len(_from_its_name(record, place.dir))
    return place.dir.parents[depth - 1 + (len(place.trees) > 1)] if depth else given


def _names_of_links(folder: str) -> set[str]:
    try:
        with os.scandir(folder) as entries:
            return {each.name for each in entries if each.is_symlink()}
    except (OSError, ValueError):
        return set()


def _links_in(top: Path) -> Iterator[Path]:
    for folder, folders, files in os.walk(top):
        for path in (os.path.join(folder, name) for name in (*folders, *files)):
            if os.path.islink(path) and not (
                path.endswith(os.sep + LATEST) and TIMESTAMP.fullmatch(os.readlink(path))
            ):
                yield Path(path)


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _texts(each)
    elif isinstance(value, str):
        yield value
