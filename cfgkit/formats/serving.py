"""A folder of PaddleSeg, template JSON or RETURNN files, as `legacy://` serves it."""

import copy
import os
from pathlib import Path

from omegaconf import DictConfig

from cfgkit._compat.hydra_internals import current_composition
from cfgkit.errors import CfgkitError
from cfgkit.formats.hydra_files import parse_config
from cfgkit.formats.readers import reader_of
from cfgkit.formats.reading.chains import FileChain
from cfgkit.formats.reading.trees import refuse_hydras_keys, to_config
from cfgkit.legacy.scan.document import package_header
from cfgkit.syntax.files import YAML_SUFFIXES, read_text

_Stamps = dict[Path, tuple[int, int] | None]


class FormatFolder:
    def __init__(self, root: Path, dialect: str) -> None:
        self._root, self._reader = root, reader_of(dialect)
        self._suffixes = tuple(dict.fromkeys((*self._reader.SUFFIXES, *YAML_SUFFIXES)))
        self._loaded: dict[Path, tuple[_Stamps, DictConfig, str | None]] = {}

    def find(self, name: str) -> Path | None:
        if os.path.isfile(self._root / name) and (Path(name).suffix or "" in self._suffixes):
            return self._root / name
        stem = name.removesuffix(".yaml")
        found = [path for suffix in self._suffixes if os.path.isfile(path := self._root / f"{stem}{suffix}")]
        found = [path for path in found if path.suffix != ".py"] or found  # a script may share the name
        if len(found) > 1:
            raise CfgkitError(f"{name} may be {' or '.join(map(str, found))}", "name it with its suffix")
        return found[0] if found else None

    def is_group(self, name: str) -> bool:
        return os.path.isdir(self._root / name)

    def options(self, group: str) -> list[str]:
        files = (self._root / group).glob("[!.]*")
        return [path.stem for path in files if path.suffix in self._suffixes and path.is_file()]

    def load(self, name: str) -> tuple[DictConfig, str | None]:
        file = self.find(name) or self._root / name
        if file not in self._loaded or self._loaded[file][0] != _stamps(list(self._loaded[file][0])):
            self._loaded[file] = self._read(file)
        _, config, package = self._loaded[file]
        # These files are whole configs, but Hydra would put one from a subfolder under that folder's name.
        composition = current_composition()
        if package is None and composition and composition.primary and self.find(composition.primary) == file:
            package = "_global_"
        return copy.deepcopy(config), package

    def _read(self, file: Path) -> tuple[_Stamps, DictConfig, str | None]:
        if file.suffix in YAML_SUFFIXES:
            text = read_text(file)
            header = package_header(text)
            if header or file.suffix not in self._reader.SUFFIXES:  # one of Hydra's own, among the others
                return _stamps([file]), parse_config(text, str(file)), header[1] if header else None
        chain = FileChain()
        tree = self._reader.read(file, chain)
        refuse_hydras_keys(tree)
        return _stamps(chain.files), to_config(tree), None


def _stamps(files: list[Path]) -> _Stamps:
    statuses = {file: file.stat() if file.exists() else None for file in files}
    return {file: status and (status.st_mtime_ns, status.st_size) for file, status in statuses.items()}
