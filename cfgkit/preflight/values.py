"""A job's values: those that are still `???`, references that lead nowhere, and the objects to check."""

import re
from collections.abc import Collection, Iterator, Sequence
from difflib import get_close_matches
from fnmatch import fnmatchcase
from typing import Any

from omegaconf import Container, DictConfig, OmegaConf
from omegaconf.errors import InterpolationKeyError, InterpolationToMissingValueError, OmegaConfBaseException

from cfgkit._compat.omegaconf_internals import child_containers, children, root_of
from cfgkit.plumbing.wording import first_line
from cfgkit.preflight.problems import Problem
from cfgkit.syntax.interpolations import REFERENCE, split_key, target_of
from cfgkit.syntax.resolving import dotted

TARGET = "_target_"
FILLED = "hydra.callbacks.preflight.filled_in_code"
_SET_BY_THE_LAUNCH = re.compile(r"(SLURM|PBS|LSB|SUBMITIT|MASTER|OMPI)_\w+|\w*(RANK|WORLD_SIZE)")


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
        except InterpolationToMissingValueError:
            return None  # the `???` itself is reported
        except OmegaConfBaseException as error:
            if not quietly and len(self._left_alone) == before:
                self.problems += self._causes(dict(children(config))[name], config, key, error)
            return None

    def _causes(self, node: Any, holder: Container, key: str, error: Exception) -> Iterator[Problem]:
        """A value that only refers to a broken one is no further problem."""
        text, message = str(node), first_line(error)
        if variable := re.search(r"Environment variable '(\w+)' not found", message):
            if variable[1] in text and not _SET_BY_THE_LAUNCH.fullmatch(variable[1]):
                problem = f"the variable {variable[1]} is not set"
                yield Problem(
                    key, problem, f"set it, or list the key under {FILLED}", depends_on_the_machine=True
                )
        elif isinstance(error, InterpolationKeyError) and (
            named := re.search(r"key '(.*?)' not found", message)
        ):
            # OmegaConf 2.3 leaves a relative reference's dots out.
            written = (
                each
                for each in REFERENCE.finditer(text)
                if named[1] in (each["key"], each["dots"] + each["key"])
            )
            reference = next(written, None)
            absent = ".".join(target_of(reference, split_key(key))) if reference else named[1]
            if (reference or re.search(r"\$\{[^}]*\$\{", text)) and not self.is_filled(absent):
                yield Problem(
                    key, f"refers to `{absent}`, which does not exist", _nearest(absent, root_of(holder))
                )
        elif not REFERENCE.fullmatch(text) or "Recursive" in message:
            yield Problem(
                key, f"does not resolve ({message})", depends_on_the_machine="no file fits" in message
            )


def _nearest(absent: str, root: Container) -> str:
    if absent.startswith("hydra."):
        return f"write ${{hydra:{absent.removeprefix('hydra.')}}}"
    keys = list(_keys(root))
    namesakes = [key for key in keys if key.rpartition(".")[2] == absent.rpartition(".")[2]]
    near = get_close_matches(absent, keys, 1, 0.75) or namesakes
    return f"did you mean `{near[0]}`?" if near else f"correct it, or list that key under {FILLED}"


def _keys(config: Container) -> Iterator[str]:
    yield from (dotted(config, name) for name, _ in children(config))
    for _, child in child_containers(config):
        yield from _keys(child)
