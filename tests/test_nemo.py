"""Among these are the original's faults, each as a test."""

import dataclasses
import operator

import pytest
from omegaconf import OmegaConf

from cfgkit import CfgkitError, nemo


def updated(data):
    return OmegaConf.to_container(nemo.maybe_update_config_version(OmegaConf.create(data)))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (
            {"cls": "a.B", "name": "n", "params": {"x": {"cls": "a.C"}}},
            {"_target_": "a.B", "name": "n", "x": {"_target_": "a.C"}},
        ),
        ({"params": {"x": 1}}, {"x": 1}),
        ({"_target_": "a.B", "params": {"x": 1}}, {"_target_": "a.B", "x": 1}),
        ({"target": "a.B"}, {"target": "a.B"}),
        ({"cls": "a.B", "params": None}, {"_target_": "a.B"}),
        ({"cls": "a.B", "params": {"x": "???", "y": [1]}}, {"_target_": "a.B", "x": "???", "y": [1]}),
        ({"params": {"x": 1, "y": "${m.params.x}"}}, {"x": 1, "y": "${m.x}"}),
        ([{"cls": "a.B", "params": {"x": 1}}], [{"_target_": "a.B", "x": 1}]),
    ],
)
def test_conversion(old, new):
    assert updated({"m": old}) == {"m": new}


def test_what_goes_in_and_comes_out():
    old = OmegaConf.create({"cls": "a.B"})
    assert OmegaConf.is_struct(nemo.maybe_update_config_version(old)) and "cls" in old
    assert [nemo.maybe_update_config_version(each) for each in (None, 3, "x")] == [None, 3, "x"]
    with pytest.raises(CfgkitError, match=r"m\.x: stands both"):
        updated({"m": {"x": 1, "params": {"x": 2}}})


def test_a_dataclass_becomes_an_untyped_config():
    @dataclasses.dataclass
    class Settings:
        a: int = 1
        b: int = "${a}"
        text: str = r"\${a}"

    config = nemo.convert_model_config_to_dict_config(Settings())
    config.a = "no longer an int"
    assert (config.b, config.text, OmegaConf.get_type(config)) == (1, "${a}", dict)
    with pytest.raises(ValueError, match="no model config"):
        nemo.convert_model_config_to_dict_config(3)


class Model:
    def __init__(self, **sections):
        self._cfg = OmegaConf.create(sections)
        self._validation_names = None

    def setup_validation_data(self, config):
        self._validation_dl = config

    def setup_test_data(self, config):
        self._test_dl = config


@pytest.fixture
def manifests(project, monkeypatch):
    monkeypatch.chdir(project.write(dict.fromkeys(["en/dev.json", "de/dev.json", "manifest.json"], "")).root)


def test_ds_item_and_a_config_for_each_loader():
    model = Model(validation_ds={"ds_item": "splits", "splits": ["a", "b"], "val_dl_idx": 1})
    nemo.resolve_validation_dataloaders(model)
    assert nemo.resolve_dataset_name_from_cfg(model._cfg.validation_ds) == "splits"
    assert ([each.splits for each in model._validation_dl], model._validation_names, model._val_dl_idx) == (
        ["a", "b"],
        ["a_", "b_"],
        1,
    )


@pytest.mark.parametrize(
    ("paths", "names"),
    [
        (["en/dev.json", "de/dev.json"], ["en_dev_", "de_dev_"]),
        (["manifest.json"], ["manifest_"]),
        ("manifest.json", ["manifest_"]),
    ],
)
def test_paths(manifests, paths, names):
    model = Model(test_ds={"size": 1, "manifest_filepath": paths})
    nemo.resolve_test_dataloaders(model)
    assert nemo.resolve_dataset_name_from_cfg(model._cfg.test_ds) == "manifest_filepath"
    assert (model._test_names, model._test_dl_idx, isinstance(model._test_dl, list)) == (
        names,
        0,
        isinstance(paths, list),
    )


@pytest.mark.parametrize(
    ("section", "index"),
    [({"size": 1}, 0), ({"paths": ["en/dev.json", "de/dev.json"], "val_dl_idx": -1}, -1)],
)
def test_nothing_to_loop_over(manifests, section, index):
    model = Model(validation_ds=section)
    nemo.resolve_validation_dataloaders(model)
    assert (len(model._validation_dl), model._validation_names, model._val_dl_idx) == (1, None, index)


