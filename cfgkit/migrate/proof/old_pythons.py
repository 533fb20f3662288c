"""Which interpreter has the old Hydra of each config folder."""

import os
import re
import shutil
import subprocess

from cfgkit.errors import CfgkitError
from cfgkit.migrate.configs import Configs
from cfgkit.migrate.project import Project
from cfgkit.releases import Release, release_of_version

AUTO = "auto"
_PLUGINS = {
    "hydra-colorlog": r"colorlog",
    "hydra-submitit-launcher": r"submitit_(slurm|local)",
    "hydra-joblib-launcher": r"launcher[=:] *joblib",
    "hydra-optuna-sweeper": r"sweeper[=:] *optuna",
}


def old_python(project: Project, given: str, release: Release) -> str:
    if given == AUTO:
        from cfgkit.migrate.proof.environments import old_interpreter

        pins = [
            pin
            for pin in project.pins
            if pin.package == "hydra-core" and pin.is_exact and pin.releases == {release}
        ]
        exact = re.search(r"\d+\.\d+\.\d+\w*(\.dev\d+)?$", pins[0].written) if pins else None
        text = project.config_text
        plugins = {name for name, sign in _PLUGINS.items() if re.search(sign, text)}
        plugins |= {pin.package for pin in project.pins if pin.package.startswith("hydra-")} - {"hydra-core"}
        return old_interpreter(release, exact[0] if exact else None, plugins)
    return find_program(given, "pass the Python that has the project's old Hydra, or `auto`")


def old_pythons(project: Project, given: str) -> dict[Configs, str]:
    """Where the folders are of several ages, one interpreter serves only those of its own."""
    releases = {configs: configs.tree.release for configs in project.configs.values()}
    pythons = {release: old_python(project, given, release) for release in set(releases.values())}
    if given != AUTO and len(set(map(_age, pythons))) > 1:
        installed = _age(_installed_release(next(iter(pythons.values()))))
        releases = {configs: release for configs, release in releases.items() if _age(release) == installed}
    return {configs: pythons[release] for configs, release in releases.items()}


def _age(release: Release | None) -> Release | None:
    return Release.V1_3 if release == Release.V1_2 else release  # they compose alike


def _installed_release(python: str) -> Release | None:
    done = subprocess.run(
        [python, "-I", "-c", "import hydra; print(hydra.__version__)"], capture_output=True, text=True
    )
    return release_of_version(done.stdout)


def find_program(name: str, remedy: str) -> str:
    found = shutil.which(name)
    if not found:
        raise CfgkitError("is no program", remedy, file=name)
    return os.path.abspath(found)  # not the link's target, which lies outside a virtual environment
