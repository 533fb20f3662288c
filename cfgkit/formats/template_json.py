"""The JSON of pytorch-template and its descendants, with `inherit_from`."""

from collections.abc import Iterator
from functools import reduce
from pathlib import Path

from cfgkit.formats.reading.chains import FileChain
from cfgkit.formats.reading.json_text import read_json
from cfgkit.formats.reading.trees import Branch, origin_of, plain

SUFFIXES = (".json",)
INHERIT = "inherit_from"


def read(file: Path, chain: FileChain) -> Branch:
    # Merged from the child upwards, so a parent's null does not hide the grandparent's mapping.
    return reduce(_lay_over, reversed(list(_parents_first(file, chain))))


def _parents_first(file: Path, chain: FileChain) -> Iterator[Branch]:
    """A file that two parents share comes twice."""
    with chain.reading(file) as text:
        tree = read_json(text, file, comments=False)
        if INHERIT in tree:
            node = tree.pop(INHERIT)
            names, asker = plain(node), origin_of(node)
            if not isinstance(names, str):
                raise asker.error("is no text", 'write "a.json,b.json"', INHERIT)
            for name in names.split(","):
                yield from _parents_first(chain.in_project(name, asker), chain)
        yield tree


def _lay_over(own: Branch, base: Branch) -> Branch:
    merged = Branch(own.origin, base)
    for key, each in own.items():
        below = base.get(key)
        merged[key] = (
            _lay_over(each, below) if isinstance(each, Branch) and isinstance(below, Branch) else each
        )
    return merged
