"""Reading the config of a 2 GB checkpoint, against `torch.load`: `python -m benchmarks.checkpoint`."""

import subprocess
import sys
import tempfile
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from omegaconf import OmegaConf

import cfgkit
from benchmarks import inputs
from benchmarks.timing import ratio

_TENSORS, _NUMBERS = 1_000, 500_000  # of 4 bytes each
_CONFIG_NODES = 300
# VmHWM, since on Linux `ru_maxrss` starts at the size of the parent process.
_PEAK = """
import re, sys, cfgkit
cfgkit.load(sys.argv[1])
print(re.search(r"VmHWM:\\s*(\\d+) kB", open("/proc/self/status").read())[1])
"""


class Figures(NamedTuple):
    time_ratio: float  # cfgkit.load over torch.load, with the file in the page cache
    peak_megabytes: float  # of a whole process that imports cfgkit and reads the config


@cache
def measure() -> Figures | None:
    """The worse figure of torch's two formats. None without torch."""
    if not find_spec("torch"):
        return None
    return Figures(*map(max, zip(measure_format(as_zip=True), measure_format(as_zip=False), strict=True)))


def measure_format(*, as_zip: bool) -> Figures:
    import torch

    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "model.ckpt")
        weights = {f"layers.{index}.weight": torch.ones(_NUMBERS) for index in range(_TENSORS)}
        config = OmegaConf.create(inputs.old_config(_CONFIG_NODES))
        torch.save({"state_dict": weights, "cfg": config}, file, _use_new_zipfile_serialization=as_zip)
        del weights
        # `weights_only=False` is the only way in which torch opens this file, and its faster one.
        time_ratio = ratio(
            lambda: cfgkit.load(file, "hydra-0.11"), lambda: torch.load(file, weights_only=False), 5
        )
        done = subprocess.run([sys.executable, "-c", _PEAK, file], check=True, capture_output=True)
    return Figures(time_ratio, int(done.stdout) * 1024 / 1e6)


if __name__ == "__main__":
    for name, as_zip in (("zip format", True), ("older format", False)):
        figures = measure_format(as_zip=as_zip)
        print(f"{name}: {figures.time_ratio:.3f} of torch.load's time, {figures.peak_megabytes:.0f} MB")
