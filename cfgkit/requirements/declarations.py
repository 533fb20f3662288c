"""The requirements in a file's text, with their positions: pip's, conda's, and those in TOML."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import Any, NamedTuple

from packaging.version import Version

from cfgkit._compat.toml import tomllib
from cfgkit.syntax.edits import Span

_CLAUSE = r"(?:[<>]=?|[=!~]=|===) *\d[\w.*+!]*"
VERSIONS = rf"(?P<versions>{_CLAUSE}(?: *, *{_CLAUSE})*|)"
AFTER_THE_NAME = rf"(?: *\[[^\]\n]*\])?(?: *\(?(?=[<>=!~]))?{VERSIONS}"
_REQUIREMENT = re.compile(rf"(?P<name>[A-Za-z\d][\w.-]*){AFTER_THE_NAME}")
_PIP_LINE = re.compile(r"(?m)^[ \t]*(\S(?:.*\\\r?\n)*.*)")
_TOML_STRING = re.compile(r"""(?<=[=\[,\s])(?:"([^"\n\\]+)"|'([^'\n]+)')(?!\s*=|["'.])""")
_CONDA_LINE = re.compile(
    r"(?m)^[ \t]*- +['\"]?(?:[\w/-]+::)?(?P<name>[\w.-]+)(?: *(?=[<>=!~\d]))?"
    r"(?P<versions>(?:[<>=!~]* *\d[\w.*]*(?:[,|] *[<>=!~]* *\d[\w.*]*)*)?)"
    r"(?P<build>[= ][\w.*]+)?(?=['\"]?[ \t]*(?:#|\r?$))"
)
_DEPENDENCIES = re.compile(r"(?m)^dependencies *:.*\n(?:[ \t#-].*\n?|\r?\n)*")
_PIP_SECTION = re.compile(r"(?m)^( *)- +pip *:.*\n((?:\1 +.*\n?|[ \t]*(?:#.*)?\r?\n)*)")
_ITEM = re.compile(r"""(?m)^ *- +(?:"(.*)"|'(.*)'|(.*?))(?:[ \t]+#.*)?[ \t\r]*$""")


class Syntax(Enum):
    PIP = auto()
    POETRY = auto()  # and Pipfile
    CONDA = auto()


class Declared(NamedTuple):
    name: str  # empty for a line of pip's that names no package, such as an option
    versions: str
    span: Span  # of `versions`
    syntax: Syntax
    text: str = ""  # in pip's syntax, all of it
    build: str = ""  # conda's
    section: tuple[str | int, ...] = ()  # in TOML


def _in_pips_syntax(written: str, start: int) -> Declared:
    text = re.sub(r"\\\r?\n", " ", re.sub(r"(?:^|\s)#.*", "", written)).strip()
    match = _REQUIREMENT.match(written)
    if match is None or re.match(r"[\w+]+://|[^\s@]*(?:/|\.(?:whl|tar\.gz|zip)$)", text):
        return Declared("", "", Span(start, start), Syntax.PIP, text)
    span = Span(start + match.start("versions"), start + match.end("versions"))
    return Declared(match["name"], match["versions"], span, Syntax.PIP, text)


def in_pip_file(text: str) -> Iterator[Declared]:
    lines = (line for line in _PIP_LINE.finditer(text) if not line[1].startswith("#"))
    return (_in_pips_syntax(line[1], line.start(1)) for line in lines)


def in_conda_file(text: str) -> Iterator[Declared]:
    for listing in _DEPENDENCIES.finditer(text):
        pip_sections = [section.span(2) for section in _PIP_SECTION.finditer(text, *listing.span())]
        for match in _CONDA_LINE.finditer(text, *listing.span()):
            if not any(start <= match.start() < end for start, end in pip_sections):
                span, build = Span(*match.span("versions")), match["build"] or ""
                yield Declared(match["name"], match["versions"], span, Syntax.CONDA, build=build)
        for item in (item for section in pip_sections for item in _ITEM.finditer(text, *section)):
            yield _in_pips_syntax(item[item.lastindex or 0], item.start(item.lastindex or 0))


def in_toml(text: str, *, is_pixi: bool = False) -> Iterator[Declared]:
    """The parser gives no positions. So each string is replaced by its own, and is found again by that."""
    real = dict(_strings_in(tomllib.loads(text)))
    marked = tomllib.loads(_TOML_STRING.sub(lambda match: f'"@{match.start() + 1}"', text))
    for path, mark in _strings_in(marked):
        keys = path[:-1] if path[-1:] == ("version",) else path
        start, value = int(mark[1:]) if re.fullmatch(r"@\d+", mark) else 0, real.get(path, "")
        names = [key for key in keys if isinstance(key, str)]
        if path == ("project", "requires-python"):
            yield Declared(
                "python", value, Span(start, start + len(value)), Syntax.PIP, f"python{value}", section=path
            )
        elif not any(re.search(r"(?i)dependenc|packages|require", str(key)) for key in keys[:-1]):
            continue
        elif isinstance(keys[-1], int) and keys is path:
            yield _in_pips_syntax(value, start)._replace(section=keys[:-1])
        elif re.match(r"[<>=!~^*\d]", value):
            is_conda = (is_pixi or "pixi" in path) and "pypi-dependencies" not in keys
            syntax = Syntax.CONDA if is_conda else Syntax.POETRY
            yield Declared(
                names[-1], value, Span(start, start + len(value)), syntax, section=tuple(names[:-1])
            )


def _strings_in(data: Any, path: tuple[str | int, ...] = ()) -> Iterator[tuple[tuple[str | int, ...], str]]:
    if isinstance(data, dict | list):
        for key, value in data.items() if isinstance(data, dict) else enumerate(data):
            yield from _strings_in(value, (*path, key))
    elif isinstance(data, str):
        yield path, data


def as_for_pip(versions: str, syntax: Syntax) -> str:
    clauses = re.findall(r"([<>=!~^]*) *(\d[\w.*+!]*)", versions)
    return ",".join(_clause_for_pip(operator, version, syntax) for operator, version in clauses)


def _clause_for_pip(operator: str, version: str, syntax: Syntax) -> str:
    if operator in ("^", "~"):
        release = Version(version).release
        first_not_zero = next((index for index, number in enumerate(release) if number), len(release) - 1)
        rising = first_not_zero if operator == "^" else min(1, len(release) - 1)
        return f">={version},<{'.'.join(map(str, (*release[:rising], release[rising] + 1)))}"
    if operator not in ("", "="):
        return operator + version
    # To conda, 1.1 is any 1.1.x.
    if version.endswith("*") or (syntax is Syntax.CONDA and re.fullmatch(r"\d+(\.\d+)?", version)):
        return f"=={version.rstrip('.*')}.*"
    return f"=={version}"
