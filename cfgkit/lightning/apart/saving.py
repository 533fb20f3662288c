"""A checkpoint holds the monitored dataset's state. Where the others' differs, it has to hold theirs too."""

from typing import Any

import torch

from cfgkit.lightning.apart.holders import WHOLE, Cell, MetricState, equal
from cfgkit.lightning.apart.separation import Separation, Versions
from cfgkit.lightning.apart.snapshots import attributes_of, path_of
from cfgkit.lightning.hook_code import code_of

# By a cell's path, and then by the dataset's name.
States = dict[str, dict[str, Any]]


def states_to_save(module: Any, separation: Separation, checkpoint: dict[str, Any]) -> States:
    """Only for what the module itself saves, such as a buffer with the best score."""
    saving = code_of(module, "on_save_checkpoint", "get_extra_state")
    keys = checkpoint.get("state_dict", ())
    states = {}
    for cell, versions in separation.cells.items():
        path = path_of(cell)
        is_saved = saving.names(attributes_of(cell)[-1]) or any(
            f"{key}.".startswith(f"{path}.") for key in keys
        )
        if is_saved and not versions.agree(cell[0]) and _is_data(versions.contents):
            states[_name_of(cell)] = dict(versions.contents)
    return states


def restore_states(separation: Separation, states: States) -> None:
    """For each cell in which the module has got back the monitored dataset's content."""
    for holder, contents in separation.snapshot.contents.items():
        if not any(path.startswith(holder.path) for path in states):
            continue
        for key, now in contents.items():
            saved = states.get(_name_of((holder, key)), {})
            if separation.home in saved and equal(
                _stored_part(holder, now), _stored_part(holder, saved[separation.home])
            ):
                own = {
                    name: saved[name]
                    for name in separation.names
                    if name in saved and name != separation.home
                }
                versions = Versions(now, dict.fromkeys(separation.names, now) | own, set(separation.names))
                separation.cells[holder, key] = versions


def _stored_part(holder: Any, content: Any) -> Any:
    """A metric saves its numbers, and not how often it was updated."""
    if isinstance(holder, MetricState):
        return {name: content.get(name) for name in holder.target.metric_state}
    return content


def _name_of(cell: Cell) -> str:
    return path_of(cell) + "[:]" if cell[1] is WHOLE else path_of(cell)


def _is_data(value: Any) -> bool:
    """What `torch.load(weights_only=True)` accepts."""
    if type(value) is dict:
        return all(map(_is_data, [*value, *value.values()]))
    if type(value) in (list, tuple):
        return all(map(_is_data, value))
    return value is None or type(value) in (bool, int, float, str, torch.Tensor)
