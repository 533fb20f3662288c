"""One section of a converted config: finding it by its old key, and taking it out of its root."""

import copy
import re
from pathlib import Path
from typing import Any

from omegaconf import Container, DictConfig, OmegaConf

from cfgkit._compat import omegaconf_internals as internals
from cfgkit._compat.omegaconf_nodes import replace_values
from cfgkit.errors import CfgkitError, Finding
from cfgkit.legacy.model.reshaping import RECURSIVE
from cfgkit.legacy.model.sites import TARGET
from cfgkit.legacy.single.plain_data import INDIRECT, finding_at
from cfgkit.legacy.single.single_file import Place
from cfgkit.plumbing import limits
from cfgkit.syntax.interpolations import MISSING, REFERENCE, rewrite_references, spell, split_key, target_of
from cfgkit.syntax.yaml_nodes import KeyPath


def section_at(root: Container, place: Place, start: KeyPath, key: str) -> Container:
    """The section that stood at the dotted `key` below `start`. It is still a part of `root`."""
    old = (*start, *split_key(key))
    section = internals.node_at(root, place(old))
    if section is None:
        raise CfgkitError("no such key in the config", "leave it out to see the whole config", key=key)
    if not isinstance(section, Container):
        raise CfgkitError("is one value, not a section", "give the key of its parent", key=key)
    if old and place(old) == place(old[:-1]) and isinstance(section, DictConfig):
        # This was a `params`, whose keys now stand beside `_target_`.
        section = copy.deepcopy(section)
        internals.discard(section, TARGET)
        internals.discard(section, RECURSIVE)
    return section


def mapping_at(root: DictConfig, place: Place, key: str, file: Path) -> DictConfig:
    try:
        section = section_at(root, place, (), key)
    except CfgkitError as error:
        raise CfgkitError(error.problem, error.remedy, file=file, key=key) from None
    if not isinstance(section, DictConfig):
        raise CfgkitError(
            "is a list, not a config with keys", "give the key of its parent", file=file, key=key
        )
    return section


def without_its_root(section: Container, new_place: KeyPath = ()) -> tuple[Container, list[Finding]]:
    """A copy that means the same at `new_place` in another root. No resolver is called.

    A reference within the section is spelled anew. One that leaves it is replaced by what it referred to.
    """
    if not new_place and internals.root_of(section) is section:
        return section, []
    mover = _Mover(section, new_place)
    moved = copy.deepcopy(section)
    internals.set_flags(moved, internals.flags_of(section, inherited=True))
    replace_values(moved, mover.move)
    internals.attach(moved, None)
    return moved, mover.findings


class _UnreachableError(Exception):
    """No plain value stands where a reference leads."""


class _Mover:
    def __init__(self, section: Container, new_place: KeyPath) -> None:
        self.findings: list[Finding] = []
        self._old_place, self._new_place = internals.key_path(section), new_place
        self._own = OmegaConf.to_container(section)
        self._root = OmegaConf.to_container(internals.root_of(section))
        self._steps = 0

    def move(self, path: KeyPath, value: Any) -> Any:
        if not isinstance(value, str) or "${" not in value:
            return value
        try:
            return self._moved(value, (*self._old_place, *path), 0)
        except _UnreachableError:
            problem = f"{value} was written for another root config, and may not resolve the same here"
            remedy = "write its value out, or pass that config's own key to cfgkit.load, which keeps its root"
            self.findings.append(finding_at(".".join((*self._new_place, *path)), "section", problem, remedy))
            return value

    def _moved(self, value: Any, holder: KeyPath, depth: int) -> Any:
        self._steps += 1
        if depth > limits.NESTING or self._steps > limits.NODES:
            raise _UnreachableError
        if isinstance(value, dict):
            return {key: self._moved(each, (*holder, str(key)), depth + 1) for key, each in value.items()}
        if isinstance(value, list | tuple):
            return [self._moved(each, (*holder, str(index)), depth + 1) for index, each in enumerate(value)]
        if not isinstance(value, str) or "${" not in value:
            return value
        if INDIRECT.search(value):
            raise _UnreachableError
        if value.startswith("${") and (whole := REFERENCE.fullmatch(value)):
            return self._referred_to(whole, holder, depth)
        return rewrite_references(value, lambda reference: self._as_text(reference, holder, depth))

    def _referred_to(self, reference: re.Match[str], holder: KeyPath, depth: int) -> Any:
        target = target_of(reference, holder)
        inner = target[len(self._old_place) :]
        is_inside = inner and target[: len(self._old_place)] == self._old_place
        found = _find(self._root, target)
        # A copy of a section may differ from the root's, which is the one that absolute references mean.
        if is_inside and (reference["dots"] or _find(self._own, inner) == found):
            return spell((*self._new_place, *inner))
        if found is None:
            raise _UnreachableError
        return self._moved(found[0], target, depth + 1)

    def _as_text(self, reference: re.Match[str], holder: KeyPath, depth: int) -> str:
        value = self._referred_to(reference, holder, depth)
        if isinstance(value, int | float) or (isinstance(value, str) and REFERENCE.fullmatch(value)):
            return str(value)
        before = reference.string[: reference.start()]
        is_argument = before.count("${") > before.count("}")  # there, text would be split and parsed
        if is_argument or not isinstance(value, str) or value == MISSING or value.endswith(("\\", "$")):
            raise _UnreachableError
        return value


def _find(data: Any, path: KeyPath) -> tuple[Any] | None:
    """The value at `path` in a tuple, since it may be None itself."""
    for name in path:
        if not isinstance(data, dict | list | tuple):
            return None
        items = data.items() if isinstance(data, dict) else enumerate(data)
        if not (found := [each for key, each in items if str(key) == name]):
            return None
        data = found[0]
    return (data,)
