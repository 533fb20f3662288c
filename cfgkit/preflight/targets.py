"""Whether Hydra will find and allow a `_target_`, and whether that takes the configured arguments."""

import inspect
import sys
import warnings
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from functools import cache
from typing import Any, NamedTuple

import hydra.utils

from cfgkit.plumbing.wording import first_line, listed
from cfgkit.preflight.problems import Problem
from cfgkit.preflight.values import FILLED, TARGET

_HYDRAS_OWN = (TARGET, "_args_", "_partial_", "_recursive_", "_convert_", "_execution_whitelist_")


class _Found(NamedTuple):
    keywords: Sequence[str] | None = None  # None if it takes any, or does not tell
    problem: str = ""
    remedy: str = ""


def problems_of(start: str, target: Any, names: Sequence[str]) -> Iterator[Problem]:
    """`start` is the object's key, with a final dot."""
    if not isinstance(target, str) or ("." not in target and "cfgkit.objects.registry" in sys.modules):
        return  # a Registry knows short names
    found = _look_up(target)
    if found.problem:
        yield Problem(start + TARGET, found.problem, found.remedy)
    for name in names if found.keywords is not None else ():
        if name not in (*_HYDRAS_OWN, *(found.keywords or ())):
            near = get_close_matches(name, [each for each in found.keywords or () if each not in names], 1)
            takes = f"it takes {listed(found.keywords or ['nothing'], 8)}"
            takes += f"; if your code removes this key, list it under {FILLED}"
            yield Problem(
                start + name,
                f"`{target}` takes no such argument",
                f"did you mean `{near[0]}`?" if near else takes,
            )


@cache
def _look_up(target: str) -> _Found:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            # For a partial, Hydra imports the target and applies its whitelist, and builds nothing.
            function = hydra.utils.instantiate({TARGET: target, "_partial_": True}).func
    except (Exception, SystemExit) as error:
        return _failure(target, error)
    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return _Found()
    if any(each.kind is each.VAR_KEYWORD for each in parameters):
        return _Found()
    return _Found(
        [each.name for each in parameters if each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY)]
    )


def _failure(target: str, error: BaseException) -> _Found:
    if "." not in target:
        return _Found(problem=f"`{target}` is no import path", remedy="write its module in front")
    if "whitelist" in str(error) or "blacklist" in str(error) or "blocklist" in str(error):
        is_listable = "not in the" in str(error) or "not whitelisted" in str(error)
        remedy = (
            f'add "{target.partition(".")[0]}.*" to the app\'s whitelist'
            if is_listable
            else "call it from your code"
        )
        return _Found(problem=f"Hydra will refuse to run `{target}`", remedy=remedy)
    while error.__cause__:
        error = error.__cause__
    parts = target.split(".")
    size = max((size for size in range(1, len(parts)) if ".".join(parts[:size]) in sys.modules), default=0)
    names = dir(sys.modules[".".join(parts[:size])]) if size else []
    near = [] if parts[size] in names else get_close_matches(parts[size], names, 1, 0.75)
    remedy = f"did you mean `{'.'.join([*parts[:size], near[0], *parts[size + 1 :]])}`?" if near else ""
    return _Found(
        problem=f"`{target}` cannot be imported ({type(error).__name__}: {first_line(error)})", remedy=remedy
    )
