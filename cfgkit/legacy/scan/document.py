"""One YAML file of an old tree: its nodes, its package header and its defaults list."""

import copy
import re
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from cfgkit.errors import Finding
from cfgkit.syntax import yaml_nodes
from cfgkit.syntax.files import YAML_SUFFIXES
from cfgkit.syntax.yaml_nodes import MAPPING, MERGE, SCALAR, SEQUENCE, Entry, KeyPath, Node, Visit

if TYPE_CHECKING:
    from cfgkit.legacy.scan.layers import Layer

_HEADER = re.compile(r"(?:\s*#\s*@(?!package ).*\n)*\s*#\s*@package +(\S+)[ \t]*\r?\n")
# Takes the place of `# @package _group_`, and tells a second migration that no header is missing.
HEADER_NOTE = "# No package header, so that this file works both as a primary config and as an option."
_HYDRA_GROUPS = ("output", "launcher", "sweeper", "help", "hydra_help", "hydra_logging", "job_logging")


def without_suffix(name: str) -> str:
    return name.rpartition(".")[0] if name.endswith(YAML_SUFFIXES) else name


def package_header(text: str) -> re.Match[str] | None:
    """As Hydra reads it: only blank lines and other `# @` lines may stand above."""
    return _HEADER.match(text)


class Default(NamedTuple):
    """One item of a defaults list. `group` is None for a bare config name."""

    item: Node
    entry: Entry | None
    value: Node
    keywords: tuple[str, ...]
    group: str | None
    package: str | None
    optional_flag: Entry | None  # the old `optional: true` beside the group

    @property
    def options(self) -> list[str]:
        data = self.value.data
        return [each for each in (data if isinstance(data, list) else [data]) if isinstance(each, str)]

    @property
    def is_self(self) -> bool:
        return self.group is None and self.item.data == "_self_"

    @property
    def key(self) -> Node:
        """The text that holds the keywords, the group or config name, and the package."""
        return self.entry.key if self.entry else self.item

    @property
    def path(self) -> str:
        """The group or the config name, as it is written."""
        return self.group or self.options[0].partition("@")[0]

    @property
    def path_start(self) -> int:
        """Where `path` starts in the key's value."""
        return int(self.key.data.partition("@")[0].rfind(self.path))

    @property
    def written_folder(self) -> str:
        return (self.group or self.path.rpartition("/")[0]).strip("/")

    @property
    def config_name(self) -> str:
        """For a bare config name, its last part."""
        return without_suffix(self.path.rpartition("/")[2])

    @property
    def is_relative(self) -> bool:
        return not self.is_self and not self.path.startswith("/")

    @property
    def optional(self) -> bool:
        flag = self.optional_flag
        return "optional" in self.keywords or bool(
            flag and str(flag.value.data).lower() in ("true", "yes", "on")
        )

    @property
    def selects_hydras_own(self) -> bool:
        owner, _, name = (self.group or "").lstrip("/").partition("/")
        return owner == "hydra" and name.partition("/")[0] in (*_HYDRA_GROUPS, "callbacks", "env")


