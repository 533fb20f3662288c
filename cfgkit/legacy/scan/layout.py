"""How the files of an old tree select each other: primaries, packages and slots."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

from cfgkit.legacy.scan.document import Default, Document, without_suffix
from cfgkit.legacy.scan.layers import Layer, Slot
from cfgkit.releases import Release
from cfgkit.syntax.yaml_nodes import KeyPath


class Use(NamedTuple):
    document: Document
    default: Default
    group: str  # the folder that the item names, from the root


def literal_package(package: str, group: str, name: str) -> KeyPath:
    parts = re.split(r"[./]", package.replace("_group_", group).replace("_name_", name))
    start = max((index + 1 for index, part in enumerate(parts) if part == "_global_"), default=0)
    return tuple(filter(None, parts[start:]))


class Layout:
    def __init__(self, documents: Collection[Document], release: Release, primaries: Collection[str]) -> None:
        self.release = release
        self.named_primaries = {without_suffix(name) for name in primaries}
        self.by_path = {d.config_path: d for d in sorted(documents, key=lambda d: d.name.endswith(".yaml"))}
        self.group_uses: dict[str, list[Use]] = defaultdict(list)
        self.name_uses: dict[str, list[Use]] = defaultdict(list)
        self.slashed: set[str] = set()  # groups whose options lie in subfolders
        self._group_uses_seen: dict[str, list[Use]] = {}
        for document in documents:
            if release >= Release.V1_1 or not document.folder:
                self._record(document)
        for document in documents:
            if release < Release.V1_1 and document.folder and self._is_primary(document):
                self._record(document)
        for document in documents:
            document.primary = self._is_primary(document)
        self.nested_options = {  # for a group, one of its options that lies in a subfolder
            group: document.config_path.removeprefix(f"{group}/")
            for document in documents
            if (group := self.group_of(document)) != document.folder
        }
        self._slots: dict[object, Slot] = {}
        self._packages: dict[str, list[KeyPath]] = {}
        self._lay_out(documents)

    def folder_of(self, document: Document, default: Default) -> str:
        """Before 1.1 every item counted from the root; since then, from the file's own folder."""
        written = default.group if default.group is not None else default.options[0].rpartition("/")[0]
        absolute = (default.group or default.options[0]).startswith("/")
        base = "" if absolute or self.release < Release.V1_1 else document.folder
        return "/".join(filter(None, (base, written.strip("/"))))

    def _record(self, document: Document) -> None:
        for default in document.defaults:
            use = Use(document, default, self.folder_of(document, default))
            if default.group is not None:
                self.group_uses[use.group].append(use)
                if any("/" in re.sub(r"\$\{.*?\}", "", option) for option in default.options):
                    self.slashed.add(use.group)
            elif default.options != ["_self_"]:
                name = without_suffix(default.options[0].partition("@")[0].rpartition("/")[2])
                self.name_uses[f"{use.group}/{name}".lstrip("/")].append(use)

    def group_of(self, document: Document) -> str:
        """The group that selects the file. `data: a/b` selects `data/a/b.yaml` as an option of `data`."""
        folder = document.folder
        if folder in self.group_uses:
            return folder
        while folder := folder.rpartition("/")[0]:
            uses = self.group_uses.get(folder, ())
            if folder in self.slashed or (uses and all(u.default.options == ["???"] for u in uses)):
                return folder
        return document.folder

    def is_selected(self, document: Document) -> bool:
        """Whether some defaults list can load the file."""
        return document.config_path in self.name_uses or self.group_of(document) in self.group_uses

    def ignores_defaults(self, document: Document) -> bool:
        """Before 1.1, only the primary config's list counted."""
        if self.release >= Release.V1_1 or document.config_path in self.named_primaries:
            return False
        return self.is_selected(document) or not document.primary

    def _is_primary(self, document: Document) -> bool:
        if document.config_path in self.named_primaries:
            return True
        if document.folder:
            old = self.release < Release.V1_1
            return (
                old
                and bool(document.defaults)
                and not self.is_selected(document)
                and not self._header(document)
            )
        if self.named_primaries and self.is_selected(document):
            return False
        return not self._header(document)

    def _header(self, document: Document) -> KeyPath:
        if document.header is None or self.release == Release.V0_11:
            return ()
        return literal_package(document.header[1], document.folder, document.stem)

    def _distinct_uses(self, group: str) -> list[Use]:
        """Many primaries list a group alike. One of each kind is enough."""
        if group not in self._group_uses_seen:
            uses = self.group_uses.get(group, ())
            kinds = {(u.document.folder and u.document.name, u.default.package): u for u in uses}
            self._group_uses_seen[group] = list(kinds.values())
        return self._group_uses_seen[group]

    def packages(self, document: Document) -> list[KeyPath]:
        if document.name not in self._packages:
            self._packages[document.name] = [()]  # what a cycle of defaults lists meets
            self._packages[document.name] = list(dict.fromkeys(self._find_packages(document)))
        return self._packages[document.name]

    def _find_packages(self, document: Document) -> Iterator[KeyPath]:
        uses = [*self._distinct_uses(self.group_of(document)), *self.name_uses.get(document.config_path, ())]
        old = self.release < Release.V1_1
        has_header = old or (document.header is not None and document.header[1] != "_group_")
        if not uses:
            yield self._header(document) if has_header else literal_package(document.folder, "", "")
        for parent, default, group in uses:
            if default.package is None and has_header:
                yield self._header(document)
                continue
            written = default.group or default.options[0].rpartition("/")[0]
            package = written if default.package is None else default.package.replace("_here_", "")
            absolute = old or "_global_" in package or "_group_" in package
            for base in [()] if absolute else self.packages(parent):
                yield base + literal_package(package, group, document.stem)

    def _lay_out(self, documents: Collection[Document]) -> None:
        roots: dict[Document, Slot] = {}
        for document in documents:
            if document.primary and not self.ignores_defaults(document) and not self.is_selected(document):
                listed = frozenset(d.group or d.options[0] for d in document.defaults)
                roots[document] = self._slots.setdefault(listed, Slot(primary=True))
        repeated = {group for group, uses in self.group_uses.items() if _most_in_one_list(uses) > 1}
        for document in documents:
            group, packages = self.group_of(document), self.packages(document)
            named = document.config_path in self.name_uses
            alone = not document.folder or named or group in repeated
            key = document.name if alone else group
            slot = roots.get(document) or self._slots.get(key)
            if slot is None:
                slot = self._slots[key] = Slot()
                uses = self.name_uses[document.config_path] if named else self.group_uses.get(group, [])
                if all(use.document in roots for use in uses) and not document.primary:
                    slot.reach = {roots[use.document] for use in uses}
                slot.order = min((u.document.defaults.index(u.default) for u in uses), default=slot.order)
                slot.certain = bool(uses) and all(u.default.options and not u.default.optional for u in uses)
            movable = all(use.default.package is None for use in self._distinct_uses(group))
            data = document.root.data if document.root else {}
            if document.defaults_entry:
                data = {key: value for key, value in data.items() if key != "defaults"}
            document.layers = [Layer(data, package, slot, movable) for package in packages]
            document.package = packages[0]


def _most_in_one_list(uses: list[Use]) -> int:
    return max(Counter((use.document.name, use.default.package) for use in uses).values(), default=0)
