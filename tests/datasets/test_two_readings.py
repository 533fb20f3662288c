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
