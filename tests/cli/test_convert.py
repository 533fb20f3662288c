import pytest
from omegaconf import OmegaConf

import cfgkit

FILES = {
    "a.yml": "_base_: [b.yml, c.yml]\nm:\n  _inherited_: false\n  lr: 1e-4\n",
    "b.yml": "m: {k: 1}\nl: [{x: '${é'}]",
    "c.yml": "m:\n  k: 1\n",
}


def test_it_loads_back_equal_and_overwrites_nothing(project):
    printed = project.write(FILES).cfgkit("convert", "a.yml").stdout
    project.cfgkit("convert", "a.yml", "-o", "new/out.yaml")
    assert project.read("new/out.yaml") == printed and OmegaConf.create(printed) == cfgkit.load(
        project.root / "a.yml"
    )
    assert "add --force" in project.cfgkit("convert", "c.yml", "-o", "new/out.yaml", code=2).stderr
    assert project.read("new/out.yaml") == printed
    project.cfgkit("convert", "c.yml", "-o", "new/out.yaml", "--force")
    assert project.read("new/out.yaml") == FILES["c.yml"]


@pytest.mark.parametrize(
    ("files", "key", "expected"),
    [
        (FILES, "m", 'c.yml:2: m.k = 1\na.yml:4: m.lr = "1e-4"\n'),
        (FILES, "l[0].x", 'b.yml:2: l = [{"x": "${é"}]\n'),
        (
            {"a.json": '{"inherit_from": "b.json"}', "b.json": '{"s": "{",\n"m": {\n"x.y": 1}}'},
            "m.x.y",
            "b.json:3: m.x.y = 1\n",
        ),
        ({"a.config": "n 1\ninclude b", "b": "# c\nn 2"}, "n", "b:2: n = 2\n"),
    ],
)
def test_explain(project, files, key, expected):
    assert project.write(files).cfgkit("convert", next(iter(files)), "--explain", key).stdout == expected


def test_explain_a_key_that_is_not_there(project):
    assert (
        "the nearest are m.lr"
        in project.write(FILES).cfgkit("convert", "a.yml", "--explain", "m.lrr", code=2).stderr
    )


def test_code_is_reported(project):
    project.write({"a.config": "#!rnn.py\nn = 1\ndef f(): pass\nprint('noise')"})
    assert "--allow-code" in project.cfgkit("convert", "a.config", code=2).stderr
    done = project.cfgkit("convert", "a.config", "--allow-code", code=1)
    assert (
        OmegaConf.to_container(OmegaConf.create(done.stdout)) == {"n": 1, "f": "???"}
        and "a.config:3: code: f is a function" in done.stderr
    )


@pytest.mark.parametrize("command", [["convert"], ["migrate", "--from", "returnn"]])
def test_overrides(project, command):
    done = project.write({"a.config": "task x"}).cfgkit(*command, "a.config", "--overrides=--task y ++n 1,2")
    assert done.stdout == "task=y '+n=[1,2]'\n"


def test_what_cannot_be_written(project):
    project.write({"a.json": '{"a": "\\ud800"}', "b.json": "{}"})
    assert "a.json: would not load back" in project.cfgkit("convert", "a.json", code=2).stderr
    assert (
        "a.json/x: cannot be written" in project.cfgkit("convert", "b.json", "-o", "a.json/x", code=2).stderr
    )
