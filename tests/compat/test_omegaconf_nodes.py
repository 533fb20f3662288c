import pytest
from omegaconf import OmegaConf

from cfgkit._compat.omegaconf_internals import node_at
from cfgkit._compat.omegaconf_nodes import give_type, replace_values, sealed


def test_values_are_replaced_as_written_and_keep_their_type():
    config = OmegaConf.create({"typed": "${text}", "text": "4", "list": ["???", 1, 2]})
    give_type(node_at(config, ("typed",)), "IntegerNode", optional=False)
    OmegaConf.set_readonly(config, True)
    assert config.typed == 4
    other, thing = OmegaConf.create({"a": "${text}"}), object()
    new = {"${text}": "5", "???": {"a": "${text}"}, 1: other, 2: thing}
    replace_values(config, lambda path, value: new.get(value, value))
    assert config == {"typed": 5, "text": "4", "list": [{"a": "4"}, {"a": "4"}, thing]}
    assert config.list[1] is other


def test_a_sealed_config_cannot_be_read():
    config = OmegaConf.create({"a": 1})
    with sealed([config, config]), pytest.raises(RuntimeError, match="cannot be read"):
        getattr(config, "a", 0)
    assert config == {"a": 1}
