"""The one error, the one warning, and the report of something that could not be kept."""

import re
from os import PathLike
from typing import NamedTuple

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: object) -> str:
    """Spell out control characters, so that a key or a file name cannot drive the terminal."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], str(text))


def _place(file: str | None, line: int | None) -> str | None:
    return f"{file}:{line}" if file and line else file


class CfgkitError(Exception):
    """A mistake that the user can mend. The message says where it is and what to do."""

    def __init__(
        self,
        problem: str,
        remedy: str = "",
        *,
        file: "str | PathLike[str] | None" = None,
        line: int | None = None,
        key: str | None = None,
    ) -> None:
        self.problem, self.remedy, self.line, self.key = problem, remedy, line, key
        self.file = None if file is None else str(file)
        message = ": ".join(filter(None, (_place(self.file, line), key, problem)))
        super().__init__(printable(f"{message}; {remedy}" if remedy else message))

    def as_finding(self, rule: str) -> "Finding":
        return Finding(self.file or "", self.line or 1, self.key or "", rule, self.problem, self.remedy)


class CfgkitWarning(UserWarning):
    """Something was left as it was, or left out, and the work went on."""


class Finding(NamedTuple):
    """A place whose meaning cfgkit could not keep, or could not be sure of."""

    file: str
    line: int
    key: str
    rule: str
    problem: str
    remedy: str

    def __str__(self) -> str:
        place = _place(self.file, self.line)
        heading = ": ".join(filter(None, (place, self.rule, self.problem)))
        return printable(
            f"{heading}\n  {self.remedy[:1].upper()}{self.remedy[1:]}" if self.remedy else heading
        )


def no_mapping(file: "str | PathLike[str]", line: int | None = None) -> CfgkitError:
    return CfgkitError("holds no mapping", "a config starts with keys", file=file, line=line)
