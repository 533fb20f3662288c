"""An old config folder, converted in memory, file by file as Hydra asks for it."""

import os
import pickle
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import yaml
from omegaconf import Container, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from cfgkit._compat import omegaconf_internals
from cfgkit.errors import CfgkitError, Finding, no_mapping
from cfgkit.legacy import engine
from cfgkit.legacy.command_lines.old_spellings import old_spellings
from cfgkit.legacy.live import running_app
from cfgkit.legacy.model.primaries import Role, role_of
from cfgkit.legacy.model.slashes import StandInOption
from cfgkit.legacy.model.tree import Tree
from cfgkit.legacy.scan.document import package_header, without_suffix
from cfgkit.legacy.scan.folder import Scan
from cfgkit.legacy.scan.search_paths import search_path_entries, surroundings
from cfgkit.legacy.scan.selections import joined
from cfgkit.legacy.settings import Settings
from cfgkit.legacy.stand_ins import stand_in_text
from cfgkit.plumbing.garbage_collection import collector_paused
from cfgkit.plumbing.wording import first_line
from cfgkit.releases import Trait
from cfgkit.syntax.files import YAML_SUFFIXES
from cfgkit.syntax.interpolations import escape


def _with_variables(entry: str) -> str:
    """An entry of the search path, resolved if it needs nothing but the environment."""
    if "${" in entry and entry.count("${") == entry.count("${oc.env:"):
        with suppress(OmegaConfBaseException):  # Hydra reports a variable that is not set
            return str(OmegaConf.create([entry])[0])
    return entry


