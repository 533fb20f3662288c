"""Files that the real releases write."""

import copy
import json
import pickle
from pathlib import Path

import pytest
from hydra.core.utils import setup_globals
from omegaconf import DictConfig, OmegaConf

import cfgkit
from cfgkit import CfgkitError, CfgkitWarning
from cfgkit._compat.differences import OMEGACONF_2_4
from cfgkit.cli import main
from tests.formats.checkpoints.tools import RELEASES

pytestmark = pytest.mark.filterwarnings(
    "error::cfgkit.CfgkitWarning", "ignore:(?s).*CKPT_WORKERS:cfgkit.CfgkitWarning"
)
ARGUMENTS = {"width": 8, "twice": 8, "head": {"_target_": "nets.Head", "p": 0.5}}
MODEL = {"_target_": "nets.Net", "_recursive_": False, **ARGUMENTS}


@pytest.fixture(autouse=True)
def as_in_the_run(monkeypatch):
    setup_globals()  # registers ${now:…}
    monkeypatch.setenv("CKPT_HOME", "/h")
    monkeypatch.setenv("CKPT_WORKERS", "2")


def values(config):
    return OmegaConf.to_container(config, resolve=True)


@pytest.mark.parametrize("release", RELEASES)
def test_a_whole_config_means_what_it_did(saved_by, release):
    folder = saved_by(release)
    read = json.loads((folder / "read.json").read_text())
    if release == "0.11.3":
        with pytest.warns(CfgkitWarning, match=r"whole2\.pkl: env-resolver: workers: "):
            cfgkit.load(folder / "whole2.pkl")
        read["workers"] = "2"
    for file in folder.glob("whole*.pkl"):
        config = cfgkit.load(file)
        assert {key: config[key] for key in read} == read, file.name
        assert type(config) is DictConfig and values(config.model) == MODEL
        written = OmegaConf.to_container(config)
        assert (written["seed"], written["model"]["twice"]) == ("???", "${model.width}")
        assert OmegaConf.is_struct(config) and OmegaConf.is_readonly(config.data)
        assert not OmegaConf.is_readonly(config)
    assert b"cfgkit" not in pickle.dumps(config)
    for path in ("run", "run/.hydra", "run/.hydra/config.yaml"):
        assert OmegaConf.to_container(cfgkit.load(folder / path)) == written


@pytest.mark.parametrize("release", RELEASES)
def test_a_section_still_reaches_its_root(saved_by, release):
    file = saved_by(release) / "sections.pkl"
    with pytest.raises(
        CfgkitError, match=r"sections\.pkl: holds \d configs: model, .*changed, all\.0; .*key="
    ):
        cfgkit.load(file)
    for key in ("model", "all.0.model"):
        model = cfgkit.load(file, key=key)
        assert values(model) == MODEL and OmegaConf.to_container(model)["width"] == "${width}"
        assert OmegaConf.is_struct(model)
    assert values(cfgkit.load(file, key="arguments")) == (ARGUMENTS if release < "1.1" else MODEL)
    # A copy knows its parent, though the parent holds the original.
    assert values(cfgkit.load(file.with_name("shallow.pkl"))) == MODEL
    if release != "0.11.3":
        changed = cfgkit.load(file, key="changed")
        assert [changed.batch, changed.same, changed.wide] == json.loads(
            file.with_name("changed.json").read_text()
        )


@pytest.mark.parametrize("release", RELEASES)
def test_a_plain_dict_or_namespace(saved_by, release):
    file = saved_by(release) / "plain.pkl"
    assert cfgkit.load(file, key="args") == {"lr": 0.5, "layers": [1]}
    with pytest.warns(CfgkitWarning, match=r"act: is now \?\?\?.*__main__\.Trainer"):
        loaded = cfgkit.load(file, key="hyper_parameters")
    assert loaded.cfg.started == json.loads(file.with_name("read.json").read_text())["started"]
    for config in (loaded, copy.deepcopy(loaded)):  # ${width} must not find the -1 beside `cfg`
        assert values(config.cfg.model) == values(config.model) == MODEL
        assert OmegaConf.is_missing(config, "act") and OmegaConf.is_readonly(config.cfg.data)


