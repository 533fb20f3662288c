"""Answer the requests on standard input."""

from __future__ import annotations

import gc
import json
import os
import sys
import warnings
from typing import Any

from . import memory, settings, sweeps, values
from .composing import Composer


def observe(composer: Composer, request: dict[str, Any]) -> dict[str, Any]:
    overrides = list(request["overrides"])
    seen: dict[str, Any] = {}
    if request["is_lenient"] and values.RELEASE >= (1, 0):
        config, is_sweep, seen = composer.make_do(overrides)
    else:
        config, is_sweep = composer.compose_as_typed(overrides)
    if not request["values"]:
        return seen
    reader = values.ValueReader(with_calls=request["calls"])
    seen["is_sweep"] = is_sweep
    if is_sweep or sweeps.has_params(config):
        try:
            seen.update(sweeps.observe(composer, overrides, reader))
        except Exception as error:
            if is_sweep:
                raise
            seen["sweep_error"] = described(error)["error"]
    if not is_sweep:
        seen["values"] = settings.job_values(config, reader)
    seen["settings"] = settings.other_settings(composer, config, reader, is_sweep)
    return seen


def described(error: Exception) -> dict[str, Any]:
    message = (str(error) or repr(error.__cause__)).split("Config search path")[0]
    missing, key = getattr(error, "missing_cfg_file", None), getattr(error.__cause__, "full_key", None)
    return {"error": " ".join(message.split()), "missing": missing, "key": str(key)}


def main() -> None:
    warnings.simplefilter("ignore")
    results, sys.stdout = sys.stdout, sys.stderr  # Hydra's logging must not mix with the results
    task = json.loads(sys.stdin.readline())
    for name in task["environment"]:
        os.environ.setdefault(name, values.FROM_ENVIRONMENT + name)
    composer = Composer(task["resolvers"])
    memory.remember_parses()
    gc.freeze()
    gc.set_threshold(200_000)  # Hydra makes very many small objects
    for line in sys.stdin:
        request = json.loads(line)
        try:
            composer.prepare(request)
            seen = observe(composer, request)
        except Exception as error:
            seen = described(error)
        text = json.dumps(seen, default=repr).replace(json.dumps(task["root"])[1:-1], ".")
        print(text, file=results, flush=True)


main()
