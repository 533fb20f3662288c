"""Findings as `# TODO(cfgkit)` comments in the project's files, and `# cfgkit: ignore`."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from pathlib import Path

from cfgkit.errors import CfgkitError, Finding
from cfgkit.migrate.edit.comment_places import Lines, comment_places, meaning, statement_around
from cfgkit.migrate.edit.moved_lines import lines_after
from cfgkit.migrate.edit.todo_text import MARK, MAY_BE_LONG, as_ascii, comment_for, finding_from, same_finding
from cfgkit.migrate.read.files.kinds import Kind, kind_of
from cfgkit.migrate.read.files.text_file import TextFile
from cfgkit.syntax.edits import Edit
from cfgkit.syntax.files import YAML_SUFFIXES

_TODO = re.compile(rf"(?<!\S){re.escape(MARK)}.*")
_IGNORE = re.compile(r"#\s*cfgkit:\s*ignore\b")


def with_todos(
    path: Path, old: bytes, new: bytes, findings: Sequence[Finding], longest: int | None = None
) -> bytes:
    """`new` with a comment for each finding in `old`, where one can stand without changing the meaning.

    `longest` is the length above which the project's linter rejects a line of Python.
    """
    lines = _read(path, new) if findings else None
    if lines is None or not (places := comment_places(lines)):
        return new
    stored = list(_todos(lines))
    edits = []
    for finding, line in zip(findings, lines_after(old, new, [each.line for each in findings]), strict=True):
        number = _line_of_text(lines, line)
        place = _place_for(number, places, lines)
        if place is None or _is_dismissed(lines, number):
            continue
        here = finding._replace(file=str(path))
        if not any(about == _subject(lines, place) and same_finding(todo, here) for about, todo in stored):
            edits.append(_insertion(lines, place, finding, longest))
    edits = list(dict.fromkeys(edits))
    if edits and not _keeps_meaning(lines.source, edits):
        edits = [edit for edit in edits if _keeps_meaning(lines.source, [edit])]
        if not _keeps_meaning(lines.source, edits):
            return new
    return lines.source.edited(edits)


def open_todos(path: Path, content: bytes) -> list[Finding]:
    """Each has the line that it is about. Dismissed ones are left out."""
    lines = _read(path, content) if b"TODO(cfgkit)" in content else None
    return [todo for about, todo in _todos(lines) if not _is_dismissed(lines, about)] if lines else []


def is_dismissed(path: Path, content: bytes, line: int) -> bool:
    """Whether `# cfgkit: ignore` stands in the statement of this line, or alone above it."""
    lines = _read(path, content) if b"cfgkit:" in content else None
    return lines is not None and _is_dismissed(lines, _line_of_text(lines, line))


def _read(path: Path, content: bytes) -> Lines | None:
    kind = Kind.YAML if path.suffix in YAML_SUFFIXES else kind_of(str(path), lambda: content)
    try:
        return Lines(TextFile(path, kind, content)) if kind else None
    except CfgkitError:
        return None


def _todos(lines: Lines) -> Iterator[tuple[int, Finding]]:
    """Each with the line of the text that it is about."""
    for number in lines.numbers:
        if comment := _TODO.search(lines[number]):
            about = _subject(lines, number)
            line = lines.source.line_in_file(min(about, len(lines.numbers)))
            yield about, finding_from(comment[0], str(lines.source.path), line)


def _subject(lines: Lines, number: int) -> int:
    while _is_todo(lines[number]) or lines[number].isspace():
        number += 1
    return number


def _is_todo(line: str) -> bool:
    return line.lstrip().startswith(MARK)


def _is_dismissed(lines: Lines, number: int) -> bool:
    def has_ignore(line: str) -> bool:
        return bool(_IGNORE.search(line.partition(MARK)[0]))  # a TODO may tell how to dismiss it

    def has_ignore_above(number: int) -> bool:
        while _is_todo(lines[number - 1]):
            number -= 1
        return bool(_IGNORE.match(lines[number - 1].lstrip()))

    if not any(has_ignore(lines[n]) for n in lines.numbers):
        return False
    statement = statement_around(lines, number)
    return any(has_ignore(lines[n]) for n in statement) or any(map(has_ignore_above, (number, statement[0])))


def _line_of_text(lines: Lines, line_in_file: int) -> int:
    notebook = lines.source.notebook
    if notebook and line_in_file in notebook.file_lines:
        return notebook.file_lines.index(line_in_file) + 1
    return 1 if notebook else line_in_file


def _place_for(number: int, places: list[int], lines: Lines) -> int | None:
    place = places[max(bisect_right(places, number) - 1, 0)]
    has_other_parts = lines.source.notebook or lines.source.kind is Kind.MARKDOWN
    if has_other_parts and place not in statement_around(lines, number):
        return None  # the nearest place is in another cell or code block
    return place


def _insertion(lines: Lines, place: int, finding: Finding, longest: int | None) -> Edit:
    source, comment = lines.source, comment_for(finding)
    if source.encoding != "utf-8":
        comment = as_ascii(comment)
    if place <= 2:  # up there, Python and pip would take `coding: x` for the file's encoding
        comment = re.sub(r"coding(?=[:=])", "coding ", comment)
    # After a tab, Make would expand the comment and hand it to the shell.
    indent = "" if source.kind is Kind.MAKE else lines[place][: -len(lines[place].lstrip(" \t"))]
    if longest and source.python is not None and len(indent + comment) > longest:
        comment += MAY_BE_LONG
    position = lines.start(place)
    if position and source.text[position - 1] != "\n":
        return Edit(position, position, f"\n{comment}")
    return Edit(position, position, f"{indent}{comment}\n")


def _keeps_meaning(source: TextFile, edits: list[Edit]) -> bool:
    try:
        return meaning(TextFile(source.path, source.kind, source.edited(edits))) == meaning(source)
    except (CfgkitError, ValueError):
        return False
