import pytest

from cfgkit import CfgkitError
from cfgkit.syntax.yaml_data import parse_data
from cfgkit.syntax.yaml_nodes import parse
from tests.legacy.trees import Generator


def test_the_data_is_that_of_the_full_parser():
    texts = ["", "~", "a:\nb: ''\nnull: [~, 'null', {}]\na: 2", "a: &a {k: 1}\nb: {<<: *a}", "a: !!str"]
    texts += [text for seed in range(10) for text in Generator(seed).tree().values()]
    for text in texts:
        root = parse(text, "f")
        assert parse_data(text, "f") == (root and root.data)


@pytest.mark.parametrize("text", ["a: [", "a: 1\n---\nb: 2"])
def test_what_is_no_config_is_refused(text):
    with pytest.raises(CfgkitError):
        parse_data(text, "f")
