"""The files that a config takes values from: finding them, and stopping at a cycle or a limit."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from cfgkit.errors import CfgkitError
from cfgkit.formats.reading.trees import Leaf
from cfgkit.plumbing import limits
from cfgkit.plumbing.launch_directory import launch_directory
from cfgkit.syntax.files import read_text


class FileChain:
    """The files that one `load` has read so far. Only its caller can allow code, never one of the files."""

    def __init__(self, *, allow_code: bool = False) -> None:
        self.allow_code = allow_code
        self.files: list[Path] = []  # all that were read
        self._open: list[Path] = []
        self._characters = 0
        self._root: Path | None = None

    @contextmanager
    def reading(self, file: Path) -> Iterator[str]:
        """The file's text. Bases are read inside this block."""
        if any(os.path.realpath(file) == os.path.realpath(each) for each in self._open):
            cycle = " -> ".join(map(str, (*self._open, file)))
            raise CfgkitError(
                f"the files form a cycle: {cycle}", "remove one of the links", file=self._open[-1]
            )
        text = read_text(file)
        self._characters += len(text)
        for passed, limit in (
            (len(self._open) > limits.INHERITANCE_DEPTH, f"depth limit of {limits.INHERITANCE_DEPTH}"),
            (len(self.files) > limits.INHERITED_FILES, f"limit of {limits.INHERITED_FILES:,} files"),
            (self._characters > limits.FILE_BYTES, f"size limit of {limits.FILE_BYTES // 2**20} MiB in all"),
        ):
            if passed:
                raise CfgkitError(
                    f"its inheritance passes the {limit}", "use fewer bases", file=self._open[0]
                )
        self._open.append(file)
        self.files.append(file)
        try:
            yield text
        finally:
            self._open.pop()

    def beside(self, name: str, asker: Leaf) -> Path:
        """A path that is relative to the file that names it."""
        if not os.path.isfile(path := asker.file.parent / name):
            raise asker.error(f"asks for {name!r}, but there is no file {path}", "correct the path")
        return path

    def in_project(self, name: str, asker: Leaf) -> Path:
        """A path that the original took from the working directory, which was the project's root."""
        launch, above = Path(launch_directory()), []
        for folder in Path(os.path.abspath(asker.file)).parents:
            above.append(folder)
            if (folder / ".git").exists():
                break
        # If the name fits the asking file itself and another file, the other one is meant.
        for candidates in ([self._root] if self._root else [], above, [launch]):
            roots = {
                os.path.realpath(root / name): root for root in candidates if os.path.isfile(root / name)
            }
            if len(roots) > 1:
                roots.pop(os.path.realpath(asker.file), None)
            if len(roots) > 1 and launch not in roots.values():
                raise asker.error(f"{name!r} may be {' or '.join(roots)}", "run from the project's root")
            if roots:
                root = launch if launch in roots.values() else next(iter(roots.values()))
                self._root = self._root if os.path.isabs(name) else root
                return Path(os.path.relpath(root / name) if root == Path.cwd() else root / name)
        remedy = "remove the spaces around it" if name != name.strip() else "give it from the project's root"
        raise asker.error(f"asks for {name!r}, which is under no folder above it, nor {launch}", remedy)
