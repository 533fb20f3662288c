"""Steps that return what they want logged. It needs no torch, so NeMo's names can share it."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import wrapt

Step = TypeVar("Step", bound=Callable[..., Any])


def wrap_training_step(step: Step) -> Step:
    """Take `log` out of the dict that a step returns, and pass it to `log_dict` with `on_step=True`."""
    return cast(Step, wrapt.FunctionWrapper(step, _log_output))


def _log_output(step: Any, module: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    output = step(*args, **kwargs)
    if not isinstance(output, dict) or "log" not in output:
        return output
    if (values := output.pop("log")) is not None:
        # Under another decorator, the step is called as a plain function.
        (args[0] if module is None else module).log_dict(values, on_step=True)
    return output
