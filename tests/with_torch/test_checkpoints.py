"""Real torch files. The old Hydras have no torch, so their packages are put on this interpreter's path."""

import argparse
import collections
import enum
import os
import pickle
import random
import re
import warnings
import zipfile
from dataclasses import dataclass

import pytest
from omegaconf import DictConfig, OmegaConf

import cfgkit
from cfgkit import CfgkitError, CfgkitWarning
from cfgkit._compat import differences
from tests.formats.checkpoints.test_bad_files import MakesAFolder, damaged
from tests.formats.checkpoints.tools import old_python

torch = pytest.importorskip("torch")
BOTH_FORMATS = pytest.mark.parametrize("as_zip", [True, False])

OLD_PROJECT = {
    "requirements.txt": "hydra-core==0.11.3\n",
    "conf/config.yaml": """
        defaults:
          - model: mlp
        width: 6
        steps: 20
        resume: null
        out: ${env:OUT_DIR}
    """,
    "conf/model/mlp.yaml": """
        model:
          name: mlp
          class: nets.Mlp
          params:
            width: ${width}
            activation:
              class: torch.nn.LeakyReLU
              params:
                negative_slope: 0.3
    """,
    "nets.py": """
        import hydra
        import torch


        class Mlp(torch.nn.Sequential):
            def __init__(self, width, activation):
                built = hydra.utils.instantiate(activation)
                super().__init__(torch.nn.Linear(2, width), built, torch.nn.Linear(width, 1))
    """,
    "train.py": """
        import hydra
        import torch

        INPUTS = torch.linspace(-1, 1, 8).reshape(4, 2)


        def train(cfg):
            net = hydra.utils.instantiate(cfg.model)
            for _ in range(cfg.steps):
                net.zero_grad()
                (net(INPUTS) - INPUTS[:, :1] ** 2).square().mean().backward()
                for weights in net.parameters():
                    weights.data -= 0.1 * weights.grad
            checkpoint = {"config": cfg, "weights": net.state_dict()}
            torch.save(checkpoint, cfg.out + "/model.pt")
            torch.save(checkpoint, cfg.out + "/older.pth", _use_new_zipfile_serialization=False)
            return net


        @hydra.main(config_path="conf/config.yaml")
        def main(cfg):
            if cfg.resume is None:
                print(train(cfg)(INPUTS).tolist())
                return
            for name in ("model.pt", "older.pth"):
                checkpoint = torch.load(cfg.resume + "/" + name)
                net = hydra.utils.instantiate(checkpoint["config"].model)
                net.load_state_dict(checkpoint["weights"])
                print(net(INPUTS).tolist())


        main()
    """,
}


def test_a_0_11_app_is_migrated_and_predicts_the_same(project, tmp_path, monkeypatch):
    [packages] = old_python("0.11.3").parents[1].glob("lib/*/site-packages")
    (old := tmp_path / "no plugins").mkdir()
    (old / "hydra_plugins.py").write_text("__path__ = []")  # today's plugins would not load there
    monkeypatch.setenv("OUT_DIR", str(tmp_path))
    trained = (
        project.write(OLD_PROJECT)
        .python("train.py", "width=5", env={"PYTHONPATH": os.pathsep.join([str(old), str(packages)])})
        .stdout
    )
    with pytest.raises(pickle.UnpicklingError, match="Weights only load failed"):
        torch.load(tmp_path / "model.pt", weights_only=True)
    saved = (tmp_path / "model.pt").read_bytes()

    assert project.cfgkit("migrate", ".", "--write", code=None).returncode in (0, 1)
    project.write(
        {
            "train.py": "import cfgkit\n"
            + project.read("train.py").replace("torch.load(", "cfgkit.load_checkpoint(")
        }
    )
    assert project.python("train.py", f"resume='{tmp_path}'").stdout == trained * 2
    assert (tmp_path / "model.pt").read_bytes() == saved

    script = "import cfgkit, sys; c = cfgkit.load(sys.argv[1]); print(c.model.width, c.out, 'torch' in sys.modules)"
    assert project.python("-c", script, tmp_path / "older.pth").stdout == f"5 {tmp_path} False\n"


class Mode(enum.Enum):
    FAST = 1


@dataclass
class Schema:
    mode: Mode = Mode.FAST


def save(tmp_path, value, as_zip=True, **options):
    torch.save(value, tmp_path / "modèle 1.ckpt", _use_new_zipfile_serialization=as_zip, **options)
    return tmp_path / "modèle 1.ckpt"


