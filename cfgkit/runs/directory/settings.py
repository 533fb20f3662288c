"""The settings under `hydra.callbacks.run`, checked, and the name and place that they give a run."""

import os
import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import InterpolationKeyError, InterpolationToMissingValueError, OmegaConfBaseException

from cfgkit.errors import CfgkitError
from cfgkit.plumbing.wording import first_line
from cfgkit.runs.directory.names import (
    family_parts,
    matches,
    override_values,
    safe_component,
    split_override,
    tagged_keys,
    tagged_name,
    with_short_floats,
)
from cfgkit.runs.record.identity import is_seed_key
from cfgkit.runs.secrets.texts import hidden_in_text
from cfgkit.runs.secrets.values import had_no_tag, has_no_tag, hidden_in_overrides, secrets_in_overrides

SECTION = "hydra.callbacks.run"
_LABEL = ((str, int, float, type(None)), "text, a number or null")
_SWITCH = ((bool,), "true or false")
_ACCEPTED: dict[str, tuple[tuple[type, ...], str]] = {
    "prefix": ((str, int, type(None)), "a path or null"),
    "root": ((str, int), "a path"),
    "name": _LABEL,
    "exclude": ((list, str), "a list of globs"),
    "group": _LABEL,
    "seed": _LABEL,
    "timestamp": _SWITCH,
    "layout": ((str,), "nested or parallel"),
    "resume": ((str, int, type(None)), "auto, latest, a run's path or null"),
    "force": _SWITCH,
    "patch": _SWITCH,
    "lightning": _SWITCH,
    "attach": ((bool, str), "true, false or a run's path"),
    "ranks": _SWITCH,
    "rank_timeout": ((int, float), "a number of seconds"),
}
_ADDED_LATER = {"patch": True, "lightning": True}  # so a saved hydra.yaml may lack them
_REFERENCE = re.compile(r"\$\{(?:oc\.select:\s*)?(?:hydra[.:]runtime\.choices\.)?([\w./]+)\s*[,}]")


class RunSettings(NamedTuple):
    cwd: Path
    root: Path
    name: str
    group: str | None
    seed: str | int | float | None
    timestamp: bool
    parallel: bool
    resume: str | None
    force: bool
    patch: bool
    lightning: bool
    attach: bool | str
    ranks: bool
    rank_timeout: float
    overrides: list[str]  # without their secrets
    seed_overrides: list[str]
    experiment: str  # the name, less any tag for the seed
    name_keys: list[str]  # the keys that the default name has tags for
    former_names: list[str]  # as earlier releases named the run, which knew fewer secrets
    exclude: list[str]
    seed_keys: list[str]  # the keys that the `seed` setting refers to

    @property
    def family(self) -> Path:
        """Where the runs of this name, group and seed stand, relative to their tree."""
        return Path(*family_parts(self.name, self.group, self.seed))

    def path(self, text: str) -> Path:
        return _absolute(self.cwd, text)


def _absolute(cwd: Path, text: str) -> Path:
    return Path(os.path.abspath(cwd / os.path.expanduser(text)))


def _unresolved(section: DictConfig, key: str, error: OmegaConfBaseException) -> CfgkitError:
    written: Any = OmegaConf.to_container(section)
    remedy = f"set it to {_ACCEPTED[key][1]}"
    if isinstance(error, InterpolationKeyError | InterpolationToMissingValueError):
        source = next(iter(_REFERENCE.findall(str(written[key]))), "KEY")
        remedy = f"give that key a value, or write ${{oc.select:{source},null}} if only a sweep sets it"
    elif "HydraConfig was not set" in str(error):
        remedy = "write ${hydra.KEY} with a dot here"
    problem = first_line(error).rpartition("while resolving interpolation: ")[2]
    return CfgkitError(problem, remedy, key=f"{SECTION}.{key}")


def check_references(section: DictConfig) -> None:
    written: Any = OmegaConf.to_container(section)
    for key in _ACCEPTED:
        if _needs_resolving(written.get(key)):
            _checked(section, key, written[key])


def _needs_resolving(written: Any) -> bool:
    return "${" in str(written) or "???" in str(written)


