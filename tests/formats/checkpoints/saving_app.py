"""An app that every Hydra release can run. It pickles its config in the ways that people do.

The JSON files have the values that this release itself reads.
"""

import argparse
import copy
import enum
import json
import pathlib
import pickle
from dataclasses import dataclass, field
from typing import Dict, List, Optional, Tuple, Union  # noqa: UP035

import hydra
import omegaconf
from omegaconf import OmegaConf

HERE = pathlib.Path(__file__).resolve().parent
OMEGACONF = tuple(int(part) for part in omegaconf.__version__.split(".")[:2])


class Color(enum.Enum):
    RED = 5


@dataclass(frozen=True)
class Inner:
    size: int = 3


@dataclass
class Schema:
    color: Color = Color.RED
    inner: Inner = Inner()
    absent: Optional[Inner] = None  # noqa: UP045
    needed: Inner = "???"
    same: Inner = "${inner}"
    sizes: List[int] = field(default_factory=lambda: [1, 2])  # noqa: UP006
    pair: Tuple[int, int] = (3, 4)  # noqa: UP006
    by_color: Dict[Color, Inner] = field(default_factory=lambda: {Color.RED: Inner(7)})  # noqa: UP006
    text: str = "4"
    number: int = "${text}"


@dataclass
class Since22:
    either: Union[int, str] = 1  # noqa: UP007
    unset: Union[int, str] = "???"  # noqa: UP007
    folder: pathlib.Path = pathlib.Path("/data/x")
    raw: bytes = b"\xff"


class Trainer:
    def __init__(self, cfg):
        self.cfg = cfg


def save(name, value, protocol=2):
    (HERE / f"{name}.pkl").write_bytes(pickle.dumps(value, protocol))


def run(cfg):
    read = {key: cfg[key] for key in ("tag", "workers", "home", "started")}
    (HERE / "read.json").write_text(json.dumps(read))
    OmegaConf.set_struct(cfg, True)
    OmegaConf.set_readonly(cfg.data, True)
    for protocol in range(pickle.HIGHEST_PROTOCOL + 1):
        save(f"whole{protocol}", {"epoch": 3, "trainer": Trainer(cfg)}, protocol)
    changed = copy.deepcopy(cfg.data)
    OmegaConf.set_readonly(changed, False)
    changed.batch = 64
    if OMEGACONF >= (2, 0):  # before, a deep copy lost its root
        back = pickle.loads(pickle.dumps(changed))
        (HERE / "changed.json").write_text(json.dumps([back.batch, back.same, back.wide]))
    save("shallow", copy.copy(cfg.model))
    arguments = cfg.model.params if OMEGACONF < (2, 1) else cfg.model
    save("sections", {"model": cfg.model, "arguments": arguments, "changed": changed, "all": [cfg]})
    hyper_parameters = {"lr": 0.5, "width": -1, "cfg": cfg, "model": cfg.model, "act": Trainer}
    save("plain", {"hyper_parameters": hyper_parameters, "args": argparse.Namespace(lr=0.5, layers=[1])})
    if OMEGACONF >= (2, 0):
        structured = OmegaConf.structured(Schema)
        save("structured", structured)
        (HERE / "number.json").write_text(json.dumps(structured.number))
    if OMEGACONF >= (2, 2):
        save("since22", OmegaConf.structured(Since22))
    if OMEGACONF >= (2, 4):
        save("since24", OmegaConf.create({"text": r"\???"}))


if __name__ == "__main__":
    if OMEGACONF < (2, 0):
        options = {"config_path": "config.yaml"}
    else:
        options = {"config_path": ".", "config_name": "config"}
    hydra.main(**options)(run)()
