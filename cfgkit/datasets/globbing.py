"""The value of `${cfgkit.glob:'PATTERN'}`."""

import glob
import os

from omegaconf import DictConfig, ListConfig
from omegaconf.errors import OmegaConfBaseException, UnsupportedInterpolationType

from cfgkit.datasets.values import keys_of, literal
from cfgkit.errors import CfgkitError
from cfgkit.plumbing.launch_directory import launch_directory
from cfgkit.syntax.resolving import dotted


class _NoMatchError(CfgkitError):
    pass


def matching_files(pattern: str) -> ListConfig:
    launch = launch_directory()
    found = sorted(glob.glob(os.path.expanduser(str(pattern)), root_dir=launch, recursive=True))
    if not found:
        raise _NoMatchError(f"no file fits {pattern!r} (seen from {launch})", "correct the pattern")
    if os.path.realpath(launch) != os.getcwd():
        found = [os.path.join(launch, each) for each in found]
    return ListConfig(literal(found))


def refuse_unmatched_patterns(section: DictConfig) -> None:
    """Other values may resolve later, but this one may be the very list of datasets."""
    for key in keys_of(section):
        try:
            section[key]
        except OmegaConfBaseException as error:
            if isinstance(error, UnsupportedInterpolationType) and "cfgkit.glob" in str(error):
                problem = "uses ${cfgkit.glob:…}, which is registered only when Hydra starts"
                raise CfgkitError(
                    problem, "compose the config with Hydra", key=dotted(section, key)
                ) from None
            cause: BaseException | None = error
            while cause and not isinstance(cause, _NoMatchError):
                cause = cause.__context__
            if isinstance(cause, _NoMatchError):
                raise CfgkitError(cause.problem, cause.remedy, key=dotted(section, key)) from None
