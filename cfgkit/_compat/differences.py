"""What differs between Hydra 1.3 and 1.4, and between OmegaConf 2.3 and 2.4."""

import re
from collections.abc import Callable
from typing import Any

import hydra
import omegaconf
from omegaconf import OmegaConf


def _release(version: str) -> tuple[int, ...]:
    # Not `packaging`: this runs at the start of every Hydra app.
    return tuple(map(int, re.findall(r"\d+", version)[:2]))


HYDRA_1_4 = _release(hydra.__version__) >= (1, 4)
OMEGACONF_2_4 = _release(omegaconf.__version__) >= (2, 4)


def hydra_options(*targets: str) -> dict[str, Any]:
    """Keywords for `@hydra.main` with which an app starts without a warning on Hydra 1.3 and 1.4.

    `targets` are the patterns, such as `"myapp.*"`, that Hydra 1.4 may instantiate.
    """
    if HYDRA_1_4:
        return {"execution_whitelist": ["cfgkit.*", *targets]}
    return {"version_base": "1.3"}


def register_resolver(name: str, resolver: Callable[..., Any]) -> None:
    register: Any = OmegaConf.register_resolver if OMEGACONF_2_4 else OmegaConf.register_new_resolver
    register(name, resolver, replace=True)


def instantiate(config: Any, trusted: list[str], /, *args: Any, **kwargs: Any) -> Any:
    """Hydra's `instantiate`, with `trusted` added to the whitelist where Hydra has one."""
    if HYDRA_1_4:
        kwargs["_execution_whitelist_"] = trusted
    return hydra.utils.instantiate(config, *args, **kwargs)


def literal_missing(text: str) -> str | None:
    """How to write `???`, with any backslashes before it, as text. None where OmegaConf has no way."""
    return f"\\{text}" if OMEGACONF_2_4 else None if text == "???" else text


def dotted_key(key: str) -> str | None:
    """How an override names a key that holds a dot. None where Hydra has no way."""
    return key.replace(".", "\\.") if HYDRA_1_4 else None
