import pytest

from cfgkit import CfgkitError, expand_datasets


def test_splits_in_a_part_of_the_section():
    with pytest.raises(CfgkitError, match=r"dataset\.split: lists 2 splits.*`ds_item: dataset\.split`"):
        expand_datasets({"dataset": {"split": ["dev", "test"]}, "batch_size": 2})


def test_a_resolved_reference_to_what_an_entry_sets():
    section = {
        "ds_item": "sets",
        "lang": "en",
        "path": "data/en.txt",
        "note": "ten",
        "sets": {"german": {"lang": "de"}},
    }
    with pytest.raises(CfgkitError, match=r"path: holds 'en'.*reference to `lang`"):
        expand_datasets(section)
    assert expand_datasets({**section, "path": "data/${.lang}.txt"})[0].config.path == "data/de.txt"
    section["sets"]["german"]["path"] = "x.txt"
    assert expand_datasets(section)[0].config.path == "x.txt"


def test_a_pattern_before_hydra_has_started(project):
    code = "import cfgkit; print(cfgkit.expand_datasets({'files': '${cfgkit.glob:*.json}'}).names)"
    project.write({"a.json": "", "b.json": "", "app.py": code})
    assert project.python("app.py").stdout == "['a', 'b']\n"


def test_as_many_files_under_the_same_key_of_another_part():
    section = {"ds_item": "src.file", "src": {"file": ["x.en", "y.en"]}, "tgt": {"file": ["x.de", "y.de"]}}
    with pytest.raises(CfgkitError, match=r"`ds_item: \[src\.file, tgt\.file\]` for one each"):
        expand_datasets(section)
    paired = expand_datasets({**section, "ds_item": ["src.file", "tgt.file"]})
    assert [config.tgt.file for _, config in paired] == ["x.de", "y.de"]


def test_names_with_a_bare_value_each():
    section = {"ds_item": "sets", "sets": {"wiki": "w", "code": "c"}, "path": "${.sets}"}
    with pytest.raises(CfgkitError, match=r"for several, write `wiki: \{sets: w\}`"):
        expand_datasets(section)
    section["sets"] = {"wiki": {"sets": "w"}, "code": {"sets": "c"}}
    assert [(name, config.path) for name, config in expand_datasets(section)] == [
        ("wiki", "w"),
        ("code", "c"),
    ]
