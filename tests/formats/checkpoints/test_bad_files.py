"""Damage, limits and files that name code."""

import argparse
import io
import os
import pickle
import random
import sys
import warnings
import zipfile

import pytest
from omegaconf import DictConfig, OmegaConf

import cfgkit
from cfgkit import CfgkitError, CfgkitWarning
from cfgkit._compat.differences import register_resolver
from cfgkit.formats.checkpoints.files import TORCH_MAGIC_NUMBER
from cfgkit.formats.converting import to_yaml
from cfgkit.formats.loading import read_file
from cfgkit.plumbing import limits

CONFIG = pickle.dumps({"cfg": OmegaConf.create({"a": 1})}, 2)


def zipped(data, name="model/data.pkl", **options):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", **options) as archive:
        archive.writestr(name, data)
    return stream.getvalue()


def before_torch_1_6(data):
    return (
        b"".join(pickle.dumps(each, 2) for each in (TORCH_MAGIC_NUMBER, 1001, {}))
        + data
        + pickle.dumps([], 2)
    )


def nested(depth, wrap):
    value = 1
    for _ in range(depth):
        value = wrap(value)
    return value


def holding_itself():
    value = {}
    value["again"] = value
    return value


@pytest.mark.parametrize(
    ("content", "key", "message"),
    [
        (b"", None, "is empty"),
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n", None, "Git LFS pointer.*git lfs pull"),
        (b'\x80\0\0\0\0\0\0\0{"w":', None, "is a safetensors file.*load_file"),
        (zipped(b"N" * 10**7, compression=zipfile.ZIP_DEFLATED), None, "unpacks past the limit"),
        (b"<!DOCTYPE html>", None, "is damaged, or is no pickle or torch file"),
        (CONFIG[:-9], None, "is cut off"),
        (zipped(CONFIG)[:-30], None, "is cut off"),
        (before_torch_1_6(CONFIG)[:-3], None, "is cut off"),
        (zipped(CONFIG).replace(b"cfg", b"cfx"), None, "damaged.*CRC"),
        (zipped(CONFIG, "notes.txt"), None, "zip archive, but no torch file"),
        (b"\x80\x02]r\xff\xff\xff\x07.", None, "damaged.*object that is not there"),
        (b"\x80\x02\x82\x01.", None, "damaged.*no instruction"),
        (b"\x80\x04\x95\x01\0\0\0\0\0\0\0K\x01.", None, "damaged.*frame"),
        (b"\x80\x02})" + b"\x85" * 10**6 + b"Ns.", None, "nesting limit"),
        (b"\x80\x02})" + b"2\x86" * 60 + b"Ns.", None, "a tuple in it expands past the limit"),
        (b"\x80\x02" + b"]" * 10**4 + b"a" * (10**4 - 1) + b".", None, "nesting limit"),
        (pickle.dumps({"a": nested(99, lambda inner: [inner])}), "", "a: holds itself, or passes the nesting limit"),
        (pickle.dumps(holding_itself()), "", "again: holds itself"),
        (pickle.dumps({"a": ["x" * 2**20] * 5}), "", "size limit of 4 MiB"),
        (pickle.dumps({"epoch": 1, "hparams": {"lr": 1}}), None, "holds no DictConfig; .*--key: hparams$"),
        (pickle.dumps({"lr": 1}), None, 'holds no DictConfig; .*key=""'),
        (pickle.dumps({"a": {(1, 2): 3}}), "a", "cannot hold a key of the type tuple"),
        (pickle.dumps({"a.b": {"c": 1}}), "a.b.d", r"a\.b\.d: no such key; `a\.b` has c$"),
        (pickle.dumps({"a": 1}), "a", "a: is of the type int, not a config"),
        (pickle.dumps({"a": OmegaConf.create([1])}), "a", "a: is a list"),
        (CONFIG, "cfg.b", "no such key in the config"),
        (CONFIG, "cfg.a", "is one value"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)  # fmt: skip
def test_the_error_names_the_file_and_the_cause(tmp_path, content, key, message):
    (file := tmp_path / "a b.ckpt").write_bytes(content)
    with pytest.raises(CfgkitError, match=message) as caught:
        cfgkit.load(file, key=key)
    assert caught.value.file == str(file)


@pytest.mark.parametrize(
    ("limit", "content", "message"),
    [
        ("PICKLE_BYTES", CONFIG, "size limit"),
        ("PICKLE_BYTES", zipped(CONFIG), "size limit"),
        ("PICKLE_INSTRUCTIONS", CONFIG, "5 instructions"),
        ("PICKLE_NAMES", CONFIG, "5 classes and functions"),
        ("NODES", pickle.dumps({"cfg": {"a": nested(40, lambda inner: [inner, inner])}}), "5 nodes"),
    ],
    ids=range(5),
)
def test_limits_of_size(tmp_path, monkeypatch, limit, content, message):
    (file := tmp_path / "a.pt").write_bytes(content)
    monkeypatch.setattr(limits, limit, 5)
    with pytest.raises(CfgkitError, match=message):
        cfgkit.load(file, key="cfg")


@pytest.mark.parametrize("wrap", [bytes, zipped, before_torch_1_6])
def test_the_name_of_the_file_does_not_matter(tmp_path, wrap):
    (file := tmp_path / "model_best.pth.tar").write_bytes(wrap(CONFIG))
    assert cfgkit.load(file) == {"a": 1}


class MakesAFolder:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return os.mkdir, (str(self.path),)


def test_nothing_is_run_imported_or_resolved(tmp_path, monkeypatch):
    (tmp_path / "named_module.py").write_text("class Net: pass")
    monkeypatch.syspath_prepend(tmp_path)
    calls = []
    register_resolver("spy", lambda: calls.append(1))
    config = OmegaConf.create({"x": "${spy:}", "section": {"y": "a${x}"}})
    saved = {"hp": {"run": MakesAFolder(tmp_path / "made"), "net": argparse.Action, "s": config.section}}
    content = pickle.dumps(saved, 2).replace(b"argparse\nAction", b"named_module\nNet")
    (file := tmp_path / "a.pkl").write_bytes(content)
    with pytest.warns(CfgkitWarning) as caught:
        loaded = cfgkit.load(file, key="hp", allow_code=True)
    OmegaConf.clear_resolver("spy")
    assert OmegaConf.to_container(loaded) == {"run": "???", "net": "???", "s": {"y": "a${spy:}"}}
    assert "mkdir" in str(caught[0].message) and "named_module.Net" in str(caught[1].message)
    assert not (tmp_path / "made").exists() and "named_module" not in sys.modules and not calls


def damaged(content, chance):
    content = bytearray(content)
    for _ in range(chance.choice([1, 1, 2, 5])):
        at = chance.randrange(len(content))
        kind = chance.random()
        if kind < 0.5:
            content[at] = chance.randrange(256)
        elif kind < 0.85 and (recall := content.find(b"h", at, -1)) >= 0:
            content[recall + 1] = chance.randrange(64)  # still a pickle, with another object in this place
        else:
            content[at : at + chance.randrange(9)] = chance.randbytes(chance.randrange(9))
    return bytes(content[: chance.randrange(len(content))] if chance.random() < 0.05 else content)


def test_damaged_bytes_give_only_a_cfgkit_error(saved_by, tmp_path, rounds=300):
    samples = [
        ((saved_by(release) / name).read_bytes(), key)
        for release, name, key in [
            ("0.11.3", "whole2.pkl", None),
            ("0.11.3", "shallow.pkl", None),
            ("1.0.7", "whole4.pkl", None),
            ("1.0.7", "plain.pkl", "hyper_parameters"),
            ("1.2.0", "since22.pkl", None),
            ("1.4", "structured.pkl", None),
        ]
    ]
    samples += [(zipped(CONFIG), None), (before_torch_1_6(CONFIG), None)]
    chance, file, outcomes = random.Random(15), tmp_path / "a.ckpt", set()
    for _ in range(rounds):
        content, key = chance.choice(samples)
        file.write_bytes(damaged(content, chance))
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                loaded = read_file(file, None, key=key)
                to_yaml(loaded, file)
            outcomes.add(type(loaded.config))
        except CfgkitError as error:
            outcomes.add(error.file)
    assert outcomes == {DictConfig, str(file)}
