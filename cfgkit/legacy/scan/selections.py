"""Which files each defaults list selects, by the rules of the old release."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

from cfgkit.legacy.scan.command_line_choices import typed_choices
from cfgkit.legacy.scan.document import Default, Document, without_suffix
from cfgkit.legacy.settings import Settings
from cfgkit.releases import Trait


class Use(NamedTuple):
    document: Document
    default: Default
    group: str  # the folder that the item names, from the root


def joined(*parts: str) -> str:
    """A path from the config folder, with `.` and `..` worked out. It may lead outside, to `../x`."""
    path = posixpath.normpath("/".join(filter(None, parts)).strip("/"))
    return "" if path == "." else path


class Selections:
    """Of two files with one config path, the one in `documents` that comes first is found."""

    def __init__(
        self, documents: Collection[Document], settings: Settings, only_found: Collection[Document]
    ) -> None:
        """`only_found` can be selected, but their own lists are another app's."""
        self.release = settings.era.release
        self._found: dict[str, Document] = {}
        for document in sorted((*documents, *only_found), key=lambda each: each.name.endswith(".yml")):
            self._found.setdefault(document.config_path, document)
        self.in_folder: dict[str, list[Document]] = defaultdict(list)  # those in its subfolders too
        for document in self._found.values():
            for folder in _with_parents(document.folder):
                self.in_folder[folder].append(document)
        self.typed = [each for each in typed_choices(settings.command_lines) if each.group in self.in_folder]
        self.typed_groups = {choice.group for choice in self.typed}
        self._bases: dict[Document, str] = {}
        self._forget_uses()

    def _forget_uses(self) -> None:
        self.group_uses: dict[str, list[Use]] = defaultdict(list)
        self.name_uses: dict[str, list[Use]] = defaultdict(list)
        # For a config path, each group and name that selects it. `db: sql/c` and `db/sql: c` are two ways.
        self.ways: dict[str, set[tuple[str, str]]] = defaultdict(set)
        for choice in self.typed:
            for option in choice.options:
                self.ways[joined(choice.group, option)].add((choice.group, option))
        # Groups whose options lie in subfolders.
        self._slashed = {choice.group for choice in self.typed if "/" in "".join(choice.options)}

    def find(self, config_path: str) -> Document | None:
        """The file that Hydra loads for this path, in any folder of the search path."""
        return self._found.get(config_path)

    def record_all(self, documents: Collection[Document]) -> None:
        """How a nested file is selected says where its items count from, so this can take two rounds."""
        for _ in range(2):
            self._forget_uses()
            for document in documents:
                self.record(document)
            bases = {each: self._likely_base(each) for each in documents if "/" in each.folder}
            if all(base == self.base_of(document) for document, base in bases.items()):
                return
            self._bases = bases

    def record(self, document: Document) -> None:
        for default in document.defaults:
            use = Use(document, default, self.folder_of(document, default))
            for path in self.paths_of(document, default):
                folder, _, name = path.rpartition("/")
                is_one_option = default.group and isinstance(default.value.data, str)
                self.ways[path].add((use.group, default.options[0]) if is_one_option else (folder, name))
            if default.group is not None:
                self.group_uses[use.group].append(use)
                if any("/" in re.sub(r"\$\{.*?\}", "", option) for option in default.options):
                    self._slashed.add(use.group)
            elif not default.is_self:
                self.name_uses[joined(use.group, default.config_name)].append(use)

    def base_of(self, document: Document) -> str:
        """Where the file's relative items count from. Before 1.1, every item counted from the root."""
        return (
            "" if not self.release.has(Trait.NESTED_DEFAULTS) else self._bases.get(document, document.folder)
        )

    def _likely_base(self, document: Document) -> str:
        """For `db: sql/c` that is `db`, and for the config name `db/sql/c` it is `db/sql`."""
        relative = [default for default in document.defaults if default.is_relative]
        if not relative:
            return document.folder

        def count_found(base: str) -> int:
            groups = sum(joined(base, d.group) in self.in_folder for d in relative if d.group)
            names = (joined(base, d.written_folder, d.config_name) for d in relative if not d.group)
            return groups + sum(name in self._found for name in names)

        first = document.folder if document.config_path in self.name_uses else self.group_of(document)
        return max((first, *_with_parents(document.folder)), key=count_found)

    def folder_of(self, document: Document, default: Default) -> str:
        """The folder that an item names."""
        return joined(self.base_of(document) if default.is_relative else "", default.written_folder)

    def paths_of(self, document: Document, default: Default) -> list[str]:
        """The config paths that an item selects, unless it is overridden."""
        if default.is_self:
            return []
        names = map(without_suffix, default.options) if default.group else [default.config_name]
        return [joined(self.folder_of(document, default), name) for name in names]

    def group_of(self, document: Document) -> str:
        """The group that selects the file. `data: a/b` selects `data/a/b.yaml` as an option of `data`."""
        folder = document.folder
        if folder in self.group_uses or folder in self.typed_groups:
            return folder
        while folder := folder.rpartition("/")[0]:
            uses = self.group_uses.get(folder, ())
            if folder in self._slashed or (uses and all(u.default.options == ["???"] for u in uses)):
                return folder
        return document.folder

    def is_selected(self, document: Document) -> bool:
        """Whether some defaults list, or one of the project's command lines, can load the file."""
        group = self.group_of(document)
        return (
            document.config_path in self.name_uses or group in self.group_uses or group in self.typed_groups
        )

    def loaded_with(self, document: Document, *, any_option: bool = False) -> list[Document]:
        """The file, and all that its list loads in turn: the listed options, or any option of each group."""
        loaded, seen, groups = [document], {document}, set()
        for each in loaded:
            for default in each.defaults:
                found = [self.find(path) for path in self.paths_of(each, default)]
                if any_option and default.group and (group := self.folder_of(each, default)) not in groups:
                    groups.add(group)
                    found += [d for d in self.in_folder.get(group, ()) if self.group_of(d) == group]
                new = [other for other in dict.fromkeys(found) if other and other not in seen]
                seen.update(new)
                loaded += new
        return loaded


def _with_parents(folder: str) -> Iterator[str]:
    while folder:
        yield folder
        folder = folder.rpartition("/")[0]
