"""What each file of an old tree is: a primary config or an option, in which package and slot."""

from collections import Counter
from collections.abc import Collection, Iterator

from cfgkit.errors import CfgkitError
from cfgkit.legacy.scan.document import Document, without_suffix
from cfgkit.legacy.scan.layers import Layer, Slot
from cfgkit.legacy.scan.selections import Selections, Use
from cfgkit.legacy.settings import Settings
from cfgkit.plumbing import limits
from cfgkit.releases import Trait
from cfgkit.syntax.yaml_nodes import KeyPath

_GLOBAL = "_global_"


def split_package(package: str) -> KeyPath:
    """As in Hydra, the last `_global_` and one more character start it anew: `__global__` is the root."""
    if _GLOBAL in package:
        package = package.rpartition(_GLOBAL)[2][1:]
    return tuple(filter(None, package.split(".")))


class Layout(Selections):
    def __init__(
        self,
        documents: Collection[Document],
        settings: Settings,
        beside: Collection[Document] = (),
        only_found: Collection[Document] = (),
    ) -> None:
        """`beside` are the files of the other folders on the search path."""
        everything = [*documents, *beside]
        super().__init__(everything, settings, only_found)
        self._had_keywords = not settings.era.behaviour.has(Trait.PLAIN_PACKAGES)
        named = (*settings.primary, *(line.primary for line in settings.command_lines if line.primary))
        self.named_primaries = {without_suffix(name) for name in named}
        self.by_path = {d.config_path: d for d in sorted(documents, key=lambda d: d.name.endswith(".yaml"))}
        with_lists = [document for document in everything if document.defaults]
        if self.release.has(Trait.NESTED_DEFAULTS):
            self.record_all(with_lists)
        else:
            self.record_all([document for document in with_lists if not document.folder])
            for document in with_lists:
                if document.folder and self._is_primary(document):
                    self.record(document)
        for document in everything:
            document.primary = self._is_primary(document)
        self._distinct_uses_of: dict[str, list[Use]] = {}
        self._slots: dict[object, Slot] = {}
        self._packages: dict[Document, list[KeyPath]] = {}
        self._lay_out(everything)

    def ignores_defaults(self, document: Document) -> bool:
        """Before 1.1, only the primary config's list counted."""
        if self.release.has(Trait.NESTED_DEFAULTS) or document.config_path in self.named_primaries:
            return False
        return self.is_selected(document) or not document.primary

    def _is_primary(self, document: Document) -> bool:
        if document.holds_a_list:
            return False
        if document.config_path in self.named_primaries:
            return True
        if document.folder:
            has_old_list = (
                not self.release.has(Trait.NESTED_DEFAULTS)
                and document.defaults
                and not document.has_new_list
            )
            return bool(has_old_list) and not self.is_selected(document) and not self.header_package(document)
        if self.named_primaries and self.is_selected(document):
            return False
        return not self.header_package(document)

    def header_package(self, document: Document) -> KeyPath | None:
        """The package that the file set for itself. None where it took the one that it was selected into."""
        written = document.header[1] if document.header else None
        if not self.release.has(Trait.PACKAGES):
            return ()
        if not self.release.has(Trait.NESTED_DEFAULTS):
            written = written or ("_group_" if document.has_header_note else _GLOBAL)
            return self.with_keywords(written, document.folder, document.stem)
        if written is None or (self._had_keywords and written == "_group_"):
            return None
        if not self._had_keywords:
            return split_package(written)
        return self.keyword_packages(document, written)[0]

    def keyword_packages(self, document: Document, header: str) -> list[KeyPath]:
        """Since 1.1, `_group_` and `_name_` followed the item that selected the file."""
        group = self.group_of(document)
        ways = self.ways.get(document.config_path) or [
            (group, document.config_path.removeprefix(f"{group}/"))
        ]
        return sorted({self.with_keywords(header, group, without_suffix(name)) for group, name in ways})

    def with_keywords(self, package: str, group: str, name: str) -> KeyPath:
        """The package, with `_group_` and `_name_` filled in where the old release did that."""
        if not self.release.has(Trait.NESTED_DEFAULTS):
            package = package.replace("/", ".")
        package = package.replace("_group_", group.replace("/", "."))
        return split_package(package.replace("_name_", name) if self._had_keywords else package)

    def _distinct_uses(self, group: str) -> list[Use]:
        """Many primaries list a group alike. One of each kind is enough."""
        if group not in self._distinct_uses_of:
            uses = self.group_uses.get(group, ())
            kinds = {(u.document.folder and u.document.name, u.default.package): u for u in uses}
            self._distinct_uses_of[group] = list(kinds.values())
        return self._distinct_uses_of[group]

    def packages(self, document: Document) -> list[KeyPath]:
        if document not in self._packages:
            self._packages[document] = [()]  # what a cycle of defaults lists meets
            self._packages[document] = list(dict.fromkeys(self._find_packages(document)))
            if len(self._packages[document]) > limits.PACKAGES:
                problem = f"can be loaded into more than {limits.PACKAGES:,} packages, which is the limit"
                raise CfgkitError(
                    problem, "move the options that are not used out of the folder", file=document.shown_as
                )
        return self._packages[document]

    def _find_packages(self, document: Document) -> Iterator[KeyPath]:
        group = self.group_of(document)
        uses = [*self._distinct_uses(group), *self.name_uses.get(document.config_path, ())]
        if document.defaults and any(use.document.folder for use in uses):
            # An option that lists its own group, by whatever route, is no option for that very item.
            inside = set(self.loaded_with(document, any_option=True))
            is_named = {
                use.document
                for use in uses
                if document.config_path in self.paths_of(use.document, use.default)
            }
            uses = [use for use in uses if use.document not in inside or use.document in is_named]
        header = self.header_package(document)
        if not uses:
            yield split_package(group.replace("/", ".")) if header is None else header
        for use in uses:
            if use.default.package is None and header is not None:
                yield header
            else:
                yield from self.packages_of_item(use, document.stem)

    def packages_of_item(self, use: Use, name: str = "") -> list[KeyPath]:
        """Where an item puts an option that has no header. Several, if the item's own file has several."""
        package = use.default.package
        if package is None:
            package = use.default.written_folder.replace("/", ".")
        own = self.with_keywords(package.replace("_here_", ""), use.group, name)
        if not self.release.has(Trait.NESTED_DEFAULTS) or _GLOBAL in package or "_group_" in package:
            return [own]
        return [base + own for base in self.packages(use.document)]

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
            if document.package != packages[0]:
                document.package = packages[0]
                document.forget_paths()


def _most_in_one_list(uses: list[Use]) -> int:
    return max(Counter((use.document, use.default.package) for use in uses).values(), default=0)
