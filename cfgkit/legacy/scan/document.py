"""One YAML file of an old tree: its nodes, its package header and its defaults list."""

import re
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from cfgkit.errors import Finding
from cfgkit.legacy.scan.discovery import SUFFIXES
from cfgkit.syntax import yaml_nodes
from cfgkit.syntax.yaml_nodes import MAPPING, SCALAR, SEQUENCE, Entry, KeyPath, Node, Visit

if TYPE_CHECKING:
    from cfgkit.legacy.scan.layers import Layer

_HEADER = re.compile(r"(?:\s*#\s*@(?!package ).*\n)*\s*#\s*@package +(\S+)[ \t]*\r?\n")
_HYDRA_GROUPS = ("output", "launcher", "sweeper", "help", "hydra_help", "hydra_logging", "job_logging")


def without_suffix(name: str) -> str:
    return name.rpartition(".")[0] if name.endswith(SUFFIXES) else name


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
    def optional(self) -> bool:
        flag = self.optional_flag
        return "optional" in self.keywords or bool(
            flag and str(flag.value.data).lower() in ("true", "yes", "on")
        )

    @property
    def selects_hydras_own(self) -> bool:
        owner, _, name = (self.group or "").lstrip("/").partition("/")
        return owner == "hydra" and name in (*_HYDRA_GROUPS, "callbacks")


class Document:
    def __init__(self, name: str, text: str, shown_as: str | None = None) -> None:
        self.name = name  # relative to the config folder
        self.shown_as = shown_as or name
        self.lacks_final_newline = bool(text) and not text.endswith("\n")
        self.text = text + "\n" * self.lacks_final_newline
        self.root = yaml_nodes.parse(self.text, self.shown_as)
        self.as_saved = text
        if self.lacks_final_newline and self.root:
            self._keep_final_text_unterminated(self.root)
        self.folder, _, file = name.rpartition("/")
        self.stem = without_suffix(file)
        self.config_path = without_suffix(name)
        self.header = package_header(self.text)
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

    @cached_property
    def visits(self) -> list[Visit]:
        """Each collection, alias and interpolation outside the defaults list, with its composed path."""
        if self.root is None:
            return []
        defaults = (*self.package, "defaults") if self.defaults_entry else None
        size = len(self.package) + 1
        return [v for v in yaml_nodes.walk(self.root, self.package, plain=False) if v.path[:size] != defaults]

    @cached_property
    def mappings(self) -> dict[KeyPath, Visit]:
        return {visit.path: visit for visit in self.visits if visit.node.kind is MAPPING}

    @cached_property
    def interpolated(self) -> list[Visit]:
        scalars = (visit for visit in self.visits if visit.node.kind is SCALAR)
        return [visit for visit in scalars if "${" in (visit.node.data or "")] if "${" in self.text else []

    @cached_property
    def defaults_entry(self) -> Entry | None:
        return self.root.entry("defaults") if self.root else None

    @cached_property
    def defaults(self) -> list[Default]:
        entry = self.defaults_entry
        items = entry.value.children if entry and entry.value.kind is SEQUENCE else ()
        return [default for item in items if (default := _read_default(item))]

    def line_of(self, path: KeyPath) -> int:
        return self.root.line_of(path[len(self.package) :]) if self.root else 1

    def finding(self, place: Node | KeyPath, problem: str, remedy: str, key: KeyPath = ()) -> Finding:
        """The engine fills in the rule's name."""
        if isinstance(place, Node):
            return Finding(self.shown_as, place.line, ".".join(key), "", problem, remedy)
        return Finding(self.shown_as, self.line_of(place), ".".join(key or place), "", problem, remedy)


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
