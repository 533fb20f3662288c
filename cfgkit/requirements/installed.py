"""Finding what is installed under a distribution's name or an import name."""

import os
import re
import sys
from collections.abc import Iterator
from importlib import import_module, metadata
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from itertools import chain
from typing import NamedTuple


class Installed(NamedTuple):
    name: str
    version: str | None
    distribution: metadata.Distribution | None = None
    doubt: str = ""  # why the version is unknown
    broken: bool = False
    headers: str = ""  # of its metadata

    def fields(self, name: str) -> list[str]:
        return re.findall(rf"(?m)^{name}: *(.*\S)", self.headers)

    def hidden_by(self, asked_as: str) -> str | None:
        """The file that Python imports in place of its main module."""
        if self.distribution is None:
            return None
        words = re.split(r"[-_.]", self.name.lower())
        guesses = (asked_as, "_".join(words), words[0], words[-1], words[0].removeprefix("py"))
        for module in chain(dict.fromkeys(guesses), _only_package(self.distribution)):
            own = [str(self.distribution.locate_file(module + end)) for end in ("/__init__.py", ".py")]
            record = any(map(os.path.isfile, own)) and f"\n{self.distribution.read_text('RECORD')}"
            if record and (f"\n{module}/__init__.py," in record or f"\n{module}.py," in record):
                origin = _origin(module)
                is_own = origin is None or os.path.realpath(origin) in map(os.path.realpath, own)
                return None if is_own or os.path.dirname(origin or "") == os.path.dirname(own[0]) else origin
        return None


def _only_package(distribution: metadata.Distribution) -> Iterator[str]:
    """Such as `PIL` for pillow. Some ship their `tests` too, which a project's own may well hide."""
    packages = re.findall(r"(?m)^([A-Za-z]\w*)(?:/__init__)?\.py,", distribution.read_text("RECORD") or "")
    own = set(packages) - {"test", "tests", "examples", "docs", "scripts", "benchmarks"}
    yield from own if len(own) == 1 else ()


def _origin(module: str) -> str | None:
    try:
        spec = find_spec(module)
    except ValueError:  # a module that was put into sys.modules by hand
        return None
    return spec.origin if spec and spec.has_location else None


def by_distribution(name: str) -> Installed | None:
    return next((each for each in map(_described, metadata.distributions(name=name)) if each.version), None)


def find_installed(name: str) -> Installed | None:
    if name.lower() == "python":
        return Installed("python", ".".join(map(str, sys.version_info[:3])))
    if not re.fullmatch(r"[\w.-]+", name):
        return None
    if installed := by_distribution(name):
        return installed
    # Only the top level: to find a submodule, Python imports its parent.
    top = name.partition(".")[0]
    try:
        spec = find_spec(top) if top else None
    except ValueError:  # a module that was put into sys.modules by hand
        spec = ModuleSpec(top, None, origin="memory")
    if spec is None:
        return None
    owners = []
    for distribution in metadata.distributions():
        if _provides(distribution, name, spec):
            owners.append(_described(distribution))
            if spec.origin:  # only a namespace package is shared
                break
    if len({owner.name for owner in owners}) > 1:
        return Installed(name, None, doubt=f"shared by {', '.join(sorted(each.name for each in owners))}")
    if owners:
        return owners[0]
    # Any folder, such as the `wandb` that holds a project's logs, imports as a namespace package.
    return _imported(name) if spec.origin else None


def _described(distribution: metadata.Distribution) -> Installed:
    # `distribution.version` would parse the whole file, README and all.
    text = (
        distribution.read_text("METADATA") or distribution.read_text("PKG-INFO") or distribution.read_text("")
    )
    name, version = (re.search(rf"^{field}: *(\S+)", text or "", re.M) for field in ("Name", "Version"))
    headers = re.split(r"\n\n", text or "", maxsplit=1)[0]
    doubt = "its metadata has none"
    return Installed(name[1] if name else "", version and version[1], distribution, doubt, headers=headers)


def _provides(distribution: metadata.Distribution, name: str, spec: ModuleSpec) -> bool:
    # `packages_distributions()` builds a path object for every installed file, which takes seconds.
    if "." not in name and (listed := distribution.read_text("top_level.txt")):
        return name in listed.split()
    record, path = "\n" + (distribution.read_text("RECORD") or ""), name.replace(".", "/")
    if f"\n{path}/" in record or re.search(rf"\n{re.escape(path)}(\.[^/\n,]+)?\.(py|so|pyd),", record):
        return True
    if "." in name or not spec.origin or ".pth," not in record:
        return False
    # An editable install records only the file that puts its source folder on the path.
    home = os.path.dirname(spec.origin)
    files = re.findall(r"\n([^/\n,]+\.pth),", record)
    return spec.submodule_search_locations is not None and any(
        os.path.dirname(home) in (distribution.read_text(f"../{file}") or "").splitlines() for file in files
    )


def _imported(name: str) -> Installed | None:
    try:
        version = getattr(import_module(name), "__version__", None)
    except (Exception, SystemExit) as error:
        if isinstance(error, ModuleNotFoundError) and f"{name}.".startswith(f"{error.name}."):
            return None
        return Installed(
            name, None, doubt=f"importing it raised {type(error).__name__}: {error}", broken=True
        )
    return Installed(name, None if version is None else str(version), doubt="no metadata and no __version__")