def _checked(section: DictConfig, key: str, written: Any) -> Any:
    kinds, expected = _ACCEPTED[key]
    try:
        value = section[key] if _needs_resolving(written) else written
        if isinstance(value, list | tuple) or OmegaConf.is_list(value):
            value = [str(item) for item in value]
    except OmegaConfBaseException as error:
        raise _unresolved(section, key, error) from None
    if isinstance(value, Path):
        value = str(value)
    wrong = type(value) not in kinds or "\0" in str(value)
    if wrong or (key == "layout" and value not in ("nested", "parallel")):
        raise CfgkitError(f"cannot be {value!r}", f"set it to {expected}", key=f"{SECTION}.{key}")
    return value


def _related(keys: Iterable[str], others: Iterable[str]) -> bool:
    return any(matches(one, [other]) or matches(other, [one]) for one in keys for other in others)


def _without_keys(tags: list[str], is_left_out: Callable[[str], bool]) -> list[str]:
    keys = [split_override(line)[0] for line in tags if is_left_out(line)]
    return [line for line in tags if split_override(line)[0] not in keys]


def read_settings(hydra: DictConfig, swept: Sequence[str] = (), *, in_sweep: bool = False) -> RunSettings:
    """`hydra` is the `hydra` node. A sweep names its `swept` keys, which have no one value.

    `in_sweep` is for one job of a sweep.
    """
    section = hydra.callbacks.run
    written: Any = OmegaConf.to_container(section)
    for key in written:
        if key not in _ACCEPTED and not str(key).startswith("_"):
            raise CfgkitError("no such setting", f"use one of {', '.join(_ACCEPTED)}", key=f"{SECTION}.{key}")
    sources = {key: _REFERENCE.findall(str(written.get(key))) for key in ("name", "group", "seed")}
    varying = [key for key, references in sources.items() if _related(references, swept)]
    values: dict[str, Any] = {**_ADDED_LATER, **dict.fromkeys(varying)}
    for key in _ACCEPTED:
        if key not in varying and (key in written or key not in _ADDED_LATER):
            values[key] = _checked(section, key, written.get(key, "???"))

    cwd = Path(hydra.runtime.cwd)
    root = Path(os.path.expanduser(str(values["root"])))
    if values["prefix"] not in (None, ""):
        root = str(values["prefix"]) / root.relative_to(root.anchor)

    overrides: Any = OmegaConf.to_container(hydra.overrides.task)
    exclude = [values["exclude"]] if isinstance(values["exclude"], str) else values["exclude"]
    seed_overrides = [
        line
        for line in overrides
        if is_seed_key(key := split_override(line)[0]) or matches(key, sources["seed"])
    ]
    if values["name"] in (None, ""):
        stem = re.sub(r"\.ya?ml$", "", hydra.job.config_name or hydra.job.name)
        # What the path shows further down needs no tag.
        untagged = [
            *exclude,
            *(key for part in ("group", "seed") for key in sources[part] if key not in swept),
        ]
        tags = [*overrides, *(f"{key}=sweep" for key in swept)]
        tags = with_short_floats(tags) if in_sweep else tags
        former_names = [tagged_name(stem, each, untagged) for each in (tags, _without_keys(tags, had_no_tag))]
        tags = _without_keys(hidden_in_overrides(tags), has_no_tag)
        name, name_keys = tagged_name(stem, tags, untagged), tagged_keys(tags, untagged)
        experiment = tagged_name(stem, tags, [*untagged, *override_values(seed_overrides)])
    else:
        given = str(values["name"])
        name = experiment = safe_component(hidden_in_text(given, secrets_in_overrides(overrides)))
        name_keys, former_names = [], [safe_component(given)]

    return RunSettings(
        cwd=cwd,
        root=_absolute(cwd, str(root)),
        name=name,
        group=None if values["group"] in (None, "") else str(values["group"]),
        seed=None if values["seed"] == "" else values["seed"],
        timestamp=values["timestamp"],
        parallel=values["layout"] == "parallel",
        resume=None if values["resume"] in (None, "") else str(values["resume"]),
        force=values["force"],
        patch=values["patch"],
        lightning=values["lightning"],
        attach=values["attach"],
        ranks=values["ranks"],
        rank_timeout=values["rank_timeout"],
        overrides=hidden_in_overrides(overrides),
        seed_overrides=seed_overrides,
        experiment=experiment,
        name_keys=name_keys,
        former_names=former_names,
        exclude=exclude,
        seed_keys=sources["seed"],
    )
