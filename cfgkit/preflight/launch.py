"""All checks of one launch: each job is composed once, and shown to every check that is switched on."""

import copy
import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from hydra.core.global_hydra import GlobalHydra
from hydra.errors import HydraException
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException
from yaml import YAMLError

from cfgkit._compat.omegaconf_internals import discard
from cfgkit.errors import CfgkitError
from cfgkit.plumbing.wording import first_line
from cfgkit.preflight import targets
from cfgkit.preflight.jobs import jobs_of
from cfgkit.preflight.libraries import KEY, check_libraries
from cfgkit.preflight.origins import Origins
from cfgkit.preflight.problems import Problem
from cfgkit.preflight.resolvers import reading_early
from cfgkit.preflight.sections import SectionCheck
from cfgkit.preflight.selection import settings_of
from cfgkit.preflight.values import ValueCheck

# These run each job on this machine, with this Python.
_LOCAL_LAUNCHERS = (".BasicLauncher", ".JoblibLauncher")
_HYDRAS_ERRORS = (HydraException, OmegaConfBaseException, YAMLError, ValueError)


class Outcome(NamedTuple):
    jobs: list[list[str]]
    problems: dict[Problem, list[int]]  # with the numbers of their jobs
    left_alone: list[str]  # the resolvers that were not called


def check_launch(
    master: DictConfig, *, is_sweep: bool, track: Callable[[Any], Iterable[Any]] = iter
) -> Outcome:
    loader, hydra = GlobalHydra.instance().config_loader(), master.hydra
    typed: Any = OmegaConf.to_container(hydra.overrides.task)
    origins = Origins(loader)
    is_local = not is_sweep or str(hydra.launcher.get("_target_")).endswith(_LOCAL_LAUNCHERS)
    is_thorough = settings_of(master, "preflight") is not None
    found: dict[Problem, list[int]] = defaultdict(list)
    left_alone: list[str] = []
    try:
        jobs = jobs_of(hydra, loader, left_alone) if is_sweep else [typed]
    except _HYDRAS_ERRORS as error:
        jobs, why = [], f" ({first_line(error)})"
    else:
        why = ""
    if not jobs and is_thorough:
        return Outcome([typed], {Problem("", f"the sweep gives no job{why}"): [0]}, [])
    for number, overrides in enumerate(track(jobs)):
        try:
            config = loader.load_sweep_config(master, overrides) if is_sweep else copy.deepcopy(master)
        except _HYDRAS_ERRORS as error:
            if is_thorough:  # or else Hydra says so itself
                cause = f" ({first_line(error.__cause__)})" if error.__cause__ else ""
                found[Problem("", f"does not compose: {_told(error)}{cause}")].append(number)
            continue
        own = config.hydra
        for problem in dict.fromkeys(_problems_of(config, master, left_alone, is_sweep)):
            place = origins.place_of(problem.key, own, overrides) if problem.key else ""
            only_warns = problem.only_warns or (problem.depends_on_the_machine and not is_local)
            found[problem._replace(place=place, only_warns=only_warns)].append(number)
    return Outcome(jobs, dict(found), sorted(set(left_alone)))


def _told(error: Exception) -> str:
    """YAML names the file and line only further down."""
    return " ".join(str(error).split()) if isinstance(error, YAMLError) else first_line(error)


def _problems_of(
    config: DictConfig, master: DictConfig, left_alone: list[str], is_sweep: bool
) -> list[Problem]:
    hydra = config.hydra
    problems: list[Problem] = []
    preflight, datasets, versions = (
        settings_of(config, name) for name in ("preflight", "datasets", "versions")
    )
    values = None
    with reading_early(hydra, left_alone), _variables_of(hydra):
        problems += _library_problems(versions, hydra.runtime.cwd) if versions is not None else []
        keys = _readable(datasets, "sections")
        filled = _readable(preflight, "filled_in_code") or []
        filled = [str(each) for each in (filled if OmegaConf.is_list(filled) else [filled])]
        if preflight is not None:
            own = ValueCheck(filled, [], ())
            for section in ("sweep" if is_sweep else "run", "job"):
                own.check_hydras_own(hydra[section], f"hydra.{section}.")
            if is_sweep:  # Hydra builds the launcher once, before any job is composed
                own.check_hydras_own(master.hydra.launcher, "hydra.launcher.")
            problems += own.problems
        discard(config, "hydra")  # a task does not get it
        if datasets is not None or preflight is not None:
            sections = SectionCheck(config, keys, left_alone)
            problems += sections.problems
        if preflight is not None:
            values = ValueCheck(filled, left_alone, sections.expanded)
            values.walk(config)
            for key, expanded in sections.expanded.items():
                for dataset in expanded:
                    values.walk(dataset, f"{key}.")
    if values is None:
        return problems
    # Imports come last, since a module may register its resolvers.
    problems += [
        *values.problems,
        *(each for found in values.objects for each in targets.problems_of(*found)),
    ]
    is_drawn_in_code = bool(hydra.sweeper.get("custom_search_space"))
    problems = [each for each in problems if not (is_drawn_in_code and each.what.endswith("???"))]
    return [each for each in problems if not values.is_filled(each.key)]


def _readable(settings: DictConfig | None, name: str) -> Any:
    return None if settings is None else OmegaConf.select(settings, name, throw_on_resolution_failure=False)


def _library_problems(settings: DictConfig, launch_folder: str) -> Sequence[Problem]:
    try:
        libraries = check_libraries(settings, launch_folder)
    except CfgkitError as error:
        return [Problem("", str(error))]
    except OmegaConfBaseException:
        return []  # the job itself can read them
    failures = [] if libraries.only_warns else [each for each in libraries.results if each.stops]
    return [Problem(f"{KEY}.require", each.message, depends_on_the_machine=True) for each in failures]


@contextmanager
def _variables_of(hydra: DictConfig) -> Iterator[None]:
    wanted = {name: _readable(hydra.job.env_set, name) or name for name in hydra.job.env_set}
    before = {name: os.environ.get(name) for name in wanted}
    os.environ.update({name: str(value) for name, value in wanted.items()})
    try:
        yield
    finally:
        for name, value in before.items():
            os.environ.pop(name)
            os.environ.update({} if value is None else {name: value})
