"""One module for each format, named after its dialect. Each has `SUFFIXES` and `read(file, chain)`."""

from importlib import import_module
from pathlib import Path
from typing import Protocol, cast

from cfgkit.formats.chains import Chain
from cfgkit.formats.trees import Tree


class Reader(Protocol):
    SUFFIXES: tuple[str, ...]

    def read(self, file: Path, chain: Chain) -> Tree:
        """What the format's own loader gives after inheritance."""


def reader_of(dialect: str) -> Reader:
    return cast(Reader, import_module(f"{__name__}.{dialect.replace('-', '_')}"))
