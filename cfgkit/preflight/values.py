"""A job's values: those that are still `???`, references that lead nowhere, and the objects to check."""

import os
import re
from collections.abc import Collection, Iterator, Sequence
from difflib import get_close_matches
from enum import Enum, auto
from fnmatch import fnmatchcase
from typing import Any

from omegaconf import Container, DictConfig, OmegaConf
from omegaconf.errors import InterpolationToMissingValueError, OmegaConfBaseException

from cfgkit._compat.omegaconf_internals import child_containers, children, root_of
from cfgkit.plumbing.wording import first_line
from cfgkit.preflight.problems import Problem
from cfgkit.syntax.interpolations import REFERENCE, split_key, target_of
from cfgkit.syntax.resolving import dotted

TARGET = "_target_"
FILLED = "hydra.callbacks.preflight.filled_in_code"
_SET_BY_THE_LAUNCH = re.compile(
    r"(SLURM|PBS|LSB|SUBMITIT|MASTER|OMPI)_\w+|((LOCAL|NODE|GROUP)_)?(RANK|WORLD_SIZE)"
)
_VARIABLE = re.compile(r"(?<!\\)\$\{oc\.env:\s*(\w+)\s*\}")  # with no default


class ValueCheck:
    def __init__(
        self, filled_in_code: Sequence[str], left_alone: list[str], skipped: Collection[str]
    ) -> None:
        """`left_alone` grows when a resolver is not called. The keys in `skipped` are checked another way."""
        self._globs, self._left_alone, self._skipped = filled_in_code, left_alone, skipped
        self.problems: list[Problem] = []
        self.objects: list[tuple[str, Any, list[str]]] = []  # the key, target and arguments of each

    def is_filled(self, key: str) -> bool:
        return any(fnmatchcase(key, glob) or fnmatchcase(key, f"{glob}.*") for glob in self._globs)

    def walk(self, config: Container, start: str = "") -> None:
        is_object = isinstance(config, DictConfig) and TARGET in config.keys()  # noqa: SIM118 (`in` hides ???)
        # Hydra leaves out the `???` of a partial.
        is_partial = is_object and self._read(config, "_partial_", "", quietly=True) is True
        for name, node in children(config):
            key = f"{start}{name}"
            if key in self._skipped or (self._globs and self.is_filled(key)):
                continue
            if OmegaConf.is_missing(config, name):
                if not is_partial:
                    self.problems.append(
                        Problem(key, "is still ???", f"give it a value, or list it under {FILLED}")
                    )
            elif OmegaConf.is_interpolation(config, name):
                self._read(config, name, key)
            elif isinstance(node, Container):
                self.walk(node, f"{key}.")
        if is_object and not self.is_filled(start + TARGET):
            target = self._read(config, TARGET, "", quietly=True)
            names = [str(name) for name, _ in children(config) if not self.is_filled(f"{start}{name}")]
            self.objects += [(start, target, names)] if target is not None else []

    def _read(self, config: Any, name: Any, key: str, *, quietly: bool = False) -> Any:
        before = len(self._left_alone)
        try:
            return config[name]
        except OmegaConfBaseException as error:
            if not quietly:
                is_early = len(self._left_alone) > before or isinstance(
                    error, InterpolationToMissingValueError
                )
                self._explain(config, name, key, None if is_early else first_line(error))
            return None

    def check_hydras_own(self, section: Container, start: str) -> None:
        """Its values resolve only in a job, so only their references are followed."""
        for name, node in children(section):
            key = f"{start}{name}"
            if OmegaConf.is_interpolation(section, name) and not (
                self.is_filled(key) or name == "override_dirname"
            ):
                self._explain(section, name, key, None)
            elif isinstance(node, Container):
                self.check_hydras_own(node, f"{key}.")

    def _explain(self, config: Any, name: Any, key: str, failure: str | None) -> None:
        """Each reference is looked at by itself, since reading stops at the first that is not yet known."""
        text, root = str(dict(children(config))[name]), root_of(config)
        causes, has_other_cause = [], False
        for reference in REFERENCE.finditer(text):
            path = target_of(reference, split_key(key))
            start = config if reference["dots"] == "." else root  # a dataset's config has no parent
            state = _follow(
                start, split_key(reference["key"]) if start is config and reference["dots"] else path
            )
            absent = ".".join(path)
            if state is _Target.ABSENT and not self.is_filled(absent):
                causes.append(
                    Problem(key, f"refers to `{absent}`, which does not exist", _nearest(absent, key, root))
                )
            has_other_cause |= state is not _Target.READABLE and absent != key
        for variable in _VARIABLE.findall(text):
            has_other_cause |= variable not in os.environ
            if variable not in os.environ and not _SET_BY_THE_LAUNCH.fullmatch(variable):
                remedy = f"set it, or list the key under {FILLED}"
                causes.append(
                    Problem(key, f"the variable {variable} is not set", remedy, depends_on_the_machine=True)
                )
        if failure and (not has_other_cause or (not causes and "Recursive" in failure)):
            is_local = "no file fits" in failure or "Environment variable" in failure
            causes.append(Problem(key, f"does not resolve ({failure})", depends_on_the_machine=is_local))
        self.problems += causes


class _Target(Enum):
    READABLE = auto()
    ABSENT = auto()
    UNREADABLE = auto()  # it has a problem of its own, or is not yet known


def _follow(node: Any, path: Sequence[str]) -> _Target:
    for part in path:
        names = {str(name): name for name, _ in children(node)} if isinstance(node, Container) else {}
        if part not in names:
            # An index may count from the end.
            return _Target.READABLE if part.startswith("-") and OmegaConf.is_list(node) else _Target.ABSENT
        try:
            node = node[names[part]]
        except OmegaConfBaseException:
            return _Target.UNREADABLE
    return _Target.READABLE


def _nearest(absent: str, asking: str, root: Container) -> str:
    if absent.startswith("hydra.") and "hydra" not in dict(children(root)):
        return f"write ${{hydra:{absent.removeprefix('hydra.')}}}"
    keys = [key for key in _keys(root) if key != asking]
    namesakes = [key for key in keys if key.rpartition(".")[2] == absent.rpartition(".")[2]]
    near = get_close_matches(absent, keys, 1, 0.75) or namesakes
    return f"did you mean `{near[0]}`?" if near else f"correct it, or list that key under {FILLED}"


def _keys(config: Container) -> Iterator[str]:
    yield from (dotted(config, name) for name, _ in children(config))
    for _, child in child_containers(config):
        yield from _keys(child)
