"""Which stored schemas Hydra used to apply to the config file of the same name."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from cfgkit.legacy.scan.document import Document, without_suffix
from cfgkit.migrate.folders import Folders
from cfgkit.migrate.python.apps import App
from cfgkit.migrate.python.constants import chosen_config
from cfgkit.migrate.python.program import Program
from cfgkit.migrate.python.stores import SCHEMA, Store
from cfgkit.releases import Release


class SchemaMatch(NamedTuple):
    store: Store
    folder: Path
    document: Document
    stored_as: str  # the entry of `store.paths`
    reaches_all: bool  # every app that can load the file imports the code that stores the schema


def find_matches(
    program: Program, apps: Sequence[App], folders: Folders, stores: Sequence[Store]
) -> Iterator[SchemaMatch]:
    apps = [app for app in apps if app.era.release < Release.V1_4]
    by_path = {f: {d.config_path: d for d in scan.documents.values()} for f, scan in folders.scans.items()}
    for store in stores:
        for path in store.paths:
            choosing = [app for app in apps if chosen_config(app.module) == path]
            for folder, documents in by_path.items():
                users = folders.users(folder)
                if any(app in choosing for app in users):
                    found = [
                        d
                        for d in documents.values()
                        if not d.folder or d.config_path in folders.primaries[folder]
                    ]
                else:
                    found = [documents[path]] if path in documents else []
                for document in (each for each in found if not _lists_its_schema(each)):
                    loading = folders.primaries[folder].get(document.config_path) or users
                    reached = [store.module in program.codebase.loaded_by(app.module) for app in loading]
                    if (any(reached) or not users) and (apps or not users):
                        yield SchemaMatch(store, folder, document, path, all(reached))


def schema_name(document: Document) -> str:
    return document.stem + SCHEMA


def _lists_its_schema(document: Document) -> bool:
    names = (option.partition("@")[0] for default in document.defaults for option in default.options)
    return schema_name(document) in (without_suffix(name).rpartition("/")[2] for name in names)