class Document:
    def __init__(self, name: str, text: str, shown_as: str | None = None) -> None:
        self.name = name  # relative to the config folder
        self.shown_as = shown_as or name
        self.lacks_final_newline = bool(text) and not text.endswith("\n")
        self.text = text + "\n" if self.lacks_final_newline else text
        self.root = yaml_nodes.parse(self.text, self.shown_as)
        self.as_saved = text
        if self.lacks_final_newline and self.root:
            self._keep_final_text_unterminated(self.root)
        self.folder, _, file = name.rpartition("/")
        self.stem = without_suffix(file)
        self.config_path = without_suffix(name)
        self.header = package_header(self.text)
        self.holds_a_list = self.root is not None and self.root.kind is SEQUENCE
        self.defaults_entry = self.root.entry("defaults") if self.root else None
        listing = self.defaults_entry.value if self.defaults_entry else None
        items = listing.children if listing and listing.kind is SEQUENCE else ()
        self.defaults = [default for item in items if (default := _read_default(item))]
        self.layers: list[Layer] = []  # one for each package that the file is loaded into
        self.primary = False  # it may be a primary config
        self.package: KeyPath = ()

    def _keep_final_text_unterminated(self, node: Node) -> None:
        """A `|` text that ends the file would gain the newline that we add. `|-` says what it was."""
        while node.kind in (MAPPING, SEQUENCE) and not node.flow:
            node = node.entries[-1].value if node.entries else node.children[-1]
        if node.style in ("|", ">") and node.end == len(self.text):
            sign = self.text.index(node.style, node.start) + 1
            if self.text[sign] not in "+-":
                self.text = f"{self.text[:sign]}-{self.text[sign:]}"
                self.root = yaml_nodes.parse(self.text, self.shown_as)

    def with_text(self, text: str, package: KeyPath) -> "Document":
        """The same content, written another way."""
        twin = Document(self.name, text, self.shown_as)
        twin.layers, twin.primary, twin.package = self.layers, self.primary, package
        return twin

    def fresh_copy(self) -> "Document":
        """The same parsed text, for another tree to lay out."""
        twin = copy.copy(self)
        twin.layers = []
        twin.forget_paths()
        return twin

    def forget_paths(self) -> None:
        """They start with the package, so they are worked out anew when that changes."""
        for name in ("visits", "mappings", "with_repeated_keys", "interpolated"):
            self.__dict__.pop(name, None)

    @cached_property
    def visits(self) -> list[Visit]:
        """Each collection, alias and interpolation outside the defaults list, with its composed path."""
        if self.root is None:
            return []
        visits = yaml_nodes.walk(self.root, self.package, plain=False)
        if self.defaults_entry is None:
            return list(visits)
        defaults = (*self.package, "defaults")
        return [visit for visit in visits if visit.path[: len(defaults)] != defaults]

    @cached_property
    def mappings(self) -> dict[KeyPath, Visit]:
        return {visit.path: visit for visit in self.visits if visit.node.kind is MAPPING}

    @cached_property
    def with_repeated_keys(self) -> list[Visit]:
        if MERGE not in self.text:  # without a merge, a repeated key shows as data that is too short
            return [v for v in self.mappings.values() if len(v.node.entries) > len(v.node.data)]
        return [v for v in self.visits if len({entry.name for entry in v.node.entries}) < len(v.node.entries)]

    @cached_property
    def interpolated(self) -> list[Visit]:
        scalars = (visit for visit in self.visits if visit.node.kind is SCALAR)
        return [visit for visit in scalars if "${" in (visit.node.data or "")] if "${" in self.text else []

    @property
    def has_new_list(self) -> bool:
        """Whether its defaults list was written for 1.1 or later. No earlier release knew `@_here_`."""
        return any(default.package == "_here_" for default in self.defaults)

    @property
    def has_header_note(self) -> bool:
        return self.header is None and HEADER_NOTE in self.text

    @property
    def search_path(self) -> list[str]:
        hydra = self.root.data.get("hydra") if self.root and self.root.kind is MAPPING else None
        listed = hydra.get("searchpath") if isinstance(hydra, dict) else None
        return [entry for entry in listed if isinstance(entry, str)] if isinstance(listed, list) else []

    def entry_at(self, *path: str) -> Entry | None:
        """The entry that this file writes for a path of the composed config."""
        visit = self.mappings.get(path[:-1])
        return visit.node.merged().get(path[-1]) if visit else None

    def line_of(self, path: KeyPath) -> int:
        return self.root.line_of(path[len(self.package) :]) if self.root else 1

    def finding(self, place: Node | KeyPath, problem: str, remedy: str, key: KeyPath = ()) -> Finding:
        """The engine fills in the rule's name."""
        if isinstance(place, Node):
            return Finding(self.shown_as, place.line, ".".join(key), "", problem, remedy)
        return Finding(self.shown_as, self.line_of(place), ".".join(key or place), "", problem, remedy)

    def file_finding(self, problem: str, remedy: str) -> Finding:
        """A finding about the file as a whole."""
        return Finding(self.shown_as, 1, "", "", problem, remedy)


def _read_default(item: Node) -> Default | None:
    if item.kind is SCALAR and item.data:
        return Default(item, None, item, (), None, item.data.partition("@")[2] or None, None)
    flag = item.entry("optional") if len(item.entries) > 1 else None
    entries = [entry for entry in item.entries if entry is not flag]
    if len(entries) != 1 or not isinstance(entries[0].key.data, str) or not entries[0].name.strip():
        return None
    if isinstance(entries[0].value.data, dict):  # Hydra refuses it, and says why
        return None
    *keywords, key = entries[0].name.split()
    group, at, package = key.partition("@")
    if not group:
        return None
    return Default(item, entries[0], entries[0].value, tuple(keywords), group, package if at else None, flag)
