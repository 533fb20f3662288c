"""Change a word of a command line, quoted as the shell and the file around it need."""

import json
import os
import re
import shlex
from difflib import SequenceMatcher
from itertools import accumulate

from cfgkit.migrate.read.files.text_file import TextFile
from cfgkit.migrate.read.scripts.splitting import Letter, letters_of
from cfgkit.migrate.read.scripts.words import COMPUTED, SWEPT, Form, Host, Word, escape_for, snippet_at
from cfgkit.syntax.edits import Edit, Span

_SPECIAL = re.compile(r"[^\w@%+=:,./-]")
_PIECE = re.compile(r"\w+|.", re.DOTALL)
_PLAIN_SCALAR = re.compile(r"[\w+~][\w+~@/.=-]*")
_VARIABLE = r"\$\([^()]*\)|\$\{[^{}]*\}|\$\w+"
# These hosts fill in their variables even between the shell's single quotes.
_EXPANDED_BY_HOST = {
    Host.MAKE: re.compile(rf"\$\$|(?P<variable>{_VARIABLE})"),
    Host.IPYTHON: re.compile(r"(?P<variable>\{[^{}]*\}|\$\w+)"),
    Host.PYTHON: re.compile(r"(?P<variable>\{[^{}]*\})"),
    Host.PYTHON_STRING: re.compile(r"(?P<variable>\{[^{}]*\}|%[-.\d]*[a-z])"),
    Host.WINDOWS: re.compile(r"(?P<variable>%+\w+%?|\$\w+)"),
    Host.OUTER_SHELL: re.compile(rf"(?P<variable>{_VARIABLE})"),
}


def respell(source: TextFile, word: Word, new: str) -> list[Edit] | None:
    """Edits that give the word the value `new`. None if a variable would change, or quoting is unsure."""
    if new == word.value:
        return []
    if word.form is Form.SWEEP_KEY:
        if not new.endswith(SWEPT):
            return None
        return [Edit(word.start, word.end, _scalar(new.removesuffix(SWEPT), source.text[word.start]))]
    if word.form is Form.PYTHON_ITEM:
        kept = len(os.path.commonprefix([word.value[::-1], new[::-1]]))  # noqa: RUF071
        before, after = word.value[: len(word.value) - kept], new[: len(new) - kept]
        is_written = (
            source.text.startswith(before, word.start) and escape_for(Host.PYTHON_STRING, after) is not None
        )
        return [Edit(word.start, word.start + len(before), after)] if is_written else None
    if word.form is not Form.SHELL_WORD:
        return [Edit(word.start, word.end, _scalar(new, source.text[word.start]))]
    letters = _letters(source.text, word)
    if "".join(letter.text for letter in letters) != word.value:
        return None  # the word runs over a line end that its host folds
    edits = _changes_in_place(word, letters, new)
    needs_escapes = edits is None or any(re.search(r"\\[^~]", str(edit.new)) for edit in edits)
    if needs_escapes and is_literal(source, word) and (quoted := _quoted(new, word.host)):
        edits = [Edit(word.start, word.end, quoted)]
    if edits and _touches_a_docstrings_end(source.text, word, str(edits[-1].new)):
        return None
    return edits


def is_literal(source: TextFile, word: Word) -> bool:
    """Whether the program gets this very value: it has no variable, placeholder or pattern."""
    if word.form is not Form.SHELL_WORD:
        return word.form is not Form.SWEEP_KEY and COMPUTED not in word.value
    letters = _letters(source.text, word)
    return not any(each.is_expanded or (not each.quote and each.text in "{*") for each in letters)


def _letters(text: str, word: Word) -> list[Letter]:
    """With positions in the file's text."""
    written = snippet_at(text, Span(word.start, word.end), word.host)
    pattern = _EXPANDED_BY_HOST.get(word.host)
    matches = pattern.finditer(text, word.start, word.end) if pattern else ()
    expanded = {position for match in matches if match["variable"] for position in range(*match.span())}
    letters = []
    for letter in letters_of(written.text):
        start, end = written.positions[letter.start], written.positions[letter.end]
        letters.append(Letter(letter.text, start, end, letter.quote, letter.is_expanded or start in expanded))
    return letters


def _changes_in_place(word: Word, letters: list[Letter], new: str) -> list[Edit] | None:
    old_pieces, new_pieces = _PIECE.findall(word.value), _PIECE.findall(new)
    starts = [0, *accumulate(map(len, old_pieces))]
    has_variables = any(letter.is_expanded for letter in letters)
    edits = []
    for action, *indexes in SequenceMatcher(None, old_pieces, new_pieces, autojunk=False).get_opcodes():
        if action == "equal":
            continue
        first, last = starts[indexes[0]], starts[indexes[1]]
        inserted, removed = "".join(new_pieces[indexes[2] : indexes[3]]), letters[first:last]
        if (
            not letters
            or any(letter.is_expanded for letter in removed)
            or (has_variables and "$" in inserted)
        ):
            return None
        if 0 < first == last < len(letters) and letters[first - 1].is_expanded and letters[first].is_expanded:
            return None
        anchor = letters[min(first, len(letters) - 1)]
        escaped = escape_for(word.host, _escaped(inserted, anchor.quote))
        if escaped is None:
            return None
        runs = _unbroken_runs(removed)
        if not runs:
            position = anchor.start if first < len(letters) else anchor.end
            runs = [Span(position, position)]
        edits += [Edit(*runs[0], escaped), *(Edit(*run) for run in runs[1:])]
    return edits


def _unbroken_runs(letters: list[Letter]) -> list[Span]:
    """The quotes between the runs have to stay, as they also count for the rest of the word."""
    runs: list[Span] = []
    for letter in letters:
        if runs and runs[-1].end == letter.start:
            runs[-1] = Span(runs[-1].start, letter.end)
        else:
            runs.append(Span(letter.start, letter.end))
    return runs


def _escaped(text: str, open_quote: str) -> str:
    if open_quote == "'":
        return text.replace("'", "'\\''")
    if open_quote == '"':
        return re.sub(r'["$`\\]', r"\\\g<0>", text).replace("!", '"\\!"')
    return _SPECIAL.sub(r"\\\g<0>", text)


def _quoted(value: str, host: Host) -> str | None:
    if "'" in value and not re.search(r'["$`\\!]', value):
        return escape_for(host, f'"{value}"')
    return escape_for(host, shlex.quote(value))


def _touches_a_docstrings_end(text: str, word: Word, new: str) -> bool:
    """A quote right before the closing three would end the docstring one character early."""
    return word.host is Host.PYTHON and new.endswith(("'", '"')) and text.startswith(new[-1], word.end)


def _scalar(value: str, old_quote: str) -> str:
    """In YAML or JSON, quoted like the scalar that starts with `old_quote`, if that can be."""
    if old_quote == "'" and value.isprintable():
        return "'" + value.replace("'", "''") + "'"
    if old_quote != '"' and value != "~" and _PLAIN_SCALAR.fullmatch(value):
        return value
    return json.dumps(value, ensure_ascii=False)
