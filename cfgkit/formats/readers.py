"""Which module reads which format. Each has `SUFFIXES` and `read(file, chain)`."""

from importlib import import_module
from pathlib import Path
from typing import Protocol, cast

from cfgkit.formats.reading.chains import FileChain
from cfgkit.formats.reading.trees import Branch

_MODULES = {"paddleseg": "paddleseg.reader", "returnn": "returnn.reader", "template-json": "template_json"}


class Reader(Protocol):
    SUFFIXES: tuple[str, ...]

    def read(self, file: Path, chain: FileChain) -> Branch:
        """What the format's own loader gives after inheritance."""


def reader_of(dialect: str) -> Reader:
    return cast(Reader, import_module(f"cfgkit.formats.{_MODULES[dialect]}"))
