import pytest
from omegaconf import OmegaConf

import cfgkit
from cfgkit import CfgkitError, to_list, to_pair

PYTHON = """#!rnn.py
import os
from os.path import join
size = config.int("size", 3) * 2
shape = (size, 1)
def schedule(epoch):
    return epoch * size
"""


def test_lines(load):
    text = "task train # why\nn 1\nn 10\n\n  rates 0.1, 1e-100\nnames a, b\nflag TRUE\noff no\nchunking 50:25\nsep ,x,y\nid 007\na.b $HOME/x y"
    expected = {
        "task": "train",
        "n": 10,
        "rates": [0.1, 1e-100],
        "names": ["a", " b"],
        "flag": True,
        "off": False,
    }
    assert load({"a": text}) == {
        **expected,
        "chunking": "50:25",
        "sep": ",x,y",
        "id": "007",
        "a.b": "$HOME/x y",
    }


def test_json_with_comments(load):
    text = '{ // one\n"url": "http://x/*y*/", /* two\n */ "include": "x", "n": "10", "flag": 1, "face": "\\ud83d\\ude00"}'
    assert load({"a.config": text}) == {
        "url": "http://x/*y*/",
        "include": "x",
        "n": "10",
        "flag": 1,
        "face": "\U0001f600",
    }


def test_include_in_order_and_lines_over_typed_values(load):
    typed = '{"early": 2, "net": {"a": 1}, "name": "x", "sizes": [1], "flag": true}'
    text = "early 1\ninclude demos/b.json,demos/c\nname 1,2\nsizes [2, 3]\nflag false"
    files = {"demos/a.config": text, "demos/b.json": typed, "demos/c": '{"net": {"b": 2}}'}
    assert load(files) == {"early": 2, "net": {"b": 2}, "name": "1,2", "sizes": [2, 3], "flag": False}
    with pytest.raises(CfgkitError, match=r"a\.config:2: early: RETURNN would run"):
        load({**files, "demos/a.config": "include demos/b.json\nearly open('ran','w')"})


@pytest.mark.parametrize("wrap", ["%s", '{"network": %s}'])
def test_variables_in_a_network_file(project, wrap):
    network = '{"h(config:n)": {"n": (config:n), "sizes": [(config:sizes)], "name": "${x}\\\\(config:n)_(config:sizes)", "neg": -(config:n), "flag": "is (config:flag)", "text": "(config:n)"}}'
    project.write(
        {
            "a.config": "n 8\nsizes 1,2\nflag true\nlabel (config:n)\ninitialize_from_json net.json",
            "net.json": wrap % network,
        }
    )
    config = cfgkit.load(project.root / "a.config")
    config.n, config.sizes = 9, [1, 5, 7]
    layer = OmegaConf.to_container(OmegaConf.create({"outer": config}), resolve=True)["outer"]["network"][
        "h8"
    ]
    assert layer == {
        "n": 9,
        "sizes": [1, 5, 7],
        "name": "${x}\\9_1,5",
        "neg": -8,
        "flag": "is true",
        "text": "9",
    }
    assert config.label == "(config:n)"


def test_python_runs_only_on_the_callers_word(load, project):
    runs = f"#!rnn.py\nopen({str(project.root / 'ran')!r}, 'w')"
    for files in (
        {"a.config": runs},
        {"a.config": "allow_code true\ninclude b", "b": runs},
        {"a.py": runs[9:]},
    ):
        with pytest.raises(CfgkitError, match="allow_code=True"):
            load(files)
    with pytest.raises(Exception, match="allow_code=True"):
        cfgkit.formats.loading.load_into(OmegaConf.create(), project.root / "a.py", "returnn")
    assert not (project.root / "ran").exists()
    loaded = load({"a.config": "size 4\ninclude b", "b": PYTHON}, allow_code=True)
    assert (loaded.pop("schedule")(2), loaded) == (16, {"size": 8, "shape": [8, 1]})


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.config": "task train\nlonely # x"}, "a.config:2: lonely: has no value"),
        ({"a.config": "include a.config"}, "cycle"),
        ({"a.config": "task x\ninclude gone"}, "a.config:2: asks for 'gone'"),
        ({"a.config": '{ // x\n"a": }'}, "a.config:2: invalid JSON"),
        ({"a.config": '{ /* x\n*/ "a": 1,}'}, "a.config:2: invalid JSON"),
        ({"a.config": "{ // x\n# y\n}"}, "a.config:2: invalid JSON"),
        ({"a.config": '// x\n{"a": 1}'}, "a.config:1: starts with a JSON comment"),
        (
            {"a.config": "initialize_from_json n", "n": '{\n"a": (config:b)}'},
            r"n:2: \(config:b\) names no key",
        ),
        ({"a.config": "#!x\n\n1 / 0"}, "a.config:3: raised ZeroDivisionError"),
    ],
)
def test_mistakes(load, files, message):
    with pytest.raises(CfgkitError, match=message):
        load(files, "returnn", allow_code=True)


def test_getters():
    assert [to_list(1), to_list("ab"), to_list(None), to_list(OmegaConf.create([1, "2"]), float)] == [
        [1],
        ["ab"],
        [],
        [1.0, 2.0],
    ]
    assert [to_pair("50:25"), to_pair(7), to_pair("7"), to_pair([1, 2])] == [(50, 25), (7, 7), (7, 7), (1, 2)]
    assert to_list(["off", 2, 0], bool) == [False, True, False]
    with pytest.raises(CfgkitError, match="does not fit"):
        to_list(1.5, int)
    for wrong in ("1:2:3", 1.5, None, True):
        with pytest.raises(CfgkitError, match="no pair"):
            to_pair(wrong)
