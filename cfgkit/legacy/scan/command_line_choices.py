"""The options that a project's own command lines choose."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from cfgkit.legacy.scan.document import without_suffix
from cfgkit.legacy.settings import CommandLine

_CHOICE = re.compile(r"(\+?)([\w/-]+)(?:@[\w.]*)?=(?:choice\((.*)\)|(.+))")


class TypedChoice(NamedTuple):
    """An argument such as `db=mysql` or `+exp=a,b`. Its key may be a group."""

    group: str
    options: tuple[str, ...]
    appends: bool
    line: CommandLine


def typed_choices(lines: Iterable[CommandLine]) -> Iterator[TypedChoice]:
    for line in lines:
        for argument in line.arguments:
            if match := _CHOICE.fullmatch(argument):
                yield TypedChoice(match[2], option_names(match[3] or match[4] or ""), bool(match[1]), line)


def option_names(value: str) -> tuple[str, ...]:
    """The names in `a`, `a,b` or `[a,b]`."""
    return tuple(without_suffix(name.strip(" '\"[]")) for name in value.split(","))


def is_multirun(arguments: Iterable[str]) -> bool:
    return any(argument in ("-m", "--multirun", "hydra.mode=MULTIRUN") for argument in arguments)
