import pytest

APP = """
import hydra, cfgkit

@hydra.main(config_path=".", config_name="config", **cfgkit.hydra_options())
def main(cfg):
    for name, item in cfgkit.expand_datasets(cfg.model.validation_ds):
        print("job", name, open(item.path).read(), open(item.extra.vocab).read(), item.splits, item.cache)
    for name, item in cfgkit.expand_datasets(cfg.model.test_ds):
        print("job", name, open(item.files).read(), item.cache)

main()
"""
CONFIG = """
defaults: [_self_, override hydra/callbacks: [datasets]]
hydra: {job: {chdir: true}}
vocabulary: {vocab: data/dev.csv}
model:
  validation_ds:
    ds_item: splits
    splits: [dev, test]
    val_dl_idx: test
    path: data/${.splits}.csv
    extra: ${vocabulary}
    cache: cache/${.path}
  test_ds:
    files: [data/dev.csv]
    cache: cache/${.files}
other: {test_ds: null}
"""


@pytest.fixture
def app(project):
    data = {"data/dev.csv": "D", "data/test.csv": "T", "test/unrelated": ""}
    return project.write({"app.py": APP, "config.yaml": CONFIG, **data})


def test_names_are_logged_and_paths_open_after_chdir(app):
    done = app.python("-W", "error", "app.py", "hydra.run.dir=out")
    assert done.stdout.splitlines()[2:] == [
        "job dev D D dev cache/data/dev.csv",
        "job test T D test cache/data/test.csv",
        "job dev D cache/data/dev.csv",
    ]
    assert "model.validation_ds: dev, test (monitored: test)" in app.read("out/app.log")
    assert "model.test_ds: dev (monitored: dev)" in app.read("out/app.log")


def test_every_mistake_stops_the_job(app):
    overrides = ["model.validation_ds.val_dl_idx=5", "model.test_ds.files=[data/dev.csv,data/no.csv]"]
    done = app.python("app.py", *overrides, code=1)
    assert "job" not in done.stdout
    first, second = done.stderr.splitlines()
    assert first.startswith("cfgkit: model.validation_ds.val_dl_idx: 5 picks no dataset")
    assert second.startswith("cfgkit: model.test_ds.files: 'data/no.csv' does not exist")


def test_each_job_of_a_sweep_is_checked_in_the_sections_asked_for(app):
    sections = "hydra.callbacks.datasets.sections=[model.validation_ds]"
    done = app.python("app.py", "-m", sections, "model.validation_ds.splits=[test],[dev]", code=1)
    assert "job" not in done.stdout
    assert "test_ds" not in done.stdout + done.stderr
    assert "'test' picks no dataset" in done.stderr


def test_config_groups_fill_a_mapping_of_datasets(project):
    config = (
        "defaults: [_self_, override hydra/callbacks: [datasets]]\nval: {ds_item: sets, sets: {}, size: 1}"
    )
    groups = {"data/wiki.yaml": "path: w/${.size}\nsize: 2", "data/code.yaml": "path: c/${.size}"}
    app = (
        APP.partition("    for name")[0]
        + "    print([(n, c.path) for n, c in cfgkit.expand_datasets(cfg.val)])\nmain()"
    )
    project.write({"app.py": app, "config.yaml": config, **groups})
    choices = ["+data@val.sets.wiki=wiki", "+data@val.sets.code=code"]
    assert project.python("app.py", *choices).stdout.endswith("[('wiki', 'w/2'), ('code', 'c/1')]\n")
    assert project.python("app.py", *choices, "val.sets.wiki=null").stdout.endswith("[('code', 'c/1')]\n")
