"""Checking what a requirements file, a `pyproject.toml` or conda's `environment.yml` asks for."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.version import InvalidVersion

from cfgkit._compat.toml import tomllib
from cfgkit.errors import CfgkitError
from cfgkit.requirements import declarations
from cfgkit.requirements.checking import VersionCheck, check_version_of, check_versions, parse_requirement
from cfgkit.requirements.declarations import Declared, Syntax
from cfgkit.requirements.installed import find_installed
from cfgkit.syntax import yaml_nodes
from cfgkit.syntax.edits import Span
from cfgkit.syntax.files import YAML_SUFFIXES, read_text

_INCLUDE = re.compile(r"(-r|--requirement|-c|--constraint)[\s=]*(.+)")
_NEEDED = (("project", "dependencies"), ("project", "requires-python"), ("tool", "poetry", "dependencies"))
_ON_PYPI = {"pytorch": "torch", "opencv": "cv2", "py-opencv": "cv2", "matplotlib-base": "matplotlib"}
_NO_PYTHON = re.compile(
    r"_.*|lib(?!rosa).*|.*cuda.*|cudnn|nccl|cpuonly|mkl.*|blas|.*mpi(ch)?|ffmpeg|git|g(cc|xx).*|c?make|nodejs"
    r"|openssl|ca-certificates|ncurses|readline|sqlite|tk|xz|zlib|bzip2|ld_impl.*|tzdata|.*-mutex|intel-openmp"
)


class FileCheck:
    def __init__(self) -> None:
        self.results: list[VersionCheck] = []
        self.unchecked: list[str] = []  # a sentence for each line
        self._visited: set[tuple[Path, bool]] = set()

    def add(self, file: Path, *, is_constraints: bool = False) -> None:
        text = read_text(file)
        if (file.resolve(), is_constraints) in self._visited:
            return
        self._visited.add((file.resolve(), is_constraints))
        for each in self._declared(file, text):
            line = text.count("\n", 0, each.span.start) + 1
            try:
                reason = self._check(each, file, is_constraints)
            except CfgkitError as error:
                raise CfgkitError(
                    error.problem,
                    error.remedy,
                    file=error.file or file,
                    line=error.line or (None if error.file else line),
                ) from None
            self.unchecked += [f"{file}:{line}: not checked, since {reason}"] if reason else []

    def _declared(self, file: Path, text: str) -> list[Declared]:
        if file.suffix not in (".toml", *YAML_SUFFIXES):
            return list(declarations.in_pip_file(text))
        try:
            found = list((self._in_pyproject if file.suffix == ".toml" else self._in_conda_file)(file, text))
        except tomllib.TOMLDecodeError as error:
            raise CfgkitError(f"invalid TOML ({error})", "correct the syntax", file=file) from None
        if not found:
            raise CfgkitError("lists no dependencies", "give the file that does", file=file)
        return found

    def _in_conda_file(self, file: Path, text: str) -> Iterator[Declared]:
        """The parser has the last word on what is listed, so that no entry is passed over."""
        found = list(declarations.in_conda_file(text))
        yield from found
        names, root = {each.name for each in found}, yaml_nodes.parse(text, str(file))
        listed = root.data.get("dependencies") if root and isinstance(root.data, dict) else None
        for entry in listed if isinstance(listed, list) else ():
            is_pips = isinstance(entry, dict)
            for line in map(str, entry.get("pip") or [] if is_pips else [entry]):
                as_a_block = f"dependencies:\n- pip:\n  - {line}" if is_pips else f"dependencies:\n- {line}"
                read = list(declarations.in_conda_file(as_a_block))
                yield from (each._replace(span=Span(0, 0)) for each in read if each.name not in names)
                if not read:
                    self.unchecked.append(f"{file}: {line} is not checked, since cfgkit cannot read it")

    def _in_pyproject(self, file: Path, text: str) -> Iterator[Declared]:
        data = tomllib.loads(text)
        poetry = data.get("tool", {}).get("poetry", {}).get("dependencies", {})
        for each in (each for each in declarations.in_toml(text) if each.section in _NEEDED):
            entry = poetry.get(each.name) if each.syntax is Syntax.POETRY else None
            if isinstance(entry, list) or (
                isinstance(entry, dict) and {"markers", "python", "platform"} & entry.keys()
            ):
                self.unchecked.append(f"{file}: {each.name} is not checked, since it has conditions")
            elif not (isinstance(entry, dict) and entry.get("optional")):
                yield each
        for name, entry in poetry.items():  # from git, a path or a URL, so any version will do
            if isinstance(entry, dict) and not {"version", "optional", "markers", "python"} & entry.keys():
                yield Declared(name, "", Span(0, 0), Syntax.POETRY)
        if "dependencies" in data.get("project", {}).get("dynamic", ()) and not poetry:
            named = (
                data.get("tool", {})
                .get("setuptools", {})
                .get("dynamic", {})
                .get("dependencies", {})
                .get("file")
            )
            if not named:
                raise CfgkitError("its dependencies are dynamic", "give the file that lists them", file=file)
            yield from declarations.in_pip_file(
                "\n".join(f"-r {each}" for each in ([named] if isinstance(named, str) else named))
            )

    def _check(self, each: Declared, file: Path, is_constraints: bool) -> str | None:
        """Gives the reason if it cannot be checked."""
        if each.syntax is not Syntax.PIP:
            return self._check_foreign(each)
        if include := _INCLUDE.fullmatch(each.text):
            self.add(
                file.parent / include[2].strip("'\""), is_constraints=is_constraints or "-c" in include[1]
            )
        elif each.name:
            text = re.split(r"\s--?[a-zA-Z]", each.text)[0]
            if not is_constraints or find_installed(parse_requirement(text).name):
                self.results += check_versions(text)
        elif not each.text.startswith("-") or re.match(r"-e|--editable", each.text):
            return "it names no package"
        return None  # pip's other options say where to look, not what is needed

    def _check_foreign(self, each: Declared) -> str | None:
        if "|" in each.versions:
            return "it has alternatives"
        try:
            versions = declarations.as_for_pip(each.versions, each.syntax)
            SpecifierSet(versions)
        except (InvalidSpecifier, InvalidVersion):
            return "its version is not one of Python's"
        records = Path(sys.prefix, "conda-meta").glob(f"{each.name}-[0-9]*.json")
        by_conda = [
            name.split("-")[-2]
            for name in (record.stem for record in records)
            if name.rsplit("-", 2)[0] == each.name
        ]
        if each.syntax is Syntax.CONDA and by_conda:
            self.results.append(check_version_of(each.name.lstrip("_") + versions, by_conda[0]))
        elif each.syntax is Syntax.CONDA and _is_no_python_package(each):
            return "it is no Python package"
        else:
            name = _ON_PYPI.get(each.name, each.name) if each.syntax is Syntax.CONDA else each.name
            self.results += check_versions(name + versions)
        return None


def _is_no_python_package(declared: Declared) -> bool:
    """The build of a Python package names its Python, as in `py39h06a4308_0`."""
    is_other_build = (
        bool(declared.build) and not re.search(r"py|cp3|\*", declared.build) and declared.name != "python"
    )
    return is_other_build or bool(_NO_PYTHON.fullmatch(declared.name))
