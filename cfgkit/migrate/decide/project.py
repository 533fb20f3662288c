"""Everything that is known about a project before any rule runs."""

import os
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from cfgkit.errors import CfgkitError, Finding
from cfgkit.legacy.scan import discovery
from cfgkit.legacy.scan.document import without_suffix
from cfgkit.legacy.scan.folder import Track
from cfgkit.legacy.settings import CommandLine, Settings, read_marker
from cfgkit.migrate.decide.detection.eras import Eras, oldest
from cfgkit.migrate.decide.objects_in_code import learn_from_code
from cfgkit.migrate.decide.schemas import find_matches, schema_name
from cfgkit.migrate.read.configs import Configs
from cfgkit.migrate.read.files.kinds import Kind
from cfgkit.migrate.read.files.text_file import TextFile
from cfgkit.migrate.read.folders import Folders, named_folder
from cfgkit.migrate.read.python.app_finding import find_apps, plugged_in_paths
from cfgkit.migrate.read.python.apps import App
from cfgkit.migrate.read.python.flow.reading import Reading
from cfgkit.migrate.read.python.module import Module
from cfgkit.migrate.read.python.program import Program
from cfgkit.migrate.read.python.stores import find_stores
from cfgkit.migrate.read.scripts.launches import Launch, find_launches
from cfgkit.migrate.read.scripts.pins import find_pins
from cfgkit.migrate.read.sources import Sources
from cfgkit.migrate.read.unloaded_configs import stray_configs
from cfgkit.releases import Era, Target, Trait


class MigrateOptions(NamedTuple):
    settings: Settings = Settings("")  # an empty dialect is detected
    target: Target = Target()
    configs: tuple[Path, ...] = ()
    commands: tuple[str, ...] = ()  # those of --run


