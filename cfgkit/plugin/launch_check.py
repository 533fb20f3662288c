"""The one check of a launch, which the first of cfgkit's callbacks makes for all of them."""

import logging
import sys
import weakref
from functools import partial
from typing import Any

from hydra.errors import HydraException
from hydra.experimental.callback import Callback
from omegaconf import DictConfig

from cfgkit.errors import CfgkitError, printable
from cfgkit.plugin.stopping import Stop
from cfgkit.plumbing.wording import counted, listed
from cfgkit.preflight.selection import every_settings_of, settings_of

log = logging.getLogger("cfgkit")
_checked: "list[weakref.ref[DictConfig]]" = []


def check_once(config: DictConfig, *, is_sweep: bool) -> None:
    if _checked and _checked[0]() is config:
        return
    _checked[:] = [weakref.ref(config)]
    preflight, versions = settings_of(config, "preflight"), settings_of(config, "versions")
    try:
        if preflight is None:
            enforce_versions(config)
        if preflight is not None or (is_sweep and (versions is not None or settings_of(config, "datasets"))):
            _check_every_job(config, preflight, is_sweep)
    except (CfgkitError, HydraException) as error:
        raise Stop(error) from None


def enforce_versions(config: DictConfig) -> list[str]:
    """Gives what to warn of. A failure that is an error stops the app."""
    cautions = []
    for settings in every_settings_of(config, "versions"):
        from cfgkit.preflight.libraries import check_libraries
        from cfgkit.requirements.checking import summarize

        try:
            libraries = check_libraries(settings, config.hydra.runtime.cwd)
        except CfgkitError as error:
            raise Stop(error) from None
        failures = summarize(libraries.results)
        if failures and not libraries.only_warns:
            raise Stop(failures)
        cautions += [*filter(None, [failures]), *libraries.cautions]
    return cautions


def _check_every_job(config: DictConfig, preflight: DictConfig | None, is_sweep: bool) -> None:
    from cfgkit.plumbing.progress import progress
    from cfgkit.preflight.forking import in_a_copy
    from cfgkit.preflight.launch import check_launch
    from cfgkit.preflight.problems import described

    only = preflight is not None and preflight.get("only", False)
    if not isinstance(only, bool):
        raise CfgkitError(f"is {only!r}", "use true or false", key="hydra.callbacks.preflight.only")
    work = partial(check_launch, config, is_sweep=is_sweep, track=progress("Checking the jobs"))
    outcome = work() if preflight is None else in_a_copy(work)
    stopping = {problem: jobs for problem, jobs in outcome.problems.items() if not problem.only_warns}
    open_ones = {problem: jobs for problem, jobs in outcome.problems.items() if problem.only_warns}
    if open_ones:
        heading = "cfgkit: this may be different on the workers, which check it again:"
        print(*map(printable, (heading, *described(open_ones, outcome.jobs))), sep="\n", file=sys.stderr)
    jobs = counted(len(outcome.jobs), "job")
    if stopping:
        affected = len({number for numbers in stopping.values() for number in numbers})
        where = f" in {affected:,} of {jobs}, so none was" if is_sweep else ", so the job was not"
        heading = f"{counted(len(stopping), 'problem')}{where} started"
        raise Stop("\n".join([heading, *described(stopping, outcome.jobs)]))
    if preflight is not None:
        verdict = f"no {'other ' if open_ones else ''}problem in {jobs}"
        if outcome.left_alone:
            verdict += f"; values from these resolvers were not checked: {listed(outcome.left_alone, 8)}"
        if only:
            print(printable(f"cfgkit: {verdict}"))
            raise SystemExit(0)
        log.info("%s", printable(f"preflight: {verdict}"))


class ChecksTheLaunch(Callback):
    def on_run_start(self, config: DictConfig, **kwargs: Any) -> None:
        check_once(config, is_sweep=False)

    def on_multirun_start(self, config: DictConfig, **kwargs: Any) -> None:
        check_once(config, is_sweep=True)
