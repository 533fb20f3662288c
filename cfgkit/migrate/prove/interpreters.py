"""Which Python has each Hydra that a proof needs: one that is there, or one that is built."""

import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable
from functools import cache

from cfgkit.errors import CfgkitError
from cfgkit.hydras_plugins import PLUGINS
from cfgkit.migrate.decide.project import Project
from cfgkit.migrate.prove.environments import built_interpreter
from cfgkit.migrate.read.configs import Configs
from cfgkit.releases import NEWEST, Release, release_of_version

AUTO = "auto"
_LOOK = """
import hydra, importlib, json, pkgutil
try:
    import hydra_plugins
    names = [each[1] for each in pkgutil.iter_modules(hydra_plugins.__path__) if each[1][:6] == "hydra_"]
except ImportError:
    names = []
plugins = {n: getattr(importlib.import_module("hydra_plugins." + n), "__version__", "") for n in names}
print(json.dumps([hydra.__version__, plugins]))
"""


class Interpreters:
    def __init__(self, project: Project, given: str, announce: Callable[[str], None]) -> None:
        """`given` is the old Hydra's Python, or `auto`."""
        self._project, self._given, self._announce = project, given, announce
        typed = (word.value for launch in project.launches if launch.program for word in launch.arguments)
        in_code = (each.text for each in project.program.codebase.mentioning("hydra/"))
        text = "\n".join([project.config_text, *typed, *in_code])
        self._plugins = [plugin for plugin in PLUGINS if plugin.is_chosen_in(text)]
        self._installed = cache(_installed)
        self.old = cache(self._old)

    def _fits(self, python: str, release: Release) -> bool:
        found, plugins = self._installed(python)
        versions = [plugins.get(each.package.replace("-", "_")) for each in self._plugins]
        if release == NEWEST:  # an older plugin may run on it, and hide what its own upgrade changes
            return all(each == NEWEST for each in (found, *(release_of_version(v or "") for v in versions)))
        return found == release and None not in versions

    def _old(self, release: Release) -> str:
        if self._given != AUTO:
            return find_program(self._given, "pass the Python that has the project's old Hydra, or `auto`")
        if self._fits(sys.executable, release):
            return sys.executable
        pins = [
            p
            for p in self._project.pins
            if p.package == "hydra-core" and p.is_exact and p.releases == {release}
        ]
        exact = re.search(r"\d+\.\d+\.\d+$", pins[0].written) if pins else None
        return built_interpreter(release, exact[0] if exact else None, self._plugins, self._announce)

    def old_for_each_folder(self) -> dict[Configs, str]:
        """Where the folders are of several ages, a given interpreter serves only those of its own."""
        releases = {configs: configs.tree.release for configs in self._project.configs.values()}
        if self._given != AUTO and len(set(map(_age, releases.values()))) > 1:
            installed = _age(self._installed(self.old(NEWEST))[0])
            releases = {configs: each for configs, each in releases.items() if _age(each) == installed}
        return {configs: self.old(release) for configs, release in releases.items()}

    def new(self, run_python: str) -> list[str]:
        """The newest Hydra, and the installed one if that is older and the project is to run on it."""
        for python in (sys.executable, shutil.which(run_python)):
            if python and self._fits(python, NEWEST):
                return [os.path.abspath(python)]
        installed = self._installed(sys.executable)[0]
        newest = built_interpreter(NEWEST, None, self._plugins, self._announce)
        is_kept = installed and installed < NEWEST and not self._project.target.is_only
        return (
            [newest, sys.executable]
            if installed and is_kept and self._fits(sys.executable, installed)
            else [newest]
        )


def _age(release: Release | None) -> object:
    return "with modes" if release is not None and release.has_modes else release  # they compose alike


def _installed(python: str) -> tuple[Release | None, dict[str, str]]:
    done = subprocess.run([python, "-I", "-c", _LOOK], capture_output=True, text=True)
    version, plugins = ("", {}) if done.returncode else json.loads(done.stdout)
    return release_of_version(version), plugins


def find_program(name: str, remedy: str) -> str:
    found = shutil.which(name)
    if not found:
        raise CfgkitError("is no program", remedy, file=name)
    return os.path.abspath(found)  # not the link's target, which lies outside a virtual environment
