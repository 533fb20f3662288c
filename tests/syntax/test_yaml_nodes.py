import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from omegaconf import OmegaConf

from cfgkit.syntax import interpolations, yaml_values
from cfgkit.syntax.yaml_nodes import parse

TEXT = "é😀: &a\r\n  x: 1  # c\r\n  # d\r\nb: *a\r\nc:\r\n  <<: [{x: 2, y: 3}, *a]\r\n  y: 4\r\n"


def test_positions_count_characters_and_leave_comments_out():
    first, second, _ = parse(TEXT, "f").entries
    assert [TEXT[node.start : node.end] for node in (first.key, first.value, second.value)] == [
        "é😀",
        "&a\r\n  x: 1",
        "*a",
    ]


def test_merge_keys_mean_what_they_do_to_pyyaml():
    root = parse(TEXT, "f")
    assert root.data["c"] == {key: str(value) for key, value in yaml.safe_load(TEXT)["c"].items()}
    assert root.line_of(("b", "x")) == 2


@pytest.mark.parametrize(
    "value", ["1e-4", "'1'", "-.inf", "a, b", "[~, true, -1]", "|\n  x\n  y\n", "!!str 5", "12:30"]
)
def test_a_value_on_one_line_keeps_its_type(value):
    text = f"k: {value}"
    assert OmegaConf.create(
        f"{{k: {yaml_values.flow_text(parse(text, 'f').entries[0].value)}}}"
    ) == OmegaConf.create(text)


@given(st.text(st.characters(codec="utf-8")))
def test_quoted_text_reads_back(text):
    assert parse(f"k: {yaml_values.quoted(text)}", "f").data == {"k": text}


@given(st.text("a${}\\:"))
def test_escaped_text_reads_back(text):
    assert OmegaConf.create({"k": interpolations.escape(text)}).k == text
