"""What makes two runs the same experiment: the same program ran the same config."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from cfgkit.runs.directory.names import digest, matches
from cfgkit.runs.secrets.keys import is_certain_key

# Environment variables that differ from one launch to the next, and say nothing about the experiment.
_OF_THE_LAUNCH = (
    *("SLURM_*", "SLURMD_*", "PBS_*", "LSB_*", "TORCHELASTIC_*", "OMPI_*", "SUBMITIT_*", "MASTER_*"),
    *("RANK", "LOCAL_RANK", "NODE_RANK", "*WORLD_SIZE", "HOSTNAME", "TMPDIR", "CUDA_VISIBLE_DEVICES"),
)
# These do: people choose a fold or a seed by them.
_ARRAY_INDEXES = ("SLURM_ARRAY_TASK_ID", "PBS_ARRAY_INDEX", "PBS_ARRAYID", "LSB_JOBINDEX")


class Identity(NamedTuple):
    program: str  # the script, by a path that stays the same when the project is moved
    task: str  # the function that Hydra calls
    config: str  # a hash of the config, without the seeds and the excluded keys
    seeds: str  # a hash of the seeds


def repository_of(folder: str) -> str | None:
    """The top folder of the git repository that holds `folder`."""
    while not os.path.exists(os.path.join(folder, ".git")):
        if folder == os.path.dirname(folder):
            return None
        folder = os.path.dirname(folder)
    return folder


def program_name(script: str, cwd: str) -> str:
    """The script's path within its git repository, or else from the directory that it was launched in."""
    return os.path.relpath(script, repository_of(os.path.dirname(script)) or cwd)


def is_seed_key(key: str) -> bool:
    return key == "seed" or key.endswith((".seed", "_seed"))


def is_unseeded(config: dict[str, Any], seed_keys: Sequence[str] = ()) -> bool:
    """Whether its seed is null, so that each run draws other numbers."""
    seeds = {key: value for key, value in leaves(config) if is_seed_key(key) or key in seed_keys}
    named = [value for key, value in seeds.items() if key.endswith(".seed")]
    main = [seeds[key] for key in (*seed_keys, "seed") if key in seeds][:1] or named
    return any(map(_is_null, main)) if main else bool(seeds) and all(map(_is_null, seeds.values()))


def _is_null(value: Any) -> bool:
    """Also as `${oc.env:SEED,null}`, which a saved config does not resolve."""
    read = re.search(r"oc\.env:\s*(\w+)\s*(?:,\s*([^{}]*))?\}", value) if isinstance(value, str) else None
    return value is None or bool(
        read and os.environ.get(read[1], read[2] or "").strip("'\" ").lower() == "null"
    )


def leaves(config: dict[Any, Any], path: str = "") -> Iterator[tuple[str, Any]]:
    """Each value under its dotted key. A list is one value."""
    for name, value in config.items():
        if isinstance(value, dict) and value:
            yield from leaves(value, f"{path}{name}.")
        else:
            yield f"{path}{name}", value


def config_key(override_key: str) -> str:
    """An override names the section `model.optim` as `model/optim` or `optim@model.optim` too."""
    return override_key.rpartition("@")[2].replace("/", ".")


def config_hashes(written: dict[Any, Any], exclude: Sequence[str], seed_keys: Sequence[str]) -> list[str]:
    """The `config` and `seeds` of an identity. `seed_keys` are seeds that their names do not give away.

    `written` is not resolved, so `name: run-${seed}` is the same for each seed.
    """
    excluded = list(map(config_key, exclude))
    seeds: dict[str, Any] = {}

    def kept(node: Any, path: str) -> Any:
        if not isinstance(node, dict | list | tuple):
            return node
        children = {}
        for name, child in node.items() if isinstance(node, dict) else enumerate(node):
            key = f"{path}{name}"
            if is_seed_key(key) or key in seed_keys:
                seeds[key] = kept(child, f"{key}.")
            elif key != "hydra" and not (excluded and matches(key, excluded)):
                children[str(name)] = kept(child, f"{key}.")
        return children if isinstance(node, dict) else list(children.values())

    return [_hash(kept(written, "")), _hash(seeds)]


def _hash(data: Any) -> str:
    text = json.dumps(data, sort_keys=True, default=str)
    values = {name: os.environ.get(name) for name in variables_read(text)}
    return digest(f"{text}{values}", 16)


def variables_read(text: str) -> list[str]:
    """The environment variables that shape an experiment, as in `lr: ${oc.env:LR}`."""
    names = re.findall(r"oc\.env:\W*(\w+)", text) if "oc.env:" in text else []
    return [
        name
        for name in sorted(set(names))
        if name in _ARRAY_INDEXES or not (matches(name, _OF_THE_LAUNCH) or is_certain_key(name))
    ]
