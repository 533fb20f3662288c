"""The command lines to compose: each primary alone, with each option of each group, and as typed."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice, product
from typing import NamedTuple

from cfgkit.legacy.model.overrides import parse_override
from cfgkit.legacy.scan.document import Document, without_suffix
from cfgkit.migrate.configs import Configs

_VARIABLE = re.compile(r"\$\{(?:defaults\.\d+\.)?([\w/]+)\}")
_MOST_FILLINGS = 8


class Case(NamedTuple):
    configs: Configs
    primary: Document
    overrides: tuple[str, ...]

    def __str__(self) -> str:
        return " ".join((self.primary.config_path, *self.overrides))


class Cases:
    def __init__(self, configs: Configs) -> None:
        self._configs, layout = configs, configs.tree.layout
        documents = [document for document in layout.by_path.values() if configs.is_config(document)]
        own = [document for document in documents if configs.tree.documents.get(document.name) is document]
        self.primaries = [d for d in own if d.primary and not (d.defaults and layout.ignores_defaults(d))]
        self._options: dict[str, list[str]] = defaultdict(list)
        for document in sorted(documents, key=lambda each: each.name):
            if document.folder and not document.primary:
                group = layout.group_of(document)
                self._options[group].append(document.config_path.removeprefix(f"{group}/"))
        listed = {default.group for primary in self.primaries for default in primary.defaults}
        for document in (each for scan in configs.beside for each in scan.documents.values()):
            group, _, option = document.config_path.partition("/")
            if option and group in listed and option not in self._options[group]:
                self._options[group].append(option)

    def fillings(self, primary: Document) -> list[Case]:
        """Ways to fill the primary's `???` groups, for which the files that they imply exist."""
        listed = {d.group: d.options[0] for d in primary.defaults if d.group and d.options}
        templates = {
            d.group: d.options[0] for d in primary.defaults if d.group and d.options and not d.optional
        }
        templates = {group: option for group, option in templates.items() if _VARIABLE.search(option)}
        groups = [group for group, option in listed.items() if option == "???"]
        candidates = [
            self._options.get(group) or self._implied(group, templates) or ["none"] for group in groups
        ]
        every = [dict(zip(groups, picks, strict=True)) for picks in islice(product(*candidates), 10_000)]

        def fits(picks: dict[str, str]) -> bool:
            known = listed | picks
            filled = {
                g: _VARIABLE.sub(lambda m: known.get(m[1], ""), option) for g, option in templates.items()
            }
            return all(option in self._options.get(group, ()) for group, option in filled.items())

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
            matches = (re.fullmatch(pattern, option) for option in self._options.get(group, ()))
            found.update(match[names.index(variable) + 1] for match in matches if match and variable in names)
        return sorted(found)

    def variations(self, base: Case) -> Iterator[Case]:
        listed = [default.group for default in base.primary.defaults]
        for group, options in self._options.items():
            # Nobody appends a nested folder, or picks one option for a group that is listed several times.
            if listed.count(group) > 1 or (group not in listed and ("/" in group or group == "hydra")):
                continue
            others = tuple(each for each in base.overrides if not each.startswith(f"{group}="))
            for option in options:
                override = _override(group if group in listed else f"+{group}", option)
                if override not in base.overrides:
                    yield base._replace(overrides=(*others, override))


def typed_cases(
    configs: Configs, arguments: Sequence[str], primary: str | None, defaults: Sequence[Document]
) -> list[Case]:
    """For a command line. Without a `primary`, it is tried with each of `defaults`."""
    named = configs.tree.layout.by_path.get(without_suffix(primary or ""))
    primaries = [named] if named else [] if primary else defaults
    overrides = tuple(
        each for each in arguments if parse_override(each) and not each.startswith("hydra.searchpath=")
    )
    return [Case(configs, document, overrides) for document in primaries]


def _override(group: str, option: str) -> str:
    is_plain = re.fullmatch(r"[\w./-]+", option, re.ASCII) and not re.fullmatch(
        r"(?i)[\d._e-]+|null|true|false", option
    )
    return f"{group}={option}" if is_plain else f"{group}='{option}'"
