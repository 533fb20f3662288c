"""YAML as nodes that know where they stand in the text."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

import yaml
from yaml import ScalarEvent, events

from cfgkit.errors import CfgkitError
from cfgkit.plumbing import limits

KeyPath = tuple[str, ...]
SCALAR, MAPPING, SEQUENCE, ALIAS = "scalar", "mapping", "sequence", "alias"
MERGE = "<<"
_TOO_DEEP = f"deeper than the nesting limit of {limits.NESTING} levels"
NULLS = frozenset({"", "~", "null", "Null", "NULL"})


class Node:
    """`data` is the value with aliases expanded. Its scalars are text, or None for null."""

    # Defaults on the class, as most nodes are plain scalars and there are very many.
    anchor: str | None = None
    tag: str | None = None
    style = ""  # a scalar's quote or block sign; "flow" for a collection in brackets
    children: Any = ()  # a sequence's items; an alias's one target
    entries: "Sequence[Entry]" = ()
    data: Any = None
    size = 1

    def __init__(self, kind: str, event: Any) -> None:
        mark = event.start_mark
        self.kind = kind
        self.start: int = mark.index
        self.end: int = event.end_mark.index
        self.line: int = mark.line + 1

    @property
    def flow(self) -> bool:
        return self.style == "flow"

    @property
    def target(self) -> "Node":
        return self.children[0] if self.kind is ALIAS else self

    def entry(self, name: str) -> "Entry | None":
        """The entry written in this very mapping. Of duplicates, the last counts."""
        for entry in reversed(self.entries):
            if entry.name == name:
                return entry
        return None

    def merged(self) -> "dict[str, Entry]":
        """Every entry, those that come through `<<` included."""
        found: dict[str, Entry] = {}
        for entry in self.entries:
            if entry.is_merge:
                source = entry.value.target
                for base in reversed(source.children) if source.kind is SEQUENCE else [source]:
                    found.update(base.target.merged())
        found.update((entry.name, entry) for entry in self.entries if not entry.is_merge)
        return found

    def line_of(self, path: KeyPath) -> int:
        """The line of the deepest part of `path` that is there."""
        node, line = self, self.line
        for name in path:
            node = node.target
            if node.kind is SEQUENCE and name.isdecimal() and int(name) < len(node.children):
                node = node.children[int(name)]
                line = node.line
            elif entry := node.merged().get(name):
                node, line = entry.value, entry.key.line
            else:
                break
        return line


class Entry:
    __slots__ = ("key", "name", "value")

    def __init__(self, key: Node, value: Node) -> None:
        self.name, self.key, self.value = str(key.data), key, value

    @property
    def is_merge(self) -> bool:
        return self.name == MERGE and not self.key.style

    @property
    def has_number_key(self) -> bool:
        return not self.key.style and self.name.removeprefix("-").isdecimal()


class Visit(NamedTuple):
    path: KeyPath
    node: Node
    parent: Node | None
    entry: Entry | None


def walk(node: Node, path: KeyPath = (), *, plain: bool = True) -> Iterator[Visit]:
    """Each value where it is written, parents first. Aliases are not followed.

    Without `plain`, a mapping's scalars count only where they hold an interpolation.
    """
    stack = [Visit(path, node, None, None)]
    while stack:
        visit = stack.pop()
        yield visit
        path, node = visit.path, visit.node
        if node.kind is MAPPING:
            entries = node.entries
            if len(entries) > len(node.data):  # of duplicate keys, the last counts
                entries = [e for e in entries if e.is_merge or e is node.entry(e.name)]
            if not plain:
                entries = [e for e in entries if e.value.kind is not SCALAR or "${" in (e.value.data or "")]
            stack += [Visit((*path, e.name), e.value, node, e) for e in reversed(entries)]
        elif node.kind is SEQUENCE:
            stack += [Visit((*path, str(i)), c, node, None) for i, c in enumerate(node.children)][::-1]


def parse(text: str, file: str) -> Node | None:
    """The root, or None for a file with no content."""
    try:
        root = _compose(yaml.CBaseLoader(text), file)
    except yaml.YAMLError as error:
        raise yaml_error(error, file) from None
    if root and text.count("${") > limits.NESTING:
        _refuse_deep_interpolations(root, file)
    return root


def _refuse_deep_interpolations(root: Node, file: str) -> None:
    """OmegaConf's parser would overflow the stack."""
    for visit in walk(root, plain=False):
        value = visit.node.data
        if isinstance(value, str) and value.count("${") > limits.NESTING:
            steps = (-1 if sign == "}" else 1 for sign in re.findall(r"[{}]", value))
            if max(accumulate(steps)) > limits.NESTING:
                problem = f"an interpolation is {_TOO_DEEP}"
                raise CfgkitError(problem, "split it over several keys", file=file, line=visit.node.line)


