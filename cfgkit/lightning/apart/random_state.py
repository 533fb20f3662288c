"""The global random generators, so that each dataset draws the numbers that it would draw alone."""

import random
import sys
from collections.abc import Callable
from functools import partial

import torch


def way_back_to_now() -> Callable[[], None]:
    """Calling the result puts every generator back."""
    setters = [
        partial(random.setstate, random.getstate()),
        partial(torch.set_rng_state, torch.get_rng_state()),
    ]
    if numpy := sys.modules.get("numpy"):
        setters.append(partial(numpy.random.set_state, numpy.random.get_state()))
    if torch.cuda.is_initialized():  # type: ignore[no-untyped-call]
        setters.append(partial(torch.cuda.set_rng_state, torch.cuda.get_rng_state()))

    def go_back() -> None:
        for setter in setters:
            setter()

    return go_back