@BOTH_FORMATS
def test_everything_else_is_what_torch_gives(tmp_path, as_zip):
    net = torch.nn.Sequential(torch.nn.Linear(2, 2), torch.nn.BatchNorm1d(2))
    shared = torch.arange(6.0)
    rest = {
        "weights": net.state_dict(),
        "optimizer": {
            "state": {0: {"step": torch.tensor(1)}},
            "param_groups": [{"params": [0], "betas": (0.9, 1)}],
        },
        "views": [shared, shared[2:], net[0].weight, shared.bfloat16(), torch.eye(2).to_sparse()],
        "others": [b"\xff", {1}, 2j, torch.float16, torch.device("cpu"), torch.Size([1]), 2**70],
    }
    config = OmegaConf.create({"n": 1, "m": {"cls": "a.B", "params": {"n": "${n}"}}})
    file = save(
        tmp_path, {**rest, "cfg": config, "again": [config], "m": config.m, "type": DictConfig}, as_zip
    )
    before = torch.serialization.get_safe_globals()
    loaded = cfgkit.load_checkpoint(file, dialect="hydra-1.0")
    assert set(torch.serialization.get_safe_globals()) == set(before)
    assert repr({key: loaded[key] for key in rest}) == repr(rest)
    assert loaded["weights"]._metadata == rest["weights"]._metadata
    assert loaded["views"][1].data_ptr() == loaded["views"][0][2:].data_ptr()
    assert loaded["cfg"] is loaded["again"][0] and loaded["type"] is DictConfig
    loaded["cfg"].n = 2
    assert loaded["m"] is loaded["cfg"].m and loaded["m"] == {"_target_": "a.B", "n": 2}
    assert "cls" in cfgkit.load_checkpoint(file, dialect="hydra-1.0", keep=["m"])["m"]
    assert cfgkit.load(file, key="cfg").m.cls == "a.B"
    file = save(tmp_path, {"cfg": config, "w": shared}, as_zip, pickle_protocol=4)
    assert cfgkit.load_checkpoint(file, "meta")["w"].is_meta


def test_a_plain_pickle(tmp_path):
    (file := tmp_path / "a.pkl").write_bytes(pickle.dumps([OmegaConf.create(["${env:HOME}"]), 1]))
    config, number = cfgkit.load_checkpoint(file)
    assert (OmegaConf.to_container(config), number) == (["${oc.env:HOME}"], 1)


@BOTH_FORMATS
def test_torch_decides_which_classes_are_built(tmp_path, as_zip):
    config = OmegaConf.create({"a": 1})
    file = save(tmp_path, {"args": argparse.Namespace(cfg=config)}, as_zip)
    with pytest.raises(CfgkitError, match=re.escape("add_safe_globals([argparse.Namespace])")):
        cfgkit.load_checkpoint(file)
    with torch.serialization.safe_globals([argparse.Namespace]):
        assert cfgkit.load_checkpoint(file)["args"].cfg == config
    call = MakesAFolder(tmp_path / "made")
    for value in (call, OmegaConf.create({"inside": call}, flags={"allow_objects": True})):
        with pytest.raises(CfgkitError, match=r"1\.ckpt: holds \w+\.mkdir"):
            cfgkit.load_checkpoint(save(tmp_path, {"a": value}, as_zip))
    assert not (tmp_path / "made").exists()


class SetOf:
    def __init__(self, items):
        self.items = items

    def __reduce__(self):
        return set, (self.items,)


def test_loading_calls_no_resolver(tmp_path):
    calls = []
    differences.register_resolver("spy", lambda: calls.append(1))
    with pytest.raises(CfgkitError, match="torch cannot load it"):
        cfgkit.load_checkpoint(save(tmp_path, SetOf(OmegaConf.create(["${spy:}"]))))
    OmegaConf.clear_resolver("spy")
    assert not calls


def test_objects_and_enums_inside_a_config(tmp_path):
    inner = argparse.Namespace(cfg=OmegaConf.create({"w": torch.ones(1)}, flags={"allow_objects": True}))
    file = save(
        tmp_path, OmegaConf.create({"weight": torch.ones(2), "inner": inner}, flags={"allow_objects": True})
    )
    with torch.serialization.safe_globals([argparse.Namespace]):
        loaded = cfgkit.load_checkpoint(file)
    assert (loaded.weight.tolist(), loaded.inner.cfg.w.tolist()) == ([1, 1], [1])
    with pytest.warns(CfgkitWarning) as caught:
        assert OmegaConf.to_container(cfgkit.load(file)) == {"weight": "???", "inner": "???"}
    assert "a tensor" in str(caught[0].message)

    file = save(tmp_path, OmegaConf.structured(Schema))
    with pytest.warns(CfgkitWarning, match="enum"):
        assert OmegaConf.merge(Schema, cfgkit.load_checkpoint(file)).mode is Mode.FAST
    with torch.serialization.safe_globals([Mode]):
        assert cfgkit.load_checkpoint(file).mode is Mode.FAST


