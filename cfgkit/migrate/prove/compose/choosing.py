"""Which cases to compose. A question is a list of cases, of which the first that composes is compared."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from cfgkit.legacy.scan.document import Document
from cfgkit.migrate.decide.project import Project
from cfgkit.migrate.prove.compose.cases import Case, Cases, typed_cases, with_overrides
from cfgkit.migrate.prove.compose.stored_primaries import apps_composed_with
from cfgkit.migrate.read.configs import Configs
from cfgkit.migrate.read.scripts.shell import is_literal

Question = list[Case]
_MOST_TRIES = 3
_ENOUGH_OPTIONS = 30  # up to so many cases, an option also meets further primary configs


def is_started(case: Case, project: Project) -> bool:
    """Whether an app starts with this primary config. In a folder with no app, any may be started."""
    folder = case.configs.root
    return not project.folders.users(folder) or case.primary.config_path in project.folders.primaries[folder]


def each_option(
    cases: Cases, bases: Sequence[Case], project: Project
) -> tuple[list[Question], list[Question]]:
    """Every option once, with the primary config that suits it best; and further pairs."""
    needed, further = [], []
    for group, options in cases.options.items():
        ranked = sorted(bases, key=lambda base: (not cases.lists(base, group), not is_started(base, project)))
        for option in options:
            near = sorted(ranked, key=lambda base: not _is_near(base, cases, group, option))
            ways = list(
                islice(filter(None, (cases.with_option(b, group, option) for b in near)), _MOST_TRIES)
            )
            if ways and not any(ways[0][0] == base for base in bases):
                needed.append([way[0] for way in ways] + ways[0][1:])
                further += ways[1:]
    return needed, further


def few_enough(further: list[Question], needed: int) -> list[Question]:
    room = _ENOUGH_OPTIONS - needed
    return further[:: -(-len(further) // room)] if room > 0 and further else []


def _is_near(base: Case, cases: Cases, group: str, option: str) -> bool:
    """An option such as `ppo/fast` goes with a primary config that lists another in `ppo/`."""
    start = option.rpartition("/")[0] + "/"
    listed = (name for each in base.primary.defaults if each.group == group for name in each.options)
    return cases.lists(base, group) and ("/" not in option or any(name.startswith(start) for name in listed))


def scripted(configs: Configs, bases: Sequence[Case], project: Project) -> list[Question]:
    """The project's own command lines. Of those that differ only in their numbers, one is enough."""
    found: dict[object, Question] = {}
    filled = {base.primary: base for base in bases}
    for case in _scripted(configs, list(filled), project):
        shape = tuple(_shape(each, configs) for each in case.overrides)
        tries = [case]
        if base := filled.get(case.primary):  # the shell may choose a mandatory group
            tries.append(with_overrides(case._replace(overrides=base.overrides), case.overrides))
        if case.overrides or case.is_sweep:
            found.setdefault((case.primary, case.is_sweep, shape), list(dict.fromkeys(tries)))
    return list(found.values())


def _shape(override: str, configs: Configs) -> str:
    key, _, value = override.partition("=")
    is_plain_number = re.fullmatch(r"-?[1-9]\d*(\.\d+)?|0(\.\d+)?", value)
    if is_plain_number and not configs.tree.is_group(key.lstrip("+").partition("@")[0]):
        return f"{key}={'1.5' if '.' in value else '1'}"
    return override


def _scripted(configs: Configs, primaries: list[Document], project: Project) -> Iterator[Case]:
    for app in apps_composed_with(configs, project):
        for launch in project.launches_of(app):
            if project.configs_of(app, launch) in (configs, None):
                # What the shell computes is unknown here, and the rest of the line still says something.
                words = [word.value for word in launch.arguments if is_literal(launch.source, word)]
                place = str(launch.source.path), launch.source.line_at(launch.last_program_word.start)
                name = launch.config_name or next(iter(app.primaries), None)
                stored = [each for each in primaries if each.config_path == name]
                typed = typed_cases(configs, words, name, []) or typed_cases(configs, words, None, stored)
                yield from (case._replace(typed_at=place) for case in typed)
