"""The project's config folders, and which apps use each."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from cfgkit.errors import CfgkitError, Finding
from cfgkit.legacy.scan.document import without_suffix
from cfgkit.legacy.scan.folder import Scan, Track
from cfgkit.legacy.scan.search_paths import search_path_entries
from cfgkit.migrate.read.python.apps import App, package_folder
from cfgkit.migrate.read.scripts.launches import Launch
from cfgkit.syntax.files import YAML_SUFFIXES


def has_config(folder: Path, name: str) -> bool:
    return any((folder / f"{name}{suffix}").is_file() for suffix in YAML_SUFFIXES)


class Folders:
    """It also completes each app's `folder` and `other_folders`."""

    def __init__(
        self,
        root: Path,
        launches: dict[App, list[Launch]],
        named: Sequence[Path],
        plugged_in: Sequence[str],
        track: Track = iter,
    ) -> None:
        """`launches` has every app. `named` is from `--configs`, `plugged_in` from search path plugins."""
        self._root, self._apps, self._plugged_in = root, list(launches), plugged_in
        self.primaries: dict[Path, dict[str, list[App]]] = defaultdict(lambda: defaultdict(list))
        self.beside: dict[Path, list[Path]] = defaultdict(list)  # the others on the same search path
        self.lost: list[App] = []  # the apps whose config folder was not found
        self.scans: dict[Path, Scan] = {}
        for app in self._apps:
            self._link(app, launches[app], named)
        for folder in (folder for folder in named if not self.users(folder)):
            for app in [app for app in self._apps if app.runs_jobs] or self._apps:
                self._join(app, folder, app.folder)
        for folder in {*named, *(folder for app in self._apps for folder in app.folders)} or {root}:
            self._scan(folder, track)
        for folder in list(self.scans):
            for other in self._search_path(folder):
                self._scan(other, track)
                for app in self.users(folder):
                    self._join(app, other, folder)
        self.scans = {
            folder: self.scans[folder] for folder in sorted(self.scans) if not self._is_a_group(folder)
        }

    def users(self, folder: Path) -> list[App]:
        return [app for app in self._apps if folder in app.folders]

    def _link(self, app: App, launches: list[Launch], named: Sequence[Path]) -> None:
        is_found = app.folder is not None and app.folder.is_dir() and app.folder.is_relative_to(self._root)
        has_no_location = app.location is None and app.options.is_complete
        if has_no_location and app.folder and not _uses_its_own_folder(app, app.folder):
            app.folder = None
        elif not is_found:
            fitting = [f for f in named if any(has_config(f, name) for name in app.primaries)] or named
            if not (fitting or any(launch.config_path for launch in launches)):
                self.lost.append(app)
                app.wanted_folder = app.folder
            app.folder = fitting[0] if fitting else None
            app.other_folders += fitting[1:]
        self._name_primaries(app, app.primaries, app.folders)
        for launch in launches:
            main = launch.config_path or app.folder
            if launch.config_path:
                self._join(app, launch.config_path, None)
            for folder in launch.config_dirs:
                self._join(app, folder, main)
            names = [without_suffix(launch.config_name)] if launch.config_name else app.primaries
            self._name_primaries(app, names, [*filter(None, [main]), *launch.config_dirs])

    def _name_primaries(self, app: App, names: Sequence[str], search_path: list[Path]) -> None:
        for name in names:
            homes = [folder for folder in search_path if has_config(folder, name)]
            if not homes and name in app.primaries:
                homes = search_path  # it may be in the ConfigStore
            for folder in homes[:1]:
                if app not in self.primaries[folder][name]:
                    self.primaries[folder][name].append(app)

    def _join(self, app: App, folder: Path, main: Path | None) -> None:
        if folder not in app.folders:
            app.other_folders.append(folder)
        if main and main != folder and main not in self.beside[folder]:
            self.beside[folder].append(main)
            self.beside[main].append(folder)

    def _scan(self, folder: Path, track: Track) -> None:
        if folder not in self.scans:
            files = (name + suffix for name in self.primaries[folder] for suffix in YAML_SUFFIXES)
            nested = [
                file for file in files if "/" in file and ".." not in file and (folder / file).is_file()
            ]
            self.scans[folder] = Scan(folder, also=nested, track=track)

    def _search_path(self, folder: Path) -> Iterator[Path]:
        entries = (*search_path_entries(self.scans[folder]), *self._plugged_in)
        return filter(None, (self.on_search_path(folder, entry) for entry in entries))

    def on_search_path(self, folder: Path, entry: str) -> Path | None:
        """The project's other folder that an entry such as `pkg://app.conf` names."""
        scheme, _, path = entry.rpartition("://")
        if scheme == "pkg":
            found = package_folder(self._root, folder, path)
        else:
            relative = re.sub(r"^.*\}/?", "", path)  # what follows `${oc.env:PROJECT_ROOT}` and the like
            bases = [self._root, *(app.module.path.parent for app in self.users(folder))]
            options = (Path(os.path.normpath(base / relative)) for base in bases if relative)
            found = next((option for option in options if option.is_dir()), None)
        return found if found and found != folder and found.is_relative_to(self._root) else None

    def _is_a_group(self, folder: Path) -> bool:
        """Whether it is a group of another folder, and only `compose` reads it as a folder of its own."""
        if any(app.runs_jobs for app in self.users(folder)):
            return False
        return any(
            (default.group or "").strip("/") == folder.relative_to(outer).as_posix()
            for outer, scan in self.scans.items()
            if outer in folder.parents
            for document in scan.documents.values()
            for default in document.defaults
        )

    def findings(self) -> Iterator[Finding]:
        for app in self.lost:
            if app.wanted_folder and app.wanted_folder.is_dir():
                problem, remedy = (
                    "the config folder lies outside PATH",
                    "run cfgkit migrate on a folder that holds both",
                )
            else:
                state = "does not exist" if app.wanted_folder else "cannot be found without running the code"
                problem, remedy = (
                    f"the config folder {state}, so its files were not checked",
                    "name it with --configs DIR",
                )
            yield app.module.finding(app.call, problem, remedy)._replace(rule="config-path")


def _uses_its_own_folder(app: App, folder: Path) -> bool:
    """With no `config_path`, Hydra 1.1 and older looked for configs beside the code."""
    base = app.values.get("version_base")
    if (base and base.value != "1.1") or "execution_whitelist" in app.options:
        return False
    return app.location_name is None or any(has_config(folder, name) for name in app.primaries)


def named_folder(root: Path, given: Path) -> Path:
    """A folder of `--configs`, which may be written from the working directory or from PATH."""
    for folder in (given.resolve(), (root / given).resolve()):
        if folder.is_dir() and folder.is_relative_to(root):
            return folder
    raise CfgkitError("is no folder inside PATH", "give --configs a config folder of the project", file=given)