class HydraFolder:
    def __init__(
        self,
        root: Path,
        settings: Settings,
        report: Callable[[Iterable[Finding]], None],
        locate: Callable[[str], str | None],
        beside: Sequence[str] = (),
    ) -> None:
        """`locate` gives the folder of a `hydra.searchpath` entry. `beside` are more folders to look in."""
        self._root, self._settings, self._report = root, settings, report
        self._locate, self._beside = locate, beside
        self._also: list[str] = []  # files that Hydra asked for, and the quick scan had passed over
        self._loaded: dict[str, tuple[bytes, str | None]] = {}
        self._stamps: dict[str, tuple[int, int]] = {}
        self._new_folders: set[str] = set()
        self._stand_ins: dict[str, StandInOption] = {}  # by file name; they exist only here

    @cached_property
    @collector_paused()
    def _scan(self) -> Scan:
        return Scan(self._root, quick=True, also=self._also)

    @cached_property
    def search_path(self) -> list[str]:
        """The folders that this one's configs add."""
        folders = dict.fromkeys(map(self._locate, map(_with_variables, search_path_entries(self._scan))))
        return [folder for folder in folders if folder and Path(folder) != self._root]

    @cached_property
    @collector_paused()
    def _tree(self) -> Tree:
        folders = (Path(folder) for folder in dict.fromkeys((*self._beside, *self.search_path)))
        beside = [Scan(folder, quick=True) for folder in folders if folder != self._root]
        return Tree(
            self._root, self._scan.documents.values(), self._settings, surroundings(self._scan, beside)
        )

    def expect_primary(self, name: str | None) -> None:
        """Whatever the run starts from is a primary config, also in a subfolder."""
        document = self._tree.layout.by_path.get(without_suffix(name or ""))
        if document is None or document.config_path in self._settings.primary:
            return
        if role_of(document, self._tree) is not Role.PRIMARY:
            # Naming one would demote those that were only guessed, so they are named too.
            guessed = (d for d in self._tree.documents.values() if not self._tree.layout.is_selected(d))
            names = [d.config_path for d in guessed if role_of(d, self._tree) is Role.PRIMARY]
            self._settings = self._settings._replace(primary=(*self._settings.primary, *names, name or ""))
            self._forget()

    def find(self, name: str) -> str | None:
        stem = without_suffix(name)
        if f"{stem}.yaml" in self._stand_ins:
            return f"{stem}.yaml"
        # Since 1.2's behaviour, a `.yml` file is no config.
        suffixes = (
            YAML_SUFFIXES
            if not self._settings.era.behaviour.has(Trait.ONLY_YAML_SUFFIX)
            else YAML_SUFFIXES[:1]
        )
        found = (each for each in (name, *(stem + suffix for suffix in suffixes)) if each.endswith(suffixes))
        return next((each for each in found if os.path.isfile(os.path.join(self._root, each))), None)

    def is_group(self, name: str) -> bool:
        return name in self._new_folders or os.path.isdir(os.path.join(self._root, name))

    def options(self, group: str) -> list[str]:
        return [path.stem for path in (self._root / group).glob("[!.]*") if path.suffix in YAML_SUFFIXES]

    def load(self, name: str) -> tuple[Container, str | None]:
        file = joined(self.find(name) or name)
        if file not in self._stand_ins:
            self._notice_changes(file)
        if file in self._loaded:
            frozen, package = self._loaded[file]
            return pickle.loads(frozen), package  # our own bytes; several times faster than parsing
        text = self._converted(file)
        config, header = self._parsed(text, file), package_header(text)
        self._serve_search_path(config, file)
        package = header[1] if header else None
        self._loaded[file] = pickle.dumps(config), package
        return config, package

    def _notice_changes(self, file: str) -> None:
        status = os.stat(os.path.join(self._root, file))
        stamp = (status.st_mtime_ns, status.st_size)
        if file not in self._scan.documents and file not in self._scan.broken:
            self._also.append(file)
            self._forget()
        elif self._stamps.get(file, stamp) != stamp:  # edited between two compose() calls
            self._forget()
        self._stamps[file] = stamp

    def _forget(self) -> None:
        for name in ("_scan", "_tree", "search_path"):
            self.__dict__.pop(name, None)
        self._loaded.clear()

    def _converted(self, file: str) -> str:
        tree = self._tree
        if file in self._stand_ins:
            return stand_in_text(self._stand_ins[file], tree)
        if file in self._scan.broken:
            raise self._scan.broken[file]
        if file not in tree.documents:
            raise no_mapping(self._root / file)
        document = tree.documents[file]
        conversion = engine.convert(document, tree)
        self._new_folders.update(conversion.folders)
        self._report([*conversion.findings, *running_app.unmatched_schema(document, tree)])
        new = {f"{each.path}.yaml": each for each in conversion.stand_ins if not tree.layout.find(each.path)}
        if (new and not self._stand_ins) or (document.primary and tree.slashes.computed_groups):
            self._report(running_app.readers_of_choices(tree))
        self._stand_ins.update(new)
        return conversion.text

    def _parsed(self, text: str, file: str) -> Container:
        source = self._stand_ins[file].target if file in self._stand_ins else without_suffix(file)
        document = self._tree.layout.find(source)
        try:
            return (
                OmegaConf.create(text)
                if document and document.holds_a_list
                else omegaconf_internals.load(text)
            )
        except (yaml.YAMLError, OmegaConfBaseException, ValueError) as error:
            reason = getattr(error, "problem", None) or first_line(error)
            key = getattr(error, "full_key", None)
            raise CfgkitError(
                f"OmegaConf refuses it ({reason})", "correct the file", file=self._root / file, key=key
            ) from None

    def _serve_search_path(self, config: Any, file: str) -> None:
        """The folders that a primary config adds are as old as it is."""
        document = self._scan.documents.get(file)
        entries = document.search_path if document else []
        written: Any = OmegaConf.to_container(config.hydra.searchpath) if entries else []
        for index, entry in enumerate(entries):
            if "${" in _with_variables(entry) and not entry.startswith("legacy://"):
                problem = (
                    f"`{entry}` is known only once the config is composed, so its files are not converted"
                )
                self._report(
                    [
                        Finding(
                            str(self._root / file),
                            1,
                            "hydra.searchpath",
                            "config-dir",
                            problem,
                            "if they are old, start it with legacy://",
                        )
                    ]
                )
            if (folder := self._locate(_with_variables(entry))) and written[index] == entry:
                config.hydra.searchpath[index] = escape(f"legacy://{folder}")

    def refuse_old_overrides(self, primary: str | None, texts: Sequence[str]) -> None:
        if problems := list(old_spellings(self._tree, primary, texts)):
            raise CfgkitError("\n".join(problems))
