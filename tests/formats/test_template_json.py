import json

import pytest

from cfgkit import CfgkitError


def as_files(**files):
    return {f"configs/{name}.json": json.dumps(data, indent=1) for name, data in files.items()}


def test_later_parents_win_and_a_shared_grandparent_comes_twice(load):
    files = as_files(
        child={"inherit_from": "configs/a.json,configs/b.json", "own": 1},
        a={"inherit_from": "configs/top.json", "k": "a", "undone": "a", "only": "a"},
        b={"inherit_from": "configs/top.json", "k": "b"},
        top={"undone": "top"},
    )
    assert load(files) == {"own": 1, "k": "b", "undone": "top", "only": "a"}


def test_merging_starts_at_the_child(load):
    files = as_files(
        child={"inherit_from": "configs/mid.json", "m": {"a.b": 1}, "list": {"x": 1}, "map": [1]},
        mid={"inherit_from": "configs/top.json", "m": None},
        top={"m": {"c": 2}, "list": [1], "map": {"x": 1}},
    )
    assert load(files) == {"m": {"a.b": 1, "c": 2}, "list": {"x": 1}, "map": [1]}


def test_the_project_root_is_found_from_anywhere(load, project, monkeypatch):
    project.write({"other/configs/base.json": '{"k": "wrong"}'})
    monkeypatch.chdir(project.root / "other")
    files = {
        "configs/deep/a.json": '{"inherit_from": "configs/base.json"}',
        "configs/base.json": '{"k": 1e-4}',
    }
    assert load(files) == {"k": 1e-4}
    files["configs/deep/configs/base.json"] = "{}"
    with pytest.raises(CfgkitError, match="run from the project's root"):
        load(files)
    monkeypatch.chdir(project.root)
    assert load(files) == {"k": 1e-4}


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (
            as_files(a={"k": 1, "inherit_from": "configs/b.json, configs/b.json"}, b={}),
            "a.json:3: .* remove the spaces",
        ),
        (as_files(a={"inherit_from": "configs/a.json"}), "cycle: .*a.json -> .*a.json"),
        (as_files(a={"inherit_from": ["b"]}), "inherit_from: is no text"),
        ({"a.json": '{\n"a": 1,\n}'}, r"a.json:[23]: invalid JSON"),
    ],
)
def test_mistakes(load, files, message):
    with pytest.raises(CfgkitError, match=message):
        load(files)
