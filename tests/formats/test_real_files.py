"""Other people's configs, which lie beside the checkout where they are to be had."""

import json
import warnings
from pathlib import Path

import pytest
from hydra import compose, initialize_config_dir
from omegaconf import OmegaConf

import cfgkit
from cfgkit.formats.converting import to_yaml
from cfgkit.formats.loading import read_file
from tests.starting import initialize_options

SHARED = Path(__file__).parents[3] / "shared" / "formats"
pytestmark = [
    pytest.mark.skipif(not SHARED.is_dir(), reason="no shared/formats beside the checkout"),
    pytest.mark.slow,
]


def as_json(config):
    """As text, so that 1, 1.0 and True differ."""
    return json.dumps(json.loads(json.dumps(OmegaConf.to_container(config, resolve=True))), sort_keys=True)


@pytest.mark.parametrize("dialect", ["paddleseg", "template-json"])
def test_load_convert_and_legacy_give_what_the_original_gave(dialect, monkeypatch):
    folder = SHARED / dialect / "conf"
    expected = json.loads((SHARED / dialect / "expected.json").read_bytes())
    assert expected
    monkeypatch.setenv("CFGKIT_LEGACY", dialect)
    with initialize_config_dir(config_dir=str(folder), **initialize_options()):
        for index, (name, values) in enumerate(expected.items()):
            wanted = json.dumps(
                {key: value for key, value in values.items() if key != "inherit_from"}, sort_keys=True
            )
            assert as_json(cfgkit.load(folder / name)) == wanted, name
            assert as_json(OmegaConf.create(to_yaml(read_file(folder / name, dialect), name)[0])) == wanted, (
                name
            )
            if index % 5 == 0:
                assert as_json(compose(name)) == wanted, name


def test_paddlesegs_defaults_can_be_filled_in():
    for name in json.loads((SHARED / "paddleseg/expected.json").read_bytes()):
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", cfgkit.CfgkitWarning)
            config = cfgkit.complete_paddleseg(cfgkit.load(SHARED / "paddleseg/conf" / name))
        loss = OmegaConf.to_container(config, resolve=True).get("loss", {})
        assert len(loss.get("types", ())) == len(loss.get("coef", ())), name
