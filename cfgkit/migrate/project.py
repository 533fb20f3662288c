"""Everything that is known about a project before any rule runs."""

import os
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from cfgkit.errors import CfgkitError, Finding
from cfgkit.legacy import dialects
from cfgkit.legacy.scan import discovery
from cfgkit.legacy.scan.folder import Scan, Track
from cfgkit.legacy.settings import MARKER, Settings, read_marker
from cfgkit.migrate import detect, sources
from cfgkit.migrate.configs import Configs
from cfgkit.migrate.evidence import apply_evidence
from cfgkit.migrate.python.apps import App, find_apps
from cfgkit.migrate.python.chains import KeyChain, find_chains
from cfgkit.migrate.python.flow import ConfigPlace, Flow
from cfgkit.migrate.python.module import Module
from cfgkit.migrate.sources import TextFile
from cfgkit.releases import RELEASE_OF_DIALECT, Release
from cfgkit.syntax.files import read_spelled


class Options(NamedTuple):
    settings: Settings = Settings("")  # an empty dialect is detected
    target: str = "1.3"


def unreadable(error: CfgkitError) -> Finding:
    return Finding(
        error.file or "", error.line or 1, error.key or "", "unreadable", error.problem, error.remedy
    )


class Project:
    def __init__(self, root: Path, options: Options, track: Track = iter) -> None:
        if not root.is_dir():
            raise CfgkitError("not a folder", "pass a project's root or its config folder", file=root)
        self.root, self.target, self.skip = root.resolve(), options.target, options.settings.skip
        self.findings: list[Finding] = []
        self.modules: list[Module] = []
        self.scripts: list[TextFile] = []
        self.pins: list[detect.Clue] = []
        self._read_sources(track)
        self.apps = [app for module in self.modules for app in find_apps(module, self.root)]
        scans = [Scan(folder, also=self._nested_primaries(folder), track=track) for folder in self._folders()]
        markers = {scan.root: read_marker(scan.root) or Settings("") for scan in scans}
        self.dialect, self.reasons = self._dialect(options.settings.dialect, markers, scans)
        self.release = RELEASE_OF_DIALECT.get(self.dialect, Release.V1_4)
        self.configs: dict[Path, Configs] = {}
        if self.dialect != detect.MODERN:
            self.configs = {scan.root: self._configs(scan, markers, options.settings) for scan in scans}
            for configs in self.configs.values():
                self.findings += apply_evidence(self, configs)
            for key in (*options.settings.keep, *options.settings.objects):
                if not any(configs.has_mapping(key) for configs in self.configs.values()):
                    remedy = "give --keep and --object a node's whole old path, as in model.params.encoder"
                    raise CfgkitError("no config has such a mapping", remedy, key=key)

    def _read_sources(self, track: Track) -> None:
        kinds = {str(path): kind for path, kind in sources.find_sources(self.root)}
        for name in track(list(kinds)):
            try:
                source = TextFile(Path(name), kinds[name], *read_spelled(name))
                if source.kind == sources.REQUIREMENTS or source.path.name == "setup.py":
                    self.pins += detect.pinned(source, os.path.relpath(name, self.root))
                if source.kind == sources.PYTHON:
                    self.modules.append(Module(source))
                elif source.kind != sources.REQUIREMENTS:
                    self.scripts.append(source)
            except CfgkitError as error:
                self.findings.append(unreadable(error))

    def _folders(self) -> list[Path]:
        folders = []
        for app in self.apps:
            if app.folder and app.folder.is_dir() and app.folder.is_relative_to(self.root):
                folders.append(app.folder)
                continue
            state = (
                "lies outside PATH"
                if app.folder and app.folder.is_dir()
                else "cannot be found without running the code"
            )
            finding = app.module.finding(
                app.call, f"the config folder {state}", "run cfgkit migrate on that folder too"
            )
            self.findings.append(finding._replace(rule="config-path"))
        if not self.apps:
            if not discovery.top_level_files(self.root) and self.modules:
                problem = "has no @hydra.main or initialize call, and no config at its top"
                raise CfgkitError(problem, "pass the config folder", file=self.root)
            folders.append(self.root)
        return sorted(set(folders))

    def primaries(self, folder: Path) -> list[str]:
        return [name for app in self.apps if app.folder == folder for name in app.primaries]

    def _nested_primaries(self, folder: Path) -> list[str]:
        files = (name + suffix for name in self.primaries(folder) for suffix in discovery.SUFFIXES)
        return [file for file in files if "/" in file and (folder / file).is_file()]

    def _dialect(self, given: str, markers: dict[Path, Settings], scans: list[Scan]) -> tuple[str, list[str]]:
        if given:
            return given, ["--from says so"]
        named = {settings.dialect for settings in markers.values()} - {""}
        if len(named) == 1 and named <= set(dialects.HYDRA):
            return named.pop(), [f"{MARKER} says so"]
        if named:
            remedy = "pass --from; for a format other than Hydra's, use cfgkit convert"
            raise CfgkitError(f"{MARKER} says {' and '.join(sorted(named))}", remedy, file=self.root)
        documents = [document for scan in scans for document in scan.documents.values()]
        dialect, clues = detect.detect(self.apps, self.pins, documents)
        return dialect, list(map(str, clues))

    def _configs(self, scan: Scan, markers: dict[Path, Settings], given: Settings) -> Configs:
        marker = markers[scan.root]
        settings = given._replace(
            dialect=self.dialect,
            objects=(*given.objects, *(key for key in marker.objects if key not in given.keep)),
            keep=(*given.keep, *(key for key in marker.keep if key not in given.objects)),
            primary=(*marker.primary, *self.primaries(scan.root)),
        )
        inner = [folder for folder in markers if folder != scan.root and folder.is_relative_to(scan.root)]
        holds_code = any(m.path.parent == scan.root and m.path.stem != "__init__" for m in self.modules)
        return Configs(scan, settings, inner, holds_code)

    @cached_property
    def flow(self) -> Flow:
        built_at: dict[str, list[ConfigPlace]] = defaultdict(list)
        for configs in self.configs.values():
            for name, place in dict.fromkeys(configs.constructors()):
                built_at[name].append(place)
        apps = [app if app.folder in self.configs else app._replace(folder=None) for app in self.apps]
        return Flow(self.modules, apps, built_at)

    @cached_property
    def chains(self) -> dict[Module, list[KeyChain]]:
        return {module: list(find_chains(module, self.flow)) for module in self.modules}

    def apps_in(self, module: Module) -> Iterable[App]:
        return (app for app in self.apps if app.module is module)
