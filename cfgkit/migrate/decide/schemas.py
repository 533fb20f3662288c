"""Which stored schemas Hydra used to apply to the config file of the same name."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from cfgkit.legacy.scan.document import Document, without_suffix
from cfgkit.migrate.read.folders import Folders
from cfgkit.migrate.read.python.apps import App
from cfgkit.migrate.read.python.constants import chosen_config
from cfgkit.migrate.read.python.program import Program
from cfgkit.migrate.read.python.stores import SCHEMA, Store
from cfgkit.releases import Trait


class SchemaMatch(NamedTuple):
    store: Store
    folder: Path
    document: Document
    stored_as: str  # the entry of `store.paths`
    reaches_all: bool  # every app that can load the file imports code that stores a schema for it


def find_matches(
    program: Program, apps: Sequence[App], folders: Folders, stores: Sequence[Store]
) -> Iterator[SchemaMatch]:
    apps = [app for app in apps if not app.era.release.has(Trait.NO_SCHEMA_MATCHING)]
    by_path = defaultdict(list)
    for store in stores:
        for path in store.paths:
            by_path[path].append(store)
    for folder, scan in folders.scans.items():
        users = folders.users(folder)
        if users and not any(app in apps for app in users):
            continue
        for document in (each for each in scan.documents.values() if not _lists_its_schema(each)):
            is_primary = not document.folder or document.config_path in folders.primaries[folder]
            loading = folders.primaries[folder].get(document.config_path) or users
            names = [document.config_path, *(chosen_config(app.module) for app in loading if is_primary)]
            found = [(store, name) for name in dict.fromkeys(names) for store in by_path.get(name, ())]
            reached = {
                app: [each for each in found if each[0].module in program.codebase.loaded_by(app.module)]
                for app in (loading if found else ())
            }
            for store, name in found:
                if not users or any((store, name) in each for each in reached.values()):
                    yield SchemaMatch(store, folder, document, name, all(reached.values()))
                elif not any(store.module in program.codebase.loaded_by(app.module) for app in apps):
                    yield SchemaMatch(store, folder, document, name, False)  # it may be imported by name


def schema_name(document: Document) -> str:
    return document.stem + SCHEMA


def _lists_its_schema(document: Document) -> bool:
    names = (option.partition("@")[0] for default in document.defaults for option in default.options)
    return schema_name(document) in (without_suffix(name).rpartition("/")[2] for name in names)
