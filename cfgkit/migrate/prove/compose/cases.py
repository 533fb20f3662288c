"""The command lines that can be composed: a primary alone, with an option, or as typed."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import islice, product
from typing import NamedTuple

from cfgkit.legacy.command_lines.overrides import parse_override
from cfgkit.legacy.scan.command_line_choices import is_multirun
from cfgkit.legacy.scan.document import Document, without_suffix
from cfgkit.migrate.read.configs import Configs
from cfgkit.releases import Trait

_VARIABLE = re.compile(r"\$\{(?:defaults\.\d+\.)?([\w/]+)\}")
_MOST_FILLINGS = 8


class Case(NamedTuple):
    configs: Configs
    primary: Document
    overrides: tuple[str, ...]
    is_sweep: bool = False
    typed_at: tuple[str, int] | None = None  # the file and line

    def __str__(self) -> str:
        return " ".join((self.primary.config_path, *self.overrides)) + (" -m" if self.is_sweep else "")


class Cases:
    def __init__(self, configs: Configs, stored: Iterable[Document] = ()) -> None:
        self._configs, layout = configs, configs.tree.layout
        self._keys = cache(self._find_keys)
        documents = [document for document in layout.by_path.values() if configs.is_config(document)]
        own = [document for document in documents if configs.tree.documents.get(document.name) is document]
        self.primaries = [d for d in own if d.primary and not (d.defaults and layout.ignores_defaults(d))]
        self.primaries += stored
        if not self.primaries:  # the code names them as it runs
            self.primaries = [d for d in own if not (layout.is_selected(d) or d.package or d.holds_a_list)]
        self.options: dict[str, list[str]] = defaultdict(list)
        for document in sorted(documents, key=lambda each: each.name):
            if document.folder and not document.primary and document not in self.primaries:
                group = layout.group_of(document)
                self.options[group].append(document.config_path.removeprefix(f"{group}/"))
        listed = {default.group for primary in self.primaries for default in primary.defaults}
        for document in (each for scan in configs.beside for each in scan.documents.values()):
            group, _, option = document.config_path.partition("/")
            if option and group in listed and option not in self.options[group]:
                self.options[group].append(option)

    def fillings(self, primary: Document) -> list[Case]:
        """Ways to fill the primary's `???` groups, for which the files that they imply exist."""
        listed = {d.group: d.options[0] for d in primary.defaults if d.group and d.options}
        templates = {
            d.group: d.options[0] for d in primary.defaults if d.group and d.options and not d.optional
        }
        templates = {group: option for group, option in templates.items() if _VARIABLE.search(option)}
        groups = [group for group, option in listed.items() if option == "???"]
        candidates = [
            self.options.get(group) or self._implied(group, templates) or ["none"] for group in groups
        ]
        every = [dict(zip(groups, picks, strict=True)) for picks in islice(product(*candidates), 10_000)]

        def fits(picks: dict[str, str]) -> bool:
            known = listed | picks
            filled = {
                g: _VARIABLE.sub(lambda m: known.get(m[1], ""), option) for g, option in templates.items()
            }
            return all(option in self.options.get(group, ()) for group, option in filled.items())

        best = list(islice(filter(fits, every), _MOST_FILLINGS)) or every[:_MOST_FILLINGS]
        return [
            Case(self._configs, primary, tuple(_override(*pick) for pick in picks.items())) for picks in best
        ]

    def _implied(self, variable: str, templates: dict[str, str]) -> list[str]:
        """The values of a group with no folder, from the files that `${task}/${model}` can name."""
        found: set[str] = set()
        for group, template in templates.items():
            parts = _VARIABLE.split(template)
            names = parts[1::2]
            pattern = "([^/]+)".join(map(re.escape, parts[::2]))
            matches = (re.fullmatch(pattern, option) for option in self.options.get(group, ()))
            found.update(match[names.index(variable) + 1] for match in matches if match and variable in names)
        return sorted(found)

    def _find_keys(self, primary: Document) -> dict[str, list[str]]:
        """How an override names each group that the primary config loads, at any depth."""
        layout, found = self._configs.tree.layout, defaultdict(list)
        nests = self._configs.tree.release.has(Trait.NESTED_DEFAULTS)
        for document in layout.loaded_with(primary) if nests else [primary]:
            for default in (each for each in document.defaults if each.group):
                group = layout.folder_of(document, default)
                package = ".".join(filter(None, (*document.package, default.package)))
                found[group].append(f"{group}@{package}" if default.package else group)
        return found

    def lists(self, base: Case, group: str) -> bool:
        return group in self._keys(base.primary)

    def with_option(self, base: Case, group: str, option: str) -> list[Case]:
        """The ways to load it, of which the first that works is enough."""
        keys = self._keys(base.primary).get(group, [])
        if len(keys) > len(set(keys)) and not self._configs.tree.release.has(Trait.NESTED_DEFAULTS):
            return []  # nobody picks one option for a group that is listed several times
        ways = [[_override(key, option)] for key in keys[:1]]
        layout = self._configs.tree.layout
        top, _, inner = group.partition("/")
        if inner and not keys and top != "hydra" and group not in layout.group_uses:
            ways.append([_override(top if self.lists(base, top) else f"+{top}", f"{inner}/{option}")])
        for use in () if keys else layout.group_uses.get(group, ()):
            outer = layout.group_of(use.document)
            if outer in self._keys(base.primary) and not use.default.package and not ways:
                name = use.document.config_path.removeprefix(f"{outer}/")
                ways.append([_override(outer, name), _override(group, option)])
        # Before Hydra 1.1, nobody appended a nested folder.
        can_append = "/" not in group or self._configs.tree.release.has(Trait.NESTED_DEFAULTS)
        if can_append and group != "hydra":
            ways.append([_override(group if group.startswith("hydra/") else f"+{group}", option)])
        return [with_overrides(base, way) for way in ways]


def with_mandatory_group(case: Case, error: str) -> Case | None:
    """Hydra's error names a `???` group of a nested list, and its options."""
    asked = re.match(r"You must specify '(\S+)'.*Available options: (\S+)", error)
    if asked is None or any(each.startswith(f"{asked[1]}=") for each in case.overrides):
        return None
    return with_overrides(case, [_override(asked[1], asked[2])])


def with_overrides(base: Case, overrides: Sequence[str]) -> Case:
    keys = {each.partition("=")[0] for each in overrides}
    kept = (each for each in base.overrides if each.partition("=")[0] not in keys)
    return base._replace(overrides=(*kept, *overrides))


def typed_cases(
    configs: Configs, arguments: Sequence[str], primary: str | None, defaults: Sequence[Document]
) -> list[Case]:
    """For a command line. Without a `primary`, it is tried with each of `defaults`."""
    named = configs.tree.layout.by_path.get(without_suffix(primary or ""))
    primaries = [named] if named else [] if primary else defaults
    overrides = tuple(
        each for each in arguments if parse_override(each) and not each.startswith("hydra.searchpath=")
    )
    return [Case(configs, document, overrides, is_multirun(arguments)) for document in primaries]


def _override(group: str, option: str) -> str:
    is_plain = re.fullmatch(r"[\w./-]+", option, re.ASCII) and not re.fullmatch(
        r"(?i)[\d._e-]+|null|true|false", option
    )
    return f"{group}={option}" if is_plain else f"{group}='{option}'"