class Project:
    """It is built in stages, and each uses only the earlier ones."""

    def __init__(self, root: Path, options: MigrateOptions, track: Track = iter) -> None:
        if not root.is_dir():
            raise CfgkitError("not a folder", "pass a project's root or its config folder", file=root)
        self.root, self.target, self.skip = root.resolve(), options.target, options.settings.skip
        self._read_sources(options, track)
        self._find_folders(options, track)
        self._tell_releases(options.settings.dialect)
        self._decide_configs(options.settings)

    def _read_sources(self, options: MigrateOptions, track: Track) -> None:
        self.sources = Sources(self.root, track)
        self.program = Program(self.root, self.sources.modules)
        self.apps = find_apps(self.program)
        if self.sources.modules and not (
            self.apps or options.configs or discovery.top_level_files(self.root)
        ):
            for module in self.sources.modules:
                if module.error and "hydra" in module.text:
                    raise module.error
            problem = "has no @hydra.main or initialize call, and no config at its top"
            raise CfgkitError(problem, "name its config folder with --configs DIR", file=self.root)
        programs = {app.module.path for app in self.apps if app.runs_jobs}
        self.commands = [
            TextFile(self.root / "--run", Kind.SHELL, os.fsencode(each)) for each in options.commands
        ]
        self.launches = find_launches(
            [*self.sources.files, *self.commands], self.root, programs, self.program
        )
        self.pins = [pin for source in self.sources.files for pin in find_pins(source)]
        self.stores = list(find_stores(self.program))

    def _find_folders(self, options: MigrateOptions, track: Track) -> None:
        named = [named_folder(self.root, folder) for folder in options.configs]
        launches = {app: self.launches_of(app) for app in self.apps}
        self.folders = Folders(self.root, launches, named, list(plugged_in_paths(self.program)), track)
        self._markers = {folder: read_marker(folder) or Settings("") for folder in self.folders.scans}

    def _tell_releases(self, given: str) -> None:
        self.eras = Eras(self.root, self.apps, self.folders, self._markers, self.pins, given)
        self.era_of = cache(self._era_of)
        self.schema_matches = list(find_matches(self.program, self.apps, self.folders, self.stores))

    def _decide_configs(self, given: Settings) -> None:
        """The files alone give a draft. Following that through the code shows which nodes are objects."""
        self.findings: list[Finding] = [*self.sources.unreadable, *self.folders.findings()]
        if any(not era.behaviour.has(Trait.VERSION_BASE) for era in self.all_eras):
            self.findings += stray_configs(self.root, self.folders.scans)
        drafts = {folder: self._configs(folder, given) for folder in self.folders.scans}
        draft_reading = Reading(self.program, self.apps, drafts)
        learnt, findings = learn_from_code(self.program, drafts, draft_reading)
        self.configs = {
            folder: each.with_settings(learnt[folder]) if folder in learnt else each
            for folder, each in drafts.items()
        }
        self.reading = Reading(self.program, self.apps, self.configs) if learnt else draft_reading
        self.findings += findings
        for key in (*given.keep, *given.objects):
            if not any(configs.has_mapping(key) for configs in self.configs.values()):
                remedy = "give --keep and --object a node's whole old path, as in model.params.encoder"
                raise CfgkitError("no config has such a mapping", remedy, key=key)

    @cached_property
    def config_text(self) -> str:
        """All config files in one text, for asking whether any of them uses something."""
        scans = (configs.scan for configs in self.configs.values())
        return "".join(document.text for scan in scans for document in scan.documents.values())

    @cached_property
    def _launches_by_program(self) -> dict[Path | None, list[Launch]]:
        found = defaultdict(list)
        for launch in self.launches:
            found[launch.program].append(launch)
        return found

    @cached_property
    def _code_folders(self) -> set[Path]:
        return {module.path.parent for module in self.sources.modules if module.path.stem != "__init__"}

    def launches_of(self, app: App) -> list[Launch]:
        return self._launches_by_program.get(app.module.path, []) if app.runs_jobs else []

    def configs_of(self, app: App, launch: Launch | None = None) -> Configs | None:
        """The folder that has the primary config of this command line."""
        folders = [launch.config_path or app.folder, *launch.config_dirs] if launch else app.folders
        found = [self.configs[folder] for folder in folders if folder in self.configs]
        names = [without_suffix(launch.config_name)] if launch and launch.config_name else app.primaries
        having = (each for each in found if any(name in each.tree.layout.by_path for name in names))
        return next(having, found[0] if found else None)

    @cached_property
    def all_eras(self) -> list[Era]:
        return list({*(app.era for app in self.apps), *map(self.eras.of_folder, self.folders.scans)})

    def apps_using(self, module: Module) -> list[App]:
        """The apps in the file; or else those that import it; or else the nearest ones."""
        own = [app for app in self.apps if app.module is module]
        apps = own or [app for app in self.apps if module in self.program.codebase.loaded_by(app.module)]
        if apps or not self.apps:
            return apps
        shared = {
            app: len(Path(os.path.commonpath([app.module.path, module.path])).parts) for app in self.apps
        }
        return [app for app in self.apps if shared[app] == max(shared.values())]

    def _era_of(self, module: Module) -> Era:
        if len(self.all_eras) == 1:
            return self.all_eras[0]
        return oldest([app.era for app in self.apps_using(module)] or self.all_eras)

    def yaml_sets_chdir(self, folder: Path, primary: str) -> bool:
        """Whether the primary config gets `chdir`. Where its apps disagree, it follows the most of them."""
        jobs = [app for app in self.folders.primaries[folder].get(primary, ()) if app.runs_jobs]
        return not jobs or 2 * sum(app.changed_directory for app in jobs) >= len(jobs)

    def _configs(self, folder: Path, given: Settings) -> Configs:
        marker, era, users = self._markers[folder], self.eras.of_folder(folder), self.folders.users(folder)
        primaries = self.folders.primaries[folder]
        changes_directory = any(app.changed_directory for app in users)
        matches = [each for each in self.schema_matches if each.folder == folder and each.reaches_all]
        schemas = {each.document.config_path: schema_name(each.document) for each in matches}
        settings = given._replace(
            dialect=era.release.dialect,
            in_1_1_mode=era.in_1_1_mode,
            objects=(*given.objects, *(key for key in marker.objects if key not in given.keep)),
            keep=(*given.keep, *(key for key in marker.keep if key not in given.objects)),
            primary=(*marker.primary, *primaries),
            skip=given.skip if changes_directory or not users else given.skip | {"chdir"},
            command_lines=tuple(dict.fromkeys([*self._command_lines(users), *given.command_lines])),
            schemas=() if "schemas" in given.skip else tuple(schemas.items()),
            stored=frozenset(path for store in self.stores for path in store.paths),
            loaded_by_hand=frozenset(self._loaded_by_hand(folder)),
            without_chdir=frozenset(name for name in primaries if not self.yaml_sets_chdir(folder, name)),
        )
        scans = self.folders.scans
        inner = [other for other in scans if folder in other.parents]
        holds_code = folder in self._code_folders
        beside = [scans[other] for other in self.folders.beside[folder] if other in scans]
        return Configs(scans[folder], settings, inner, holds_code, beside)

    def _loaded_by_hand(self, folder: Path) -> Iterator[str]:
        naming = self.program.codebase.mentioning(".yaml", ".yml")
        loading = [each.text for each in naming if ".load(" in each.text or "_load(" in each.text]
        for name in self.folders.scans[folder].documents:
            if "/" not in name and any(name in text for text in loading):
                yield name

    def _command_lines(self, apps: list[App]) -> list[CommandLine]:
        return [
            CommandLine(
                without_suffix(launch.config_name) if launch.config_name else next(iter(app.primaries), None),
                tuple(word.value for word in launch.arguments),
            )
            for app in apps
            for launch in self.launches_of(app)
        ]
