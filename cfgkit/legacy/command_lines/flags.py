"""Hydra's own flags on a command line."""

from collections.abc import Sequence
from typing import NamedTuple

CONFIG_NAME, CONFIG_PATH, CONFIG_DIR = (
    ("--config-name", "-cn"),
    ("--config-path", "-cp"),
    ("--config-dir", "-cd"),
)


class FlagValue(NamedTuple):
    text: str  # empty if the flag is not given
    position: int | None  # of the argument that holds the text


def flag_value(arguments: Sequence[str], spellings: Sequence[str]) -> FlagValue:
    """If the flag is given twice, the last counts, as in Hydra."""
    found = FlagValue("", None)
    for position, argument in enumerate(arguments):
        flag, equals, attached = argument.partition("=")
        if flag in spellings and equals:
            found = FlagValue(attached, position)
        elif flag in spellings and position + 1 < len(arguments):
            found = FlagValue(arguments[position + 1], position + 1)
    return found