@pytest.mark.parametrize(
    ("section", "names"),
    [
        (
            {"f": ["manifest_dev.json", "valmanifest.json", "a.b-c.jsonl.gz"]},
            ["_dev_", "val_", "a.b_c.jsonl_"],
        ),
        ({"f": ["valmanifest.json"], "name": ["a-b"]}, ["a_b_"]),
        ({"f": "valmanifest.json", "name": "my-dataset"}, ["my_"]),
        ({"ds_item": ["wmt.en", -5, 5]}, ["wmt.en_", "_5_", "5_"]),
        ({"ds_item": [{"name": "a-b"}, {"name": "c_"}]}, ["a-b", "c_"]),
        ({"f": ["en/dev.json", "de/dev.json", "manifest_dev.json"]}, ["en_dev_", "de_dev_", "_dev_"]),
    ],
)
def test_prefixes_are_nemos(manifests, project, section, names):
    project.write(dict.fromkeys(["manifest_dev.json", "valmanifest.json", "a.b-c.jsonl.gz"], ""))
    nemo.resolve_validation_dataloaders(model := Model(validation_ds=section))
    assert model._validation_names == names


def test_names(caplog):
    assert nemo.parse_dataset_as_name("x/dev-clean_manifest.json") == "dev_clean_"
    for names in (None, ["a", "b"], ["a", "b", "a"]):
        nemo.unique_names_check(names)
    assert caplog.messages == ["2 datasets are named 'a', so their metrics will mix"]


def test_check_lib_version(project, monkeypatch):
    monkeypatch.syspath_prepend(
        project.write(
            {
                "scikit_learn-1.10.dist-info/METADATA": "Name: scikit-learn\nVersion: 1.10+cpu",
                "early-2.0rc1.dist-info/METADATA": "Name: early\nVersion: 2.0rc1",
            }
        ).root
    )
    cases = [
        ("scikit-learn", "1.9", operator.gt),
        ("scikit-learn", "1.10", operator.eq),
        ("scikit-learn", "2", lambda a, b: a >= b),
        ("absent-package", "1", operator.ge),
        ("early", "2.0", operator.lt),
    ]
    assert [nemo.check_lib_version(*case)[0] for case in cases] == [True, True, False, None, True]


def test_import_class_by_path():
    assert (
        nemo.import_class_by_path("cfgkit.nemo.ArtifactItem")().path_type is nemo.ArtifactPathType.LOCAL_PATH
    )
    with pytest.raises(ImportError, match=r"cannot import 'cfgkit\.Gone'"):
        nemo.import_class_by_path("cfgkit.Gone")


def test_pretrained_models():
    @dataclasses.dataclass(order=True)
    class Info:
        name: str
        class_: type = None

    base = type("Base", (), {})
    parent = type(
        "Parent", (base,), {"list_available_models": staticmethod(lambda: [Info("b"), Info("c", int)])}
    )
    heir = type("Heir", (parent,), {})
    leaf = type("Leaf", (heir,), {"list_available_models": staticmethod(lambda: [Info("a")])})
    empty = type("Empty", (base,), {"list_available_models": staticmethod(lambda: None)})
    assert nemo.resolve_subclass_pretrained_model_info(base) == [
        Info("a", leaf),
        Info("b", parent),
        Info("c", int),
    ]
    assert nemo.resolve_subclass_pretrained_model_info(empty) == []


def test_it_needs_no_torch(project):
    program = """
import sys
from cfgkit import nemo
class Model:
    log_dict = staticmethod(lambda values, on_step: print(values, on_step))
    step = nemo.wrap_training_step(lambda self: {"loss": 1, "log": {"a": 2}})
print(Model().step(), "torch" in sys.modules)
"""
    assert project.python("-c", program).stdout == "{'a': 2} True\n{'loss': 1} False\n"


def test_mistakes():
    for call in (
        lambda: nemo.maybe_update_config_version({"a": "${"}),
        lambda: nemo.resolve_validation_dataloaders(Model(validation_ds="${gone}")),
        lambda: nemo.resolve_test_dataloaders(object()),
        lambda: nemo.check_lib_version("pytest", "1", ">="),
    ):
        with pytest.raises(CfgkitError):
            call()