def yaml_error(error: yaml.YAMLError, file: str) -> CfgkitError:
    mark = getattr(error, "problem_mark", None)
    reason = getattr(error, "problem", None) or getattr(error, "reason", error)
    line = mark.line + 1 if mark else None
    if "nesting depth" in str(reason):  # libyaml reads ahead, and can meet its own limit before ours
        return CfgkitError(_TOO_DEEP, "flatten it", file=file, line=line)
    return CfgkitError(f"invalid YAML ({reason})", "correct the syntax", file=file, line=line)


def _compose(parser: Any, file: str) -> Node | None:
    anchors: dict[str, Node] = {}
    open_nodes: list[Node] = []
    roots: list[Node] = []
    siblings, count = roots, 0  # `siblings` is where the next node goes

    def refuse(problem: str, remedy: str) -> CfgkitError:
        return CfgkitError(problem, remedy, file=file, line=event.start_mark.line + 1)

    for event in iter(parser.get_event, None):
        kind = type(event)
        if kind is ScalarEvent:
            node = Node(SCALAR, event)
            if event.style or event.tag or event.anchor:
                node.style, node.tag, node.anchor = event.style or "", event.tag, event.anchor
                anchors[event.anchor] = node
            if event.value not in NULLS or node.style or node.tag:
                node.data = event.value
            count += 1
        elif kind is events.MappingStartEvent or kind is events.SequenceStartEvent:
            node = Node(MAPPING if kind is events.MappingStartEvent else SEQUENCE, event)
            node.style, node.tag, node.children = "flow" if event.flow_style else "", event.tag, []
            node.anchor, node.size, siblings = event.anchor, count, node.children
            count += 1
            open_nodes.append(node)
            if len(open_nodes) > limits.NESTING:
                raise refuse(_TOO_DEEP, "flatten it")
            continue
        elif kind is events.MappingEndEvent or kind is events.SequenceEndEvent:
            node = open_nodes.pop()
            node.size = count - node.size
            # A block's own end mark lies behind the comments that follow it.
            node.end = event.end_mark.index if node.flow else siblings[-1].end
            siblings = open_nodes[-1].children if open_nodes else roots
            _fill(node, file)
            if node.anchor:
                anchors[node.anchor] = node
        elif kind is events.AliasEvent:
            if event.anchor not in anchors:
                inside = any(each.anchor == event.anchor for each in open_nodes)
                problem = "refers to itself" if inside else "has no anchor before it"
                raise refuse(f"the alias *{event.anchor} {problem}", "write the value out")
            node, target = Node(ALIAS, event), anchors[event.anchor]
            node.children, node.data, node.size = [target], target.data, target.size
            if len(open_nodes) + _depth(target.data, {}) > limits.NESTING:
                raise refuse(f"aliases pass the nesting limit of {limits.NESTING} levels", "flatten it")
            count += node.size
        elif kind is events.DocumentStartEvent and roots:
            raise refuse("a second YAML document starts here", "keep one document in a file")
        else:
            continue
        if count > limits.NODES:
            problem = f"expands past the limit of {limits.NODES:,} nodes"
            raise refuse(problem, "use fewer aliases, or split the file")
        siblings.append(node)
    return roots[0] if roots and roots[0].data is not None else None


def _depth(data: Any, known: dict[int, int]) -> int:
    if not isinstance(data, dict | list):
        return 0
    if id(data) not in known:
        values = data.values() if isinstance(data, dict) else data
        known[id(data)] = 1 + max((_depth(value, known) for value in values), default=0)
    return known[id(data)]


def _fill(node: Node, file: str) -> None:
    if node.kind is SEQUENCE:
        node.data = [child.data for child in node.children]
        return
    node.entries = list(map(Entry, node.children[::2], node.children[1::2]))
    node.children = ()
    node.data = {entry.name: entry.value.data for entry in node.entries}
    if MERGE in node.data:
        inherited: dict[str, Any] = {}
        for entry in node.entries:
            if entry.is_merge:
                bases = entry.value.data if isinstance(entry.value.data, list) else [entry.value.data]
                if not all(isinstance(base, dict) for base in bases):
                    problem = "`<<` can merge only mappings"
                    raise CfgkitError(problem, "point it at a mapping", file=file, line=entry.key.line)
                for base in reversed(bases):
                    inherited.update(base)
                node.data.pop(MERGE, None)
        node.data = {**inherited, **node.data}