@BOTH_FORMATS
def test_load_finds_the_config_of_a_whole_model(tmp_path, as_zip):
    import numpy

    net = torch.nn.Linear(64, 64)
    net.cfg, net.hparams = OmegaConf.create({"a": 1}), {"lr": numpy.float32(0.5), "n": numpy.int64(3)}
    file = save(tmp_path, {"model": net}, as_zip)
    assert cfgkit.load(file) == {"a": 1} and cfgkit.load(file, key="model.hparams") == {"lr": 0.5, "n": 3}
    file.write_bytes(file.read_bytes()[:-1])
    for read in (cfgkit.load, cfgkit.load_checkpoint):
        with pytest.raises(CfgkitError, match="is cut off"):
            read(file)


def test_load_reads_no_tensor(tmp_path):
    """The archive's checksum would show the damage, if the tensor were read."""
    file = save(tmp_path, {"cfg": OmegaConf.create({"a": 1}), "w": torch.full([64], 7, dtype=torch.uint8)})
    file.write_bytes(file.read_bytes().replace(b"\7" * 64, b"\0" * 64))
    with zipfile.ZipFile(file) as archive:
        assert archive.testzip().endswith("data/0")
    assert cfgkit.load(file) == {"a": 1}


def test_an_archive_without_checksums(tmp_path):
    torch.serialization.set_crc32_options(False)
    try:
        file = save(tmp_path, OmegaConf.create({"a": 1}))
    finally:
        torch.serialization.set_crc32_options(True)
    assert cfgkit.load(file) == cfgkit.load_checkpoint(file) == {"a": 1}


def test_damaged_bytes_give_only_a_cfgkit_error(tmp_path, rounds=150):
    value = {"cfg": OmegaConf.create({"a": [1]}), "w": torch.ones(2)}
    samples = [save(tmp_path, value, as_zip).read_bytes() for as_zip in (True, False)]
    chance, file, errors = random.Random(15), tmp_path / "a.pt", 0
    for _ in range(rounds):
        file.write_bytes(damaged(chance.choice(samples), chance))
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                cfgkit.load_checkpoint(file)
        except CfgkitError:
            errors += 1
    assert 0 < errors < rounds


@pytest.mark.filterwarnings("ignore:numpy.core")
@pytest.mark.parametrize("module", [b"numpy.core", b"numpy._core"])
def test_the_remedies_for_a_numpy_number_lead_to_a_load(tmp_path, module):
    numpy = pytest.importorskip("numpy")
    file = save(tmp_path, {"best": numpy.float64(0.5)}, as_zip=False)
    file.write_bytes(re.sub(rb"numpy\._?core", module, file.read_bytes()))
    allowed = []
    for _ in range(2):
        with torch.serialization.safe_globals(allowed), pytest.raises(CfgkitError) as refusal:
            cfgkit.load_checkpoint(file)
        allowed += eval(re.search(r"add_safe_globals\((.*)\) first", str(refusal.value))[1])
    with torch.serialization.safe_globals(allowed):
        assert cfgkit.load_checkpoint(file) == {"best": 0.5}


class Holder:
    class Inner:
        pass

    def __setstate__(self, state):
        vars(self).update(state, width=state["cfg"].width)


@BOTH_FORMATS
def test_a_file_that_is_trusted(tmp_path, as_zip):
    holder, history = Holder(), collections.defaultdict(list, loss=[1.0])
    holder.cfg = OmegaConf.create({"width": 8, "net": {"class": "a.B", "params": {"n": "${width}"}}})
    saved = {
        "holder": holder,
        "history": history,
        "net": torch.nn.Linear(2, 2),
        "inner": Holder.Inner,
        "rest": [{1}, b"\xff", range(2)],
    }
    torch.save(saved, file := tmp_path / "a.pt", _use_new_zipfile_serialization=as_zip, pickle_protocol=4)
    loaded = cfgkit.load_checkpoint(file, weights_only=False, dialect="hydra-0.11")
    assert (loaded["holder"].width, loaded["holder"].cfg.net) == (8, {"_target_": "a.B", "n": 8})
    assert all(loaded[key] == saved[key] for key in ("history", "inner", "rest"))
    assert loaded["history"].default_factory is list and loaded["net"].weight.equal(saved["net"].weight)
    torch.save(history, file)
    with (
        torch.serialization.safe_globals([list, collections.defaultdict]),
        pytest.raises(CfgkitError, match=r"safe loader cannot build.*weights_only=False"),
    ):
        cfgkit.load_checkpoint(file)
