import copy
from dataclasses import dataclass, field

import pytest
from omegaconf import OmegaConf

from cfgkit import CfgkitError, CfgkitWarning, upgrade

OLD = {
    "m": {"name": "n", "cls": "a.B", "params": {"x": "???", "y": "${gone}", "z": 1}},
    "r": "${m.params.z}/${m.name}",
}
NEW = {
    "m": {"_target_": "a.B", "x": "???", "y": "${gone}", "z": 1},
    "m_meta": {"name": "n"},
    "r": "${m.z}/${m_meta.name}",
}


@pytest.mark.parametrize("make", [copy.deepcopy, OmegaConf.create])
def test_a_new_config_with_nothing_resolved(make):
    old = make(OLD)
    new = upgrade(old)
    assert OmegaConf.to_container(new) == NEW
    assert OmegaConf.to_container(OmegaConf.create(old)) == OLD
    assert OmegaConf.to_container(upgrade(new)) == NEW


def test_dataclass():
    @dataclass
    class Old:
        cls: str = "a.B"
        params: dict = field(default_factory=lambda: {"x": 1})

    assert upgrade(Old) == upgrade(Old()) == {"_target_": "a.B", "x": 1}


def test_flags_are_kept():
    old = OmegaConf.create({"m": {"cls": "a.B", "params": {"open": {"x": 1}}}})
    OmegaConf.set_struct(old, True)
    OmegaConf.set_readonly(old, True)
    OmegaConf.set_struct(old.m.params.open, False)
    new = upgrade(old)
    assert OmegaConf.is_struct(new.m) and OmegaConf.is_readonly(new.m)
    assert OmegaConf.is_struct(new.m.open) is False
    assert not OmegaConf.is_struct(upgrade(OLD))


def test_target_is_modern_unless_a_dialect_says_otherwise():
    old = {"_target_": "a.B", "params": {"inner": {"cls": "c.D"}}}
    assert upgrade(old) == {"_target_": "a.B", "params": {"inner": {"_target_": "c.D"}}}
    assert upgrade(old, "hydra-1.0") == {
        "_target_": "a.B",
        "_recursive_": False,
        "inner": {"_target_": "c.D"},
    }
    assert upgrade(old, "hydra-1.1") == old


def test_relative_references():
    new = upgrade(
        {"k": 1, "m": {"cls": "a.B", "tag": "t", "params": {"x": "${...k}", "y": "${.x}", "z": "${..tag}"}}}
    )
    assert new.m == {"_target_": "a.B", "x": 1, "y": 1, "z": "t"}


def test_a_part_of_a_config_still_reaches_its_root():
    root = OmegaConf.create({"k": 1, "m": {"cls": "a.B", "params": {"x": "${k}", "y": "${m.params.x}"}}})
    assert OmegaConf.to_container(upgrade(root.m), resolve=True) == {"_target_": "a.B", "x": 1, "y": 1}


def test_what_is_left_warns():
    old = {"name": "n", "cls": "a.B", "params": {"x": 1}}
    with pytest.warns(CfgkitWarning, match="no room"):
        assert upgrade(old) == old


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(([1],), "a list is no config"), (({}, "hydra-2"), "unknown dialect"), (({"a": object()},), "a: ")],
)
def test_errors(arguments, message):
    with pytest.raises(CfgkitError, match=message):
        upgrade(*arguments)


@pytest.mark.parametrize("value", ["${oc.select:m.params.z,3}", "${m.params.${key}}"])
def test_a_moved_key_that_is_no_plain_reference_is_reported(value):
    with pytest.warns(CfgkitWarning, match="has moved"):
        assert OmegaConf.to_container(upgrade({**OLD, "r": value}))["r"] == value


@pytest.mark.parametrize("dialect", [None, "hydra-0.11", "hydra-1.0", "hydra-1.1"])
def test_environment_variables(dialect, monkeypatch):
    monkeypatch.setenv("DATA_DIR", "/é")
    monkeypatch.delenv("N_JOBS", raising=False)
    old = {"m": {"cls": "a.B", "params": {"n": "${env:N_JOBS,4}"}}, 1: ['"${env:DATA_DIR}"\n${m.params.n}']}
    new = upgrade(old, dialect)
    assert OmegaConf.to_container(new, resolve=True)[1] == ['"/é"\n4']
    assert (new.m.params if dialect == "hydra-1.1" else new.m).n == 4
    assert OmegaConf.to_container(upgrade(new, dialect)) == OmegaConf.to_container(new)


def test_a_variable_that_may_be_a_number_is_reported_by_its_key():
    with pytest.warns(CfgkitWarning, match=r"a\.0\.b: .*SEED"):
        upgrade({"a": [{"b": "${env:SEED}"}]})


@pytest.mark.parametrize("dialect", ["hydra-1.2", "hydra-1.3", "hydra-1.4"])
def test_later_releases_had_neither_old_objects_nor_env(dialect):
    old = {**OLD, "own": "${env:X}"}
    assert OmegaConf.to_container(upgrade(old, dialect)) == old


def test_objects_in_a_tuple():
    new = upgrade({"t": ({"cls": "a.B", "params": {"x": (1,)}},)})
    expected = OmegaConf.create({"t": ({"_target_": "a.B", "x": (1,)},)})
    assert OmegaConf.to_container(new) == OmegaConf.to_container(expected)