@pytest.mark.parametrize("release", RELEASES[1:])
def test_a_structured_config(saved_by, release):
    folder = saved_by(release)
    with pytest.warns(CfgkitWarning, match=r"color: members of the enum __main__\.Color"):
        config = cfgkit.load(folder / "structured.pkl")
    assert OmegaConf.to_container(config) == {
        "color": "RED",
        "inner": {"size": 3},
        "absent": None,
        "needed": "???",
        "same": "${inner}",
        "sizes": [1, 2],
        "pair": (3, 4) if OMEGACONF_2_4 and release == "1.4" else [3, 4],
        "by_color": {"RED": {"size": 7}},
        "text": "4",
        "number": "${text}",
    }
    assert config.number == json.loads((folder / "number.json").read_text())  # "4" in 2.0, and later 4
    assert OmegaConf.is_readonly(config.inner)
    if release >= "1.2":
        expected = {"either": 1, "unset": "???", "folder": Path("/data/x"), "raw": b"\xff"}
        assert OmegaConf.to_container(cfgkit.load(folder / "since22.pkl")) == expected


def test_the_text_of_three_question_marks(saved_by):
    file = saved_by("1.4") / "since24.pkl"
    if OMEGACONF_2_4:
        assert cfgkit.load(file).text == "???"
    else:
        with pytest.warns(CfgkitWarning, match=r"text: is now \?\?\?"):
            cfgkit.load(file)


@pytest.mark.parametrize("name", ["whole2.pkl", "run"])
def test_dialect_keep_and_key(saved_by, name):
    path = saved_by("1.0.7") / name
    for options in ({"keep": ["mod*"]}, {"keep": "model"}, {"dialect": "hydra-1.1"}):
        config = cfgkit.load(path, **options)
        assert (config.model["class"], config.tag, config.workers) == ("nets.Net", "small-8", 2)
    assert cfgkit.load(path, keep=["model.params.head"]).model.head == {
        "class": "nets.Head",
        "params": {"p": 0.5},
    }
    for dialect in ("hydra-1.2", "hydra-1.3", "hydra-1.4"):  # there, `env` was the project's own resolver
        assert OmegaConf.to_container(cfgkit.load(path, dialect))["home"] == "${env:CKPT_HOME}/é"
    prefix = "" if name == "run" else "trainer.cfg."
    assert values(cfgkit.load(path, key=f"{prefix}model.params")) == ARGUMENTS


def test_the_old_dialect_does_not_harm_a_new_checkpoint(saved_by):
    """A migrated project has one call, for the checkpoints from before and after."""
    file = saved_by("1.4") / "whole2.pkl"
    for dialect in ("hydra-0.11", "hydra-1.0"):
        assert OmegaConf.to_container(cfgkit.load(file, dialect)) == OmegaConf.to_container(cfgkit.load(file))


def test_convert(saved_by, capsys):
    folder = saved_by("1.0.7")
    assert main(["convert", str(folder / "whole2.pkl")]) == 0
    assert values(OmegaConf.create(capsys.readouterr().out).model) == MODEL
    assert main(["convert", str(folder / "sections.pkl")]) == 2
    assert "--key" in capsys.readouterr().err
    assert main(["convert", str(folder / "sections.pkl"), "--key", "model"]) == 0
    assert OmegaConf.to_container(OmegaConf.create(capsys.readouterr().out)) == {**MODEL, "twice": "${width}"}
    assert main(["convert", str(folder / "run"), "--keep", "model"]) == 0
    assert "class: nets.Net" in capsys.readouterr().out
    assert main(["convert", str(folder / "run"), "-o", str(folder / "whole2.pkl"), "--force"]) == 2
    assert "weights would be lost" in capsys.readouterr().err
