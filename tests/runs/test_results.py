"""Reading results: columns, order, names, seeds and curves."""

import csv
import sys

import pytest

from cfgkit import CfgkitError
from cfgkit.runs.query.listing import find_runs
from cfgkit.runs.query.plotting import curves


def test_config_values_as_columns(store, cli):
    store.add("optim.lr=0.000123456", config={"name": "=x", "sizes": [1, 2], "seed": 4})
    store.add("model=mlp", config={"optim": {"lr": -1}})
    columns = [f"--column={key}" for key in ("optim.lr", "name", "sizes[1]", "seed", "model")]
    first, second = csv.DictReader(cli("list", *columns, "--format", "csv").splitlines())
    assert [first[key] for key in ("optim.lr", "config.name", "sizes[1]", "seed", "model")] == [
        "0.000123456",
        "'=x",
        "2",
        "4",
        "",
    ]
    assert (second["name"], second["optim.lr"], second["model"]) == ("c_model-mlp", "-1", "mlp")
    assert " 0.000123456 " in cli("list", "--column", "optim.lr")
    assert "did you mean optim.lr?" in cli("list", "--column", "lr", code=2)


def test_sorting_compares_one_result_key(store, cli):
    store.add("a=1", result={"loss": 2, "acc": 0.1}), store.add("a=2", result={"acc": 9, "loss": 1})
    assert [row["name"] for row in cli.rows("--sort", "result")] == ["c_a-2", "c_a-1"]
    assert [row["mean"] for row in cli.rows("--seeds", "--sort", "result")] == [0.1, 9, 1, 2]
    store.add("a=3", result={"acc": 0})
    assert "choose one with --result: acc, loss" in cli("list", "--sort", "result", code=2)
    assert [row["name"] for row in cli.rows("--sort", "result", "--result", "loss")] == [
        "c_a-2",
        "c_a-1",
        "c_a-3",
    ]


def test_show_takes_a_name_from_the_listing(store, cli):
    _, latest, grouped = store.add(), store.add(), store.add(settings={"group": "g"})
    assert [line.split()[0] for line in cli("list").splitlines()] == ["name", "c", "c", "c/g"]
    assert cli("show", "c/g").startswith(f"directory  {grouped}\n")
    assert cli("show", "c").endswith(f"2 runs have the name c; this is the latest, {latest}\n")
    store.root.rename("moved")
    assert "is no run" in cli("show", "c/g", code=2) and "group      g" in cli(
        "show", "c/g", "--root", "moved"
    )


def test_seeds_pass_over_an_excluded_key_unless_it_was_swept(store, cli):
    settings = {"exclude": ["workers"]}
    (
        store.add("seed=0", "workers=1", settings=settings, result=1),
        store.add("seed=1", "workers=2", settings=settings, result=3),
    )
    [row] = cli.rows("--seeds", "--column", "workers")
    assert (row["seeds"], row["mean"], row["overrides"], row["workers"]) == (2, 2, [], [1, 2])
    for workers in (1, 2):
        store.add("a=1", f"workers={workers}", settings=settings, result=workers, sweep={"started": "once"})
    assert [row["mean"] for row in cli.rows("--seeds", "--override", "a")] == [1, 2]


def test_a_curve_for_each_experiment(store, cli, monkeypatch):
    for lr, depth, seed, loss in [(1, 2, 0, 1), (1, 2, 1, 3), (2, 2, 0, 5), (2, 4, 0, 7)]:
        store.add(f"lr={lr}", f"seed={seed}", config={"depth": depth}, result={"loss": loss})
    records = sorted(find_runs(store.root), key=lambda record: record["started"])
    found = {
        label: [(point.x, point.summary.values) for point in points]
        for label, points in curves(records, "lr", "loss").items()
    }
    assert found == {"depth=2": [(1, [1, 3]), (2, [5])], "depth=4": [(2, [7])]}
    with pytest.raises(CfgkitError, match="seed differs among the seeds"):
        curves(records, "seed", "loss")
    monkeypatch.setitem(sys.modules, "matplotlib.figure", None)
    assert "pip install 'hydra-cfgkit[plot]'" in cli("plot", "--x", "lr", "-o", "a.png", code=2)
