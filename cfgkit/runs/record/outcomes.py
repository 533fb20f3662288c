"""How a job ended, as the fields of its record."""

import json
import math
import traceback
from typing import Any

from omegaconf import OmegaConf

from cfgkit.errors import CfgkitError
from cfgkit.runs.record.records import Record

_RESULT_BYTES = 64 * 1024


def returned(value: Any) -> Record:
    return {"status": "completed", "result": _result(value)}


def unless_cut_short(outcome: Record, *, was_stopped: bool) -> Record:
    """A job that is asked to stop, or is out of time, saves and returns as one that is done does."""
    is_short = outcome["status"] == "completed" and was_stopped
    return {**outcome, "status": "interrupted"} if is_short else outcome


def raised(error: BaseException, signal: str | None) -> Record:
    """`signal` came while the job ran."""
    exits = isinstance(error, SystemExit)
    # Lightning answers Ctrl-C with `exit(1)`.
    by_key = isinstance(error, KeyboardInterrupt) or isinstance(error.__context__, KeyboardInterrupt)
    status = "interrupted" if by_key or signal == "SIGTERM" or (signal and exits) else "failed"
    fields: Record = {"status": status}
    if isinstance(error, SystemExit):
        fields["exit_code"] = int(error.code or 0) if isinstance(error.code, int | None) else 1
        if status == "failed" and fields["exit_code"] == 0:
            return {**fields, "status": "completed"}
    lines = traceback.format_exception(error)
    message = "".join(traceback.format_exception_only(error)).partition(": ")[2].strip()
    return {
        **fields,
        "error": {"type": type(error).__name__, "message": message, "traceback": "".join(lines)},
    }


def reported_number(key: str, value: Any) -> float | None:
    """NaN and infinity give None, as JSON has neither."""
    number = value
    if hasattr(value, "item") and math.prod(getattr(value, "shape", ())) == 1:  # from NumPy or torch
        number = value.item()
    if not isinstance(number, int | float):
        problem = f"report() takes numbers, and got a {type(value).__name__}"
        raise CfgkitError(problem, "pass one number, and save anything else as a file", key=key)
    if isinstance(number, int):
        return int(number)
    return number if math.isfinite(number) else None


def _result(value: Any) -> Any:
    try:
        text = json.dumps(value, default=_plain)
    except Exception:  # whatever the job's object does, it is only the result that is left out
        return None
    return json.loads(text, parse_constant=lambda _: None) if len(text) <= _RESULT_BYTES else None


def _plain(value: Any) -> Any:
    if OmegaConf.is_config(value):
        return OmegaConf.to_container(value)
    if getattr(value, "ndim", None) == 0:  # one number, from NumPy or torch
        return value.item()
    raise TypeError
