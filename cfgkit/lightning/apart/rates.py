"""Only a hook's last call steps a scheduler, so the calls before it read a learning rate that is stale."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import torch


class Logged(NamedTuple):
    dataset: int
    name: str
    value: Any
    options: dict[str, Any]


def learning_rates(trainer: Any) -> list[float]:
    rates = (group.get("lr") for each in trainer.optimizers for group in each.param_groups)
    return [float(rate) if isinstance(rate, int | float | torch.Tensor) else 0 for rate in rates]


def corrected_rates(logged: list[Logged], last: int, old: list[float], new: list[float]) -> Iterator[Logged]:
    """Each entry that has an old rate, where the last call has logged the new one under the same name."""
    steps = [(before, after) for before, after in zip(old, new, strict=False) if before != after]
    final = {each.name: each.value for each in logged if each.dataset == last}
    for each in logged if steps else ():
        if each.dataset != last and each.name in final:
            value = final[each.name]
            if any(_is(each.value, before) and _is(value, after) for before, after in steps):
                yield each._replace(value=value)


def _is(value: Any, rate: float) -> bool:
    # Lightning keeps a number with this precision.
    return bool(torch.tensor(float(value), dtype=torch.float32) == rate)
