"""Turn a notebook's cell into plain Python of the same length, by masking what only IPython reads."""

import re

from cfgkit.syntax.python_code import parse_quietly

_TIMED = re.compile(r"([ \t]*)(%time(?:it)?)( +[^-\s].*)")
_MAGIC = re.compile(
    r"""(?P<indent>[ \t]*)
        (?: (?P<assignment>[\w, ]+=[ ]*)[!%] | [!%?] | [\w.]+\?+[ ]*$
          | (?:pip|conda|cd|ls|cat|mkdir|rm|cp|mv|run)[ ]+[^\s=(] )""",
    re.VERBOSE,
)


def blank(text: str) -> str:
    return re.sub(r".", " ", text)


def as_python(cell: str) -> str | None:
    """None if the cell does not parse even so."""
    lines = cell.split("\n")
    while (failing := failing_line("\n".join(lines))) is not None:
        # Only where Python gives up: inside brackets or a string, a line may well start with % or !.
        magics = {index: match for index, line in enumerate(lines) if (match := _MAGIC.match(line))}
        if not magics:
            return None
        index = failing - 1 if failing - 1 in magics else min(magics)
        is_continued = lines[index].endswith("\\")
        is_first = not "".join(lines[:index]).strip()  # IPython ignores the first line's indent
        lines[index] = _masked(magics[index], is_in_block=bool(magics[index]["indent"]) and not is_first)
        while is_continued and index + 1 < len(lines):
            index += 1
            is_continued = lines[index].endswith("\\")
            lines[index] = blank(lines[index])
    return "\n".join(lines)


def _masked(magic: re.Match[str], is_in_block: bool) -> str:
    line = magic.string
    if (timed := _TIMED.fullmatch(line)) and not line.endswith("\\"):
        return timed[1] + "0;".ljust(len(timed[2])) + timed[3]
    if is_in_block or magic["assignment"]:  # the block or the assignment needs something in its place
        return (magic["indent"] + (magic["assignment"] or "") + "0").ljust(len(line))
    return blank(line)


def failing_line(code: str) -> int | None:
    try:
        parse_quietly(code)
    except (SyntaxError, ValueError, RecursionError) as error:
        return getattr(error, "lineno", None) or 1
    return None
