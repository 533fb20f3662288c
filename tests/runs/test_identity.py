"""One run is never taken for another."""

import shutil
from pathlib import Path

import pytest

from cfgkit.runs.record.identity import config_hashes
from cfgkit.runs.secrets.values import hidden_in_overrides
from tests.runs.tools import APP, CONFIG, RUN, doomed_in, run_app, seen_in

LATEST = RUN + "resume=latest"


def test_two_programs_and_an_edited_config(app, cli):
    trained = run_app(app)["dir"]
    app.write({"eval.py": APP})
    assert "of another program" in app.python("eval.py", LATEST, code=1).stderr
    [evaluated] = seen_in(app.python("eval.py").stdout)
    assert Path(evaluated["dir"]).parent == Path(trained).parent
    app.write({"config.yaml": CONFIG.replace("lr: 1", "lr: 5")})
    run_app(app, "seed=1")
    edited = run_app(app)["dir"]
    assert doomed_in(cli("prune", "--keep-last", "1")) == []
    assert [(row["differs"], row["seeds"], row["mean"]) for row in cli.rows("--seeds")] == [
        ("app.py lr=1", 1, 1),
        ("eval.py lr=1", 1, 1),
        ("app.py lr=5", 2, 5),
    ]

    cli("prune", "--override", "seed", "--yes")
    shutil.rmtree(edited)
    output = app.python("-m", "app", LATEST, env={"THEN": "1 / 0"}, code=1).stdout
    assert seen_in(output)[0]["dir"] == trained and "lr: 1 -> 5" in output
    assert (
        cli("prune", "--status", "failed", "--yes")
        == f"keep    {trained}: its attempt 1 completed\ndeleted 0 runs\n"
    )
    assert (
        cli("diff", trained, code=1)
        == cli("diff", f"{trained}/attempts/1", trained, code=1)
        == "config.lr: 1 -> 5\n"
    )


BASE = {"lr": 1, "seed": 0, "name": "run-${seed}", "model": {"optim": {"k": 1}, "init_seed": 0}, "fold": 0}


@pytest.mark.parametrize(
    ("change", "same"),
    [
        ({"hydra": {"x": 1}}, [True, True]),
        ({"model": {"init_seed": 0, "optim": {"other": 2}}}, [True, True]),
        ({"seed": 1}, [True, False]),
        ({"fold": 1}, [True, False]),
        ({"model": {"optim": {}, "init_seed": 1}}, [True, False]),
        ({"lr": "1"}, [False, True]),
        ({"new": None}, [False, True]),
    ],
)
def test_what_makes_an_experiment(change, same):
    one, other = (config_hashes(each, ["model/optim"], ["fold"]) for each in (BASE, {**BASE, **change}))
    assert [one[0] == other[0], one[1] == other[1]] == same


@pytest.mark.parametrize(
    ("name", "counts"),
    [("LR", True), ("SLURM_ARRAY_TASK_ID", True), ("SLURM_TMPDIR", False), ("HF_TOKEN", False)],
)
def test_variables_that_the_config_reads(monkeypatch, name, counts):
    hashes = []
    for value in "12":
        monkeypatch.setenv(name, value)
        hashes.append(config_hashes({"a": [f"${{oc.env:{name},0}}"]}, [], []))
    assert (hashes[0] != hashes[1]) == counts


def test_which_overrides_are_secrets():
    secrets = ["api_key", "+db.password", "dbPassword", "client_secret", "++hf_token", "a.access_token", "wandb.key", "hydra.job.env_set.OPENAI_API_KEY"]  # fmt: skip
    assert hidden_in_overrides(f"{key}=abc" for key in secrets) == [f"{key}=***" for key in secrets]
    assert hidden_in_overrides(["+log={api_key:abc}"]) == ["+log={api_key:***}"]
    plain = ["max_tokens=5", "pad_token=x", "tokenizer=bpe", "key=a", "use_auth_token=true", "~api_key", "secret_dim=3"]  # fmt: skip
    assert hidden_in_overrides(plain) == plain


def test_a_secret_in_the_apps_own_directory_is_not_listed(store, cli):
    Path(store.add("api_key=sk-12345", "lr=1")).rename(store.root / "api_key=sk-12345,lr=1")
    assert [row["dir"] for row in cli.rows()] == [str(store.root / "api_key=***,lr=1")]


def test_a_secret_is_hidden_under_a_key_that_refers_to_it(store, cli):
    runs = [
        store.add(config={"db": {"password": each}, "url": f"x?k={each}"}) for each in ("hunter1", "hunter2")
    ]
    assert [row["url"] for row in cli.rows("--column", "url")] == ["x?k=***"] * 2
    assert 'config.url: "x?k=***" -> "x?k=***"' in cli("diff", *runs, code=1)


def test_show_takes_the_name_that_a_listing_over_seeds_prints(store, cli):
    _, last = (store.add("lr=1", f"seed={seed}", result=1) for seed in (0, 1))
    [row] = cli.rows("--seeds")
    assert f"directory  {last}" in cli("show", row["name"])


def test_a_secret_stays_out_of_names_and_listings(app, cli):
    then = "raise ValueError(f'refused {cfg.api_key}')"
    seen = run_app(app, "+api_key=sk-12345", "+max_tokens=7", then=then, code=1)
    assert seen["name"] == "config_max_tokens-7"
    printed = app.python(
        "app.py", "+api_key=sk-67890", "+max_tokens=7", LATEST, env={"THEN": then}, code=1
    ).stdout
    printed += app.python("app.py", "-m", "+api_key=sk-12345,sk-67890").stdout.partition("jobs completed")[2]
    printed += cli("list", "--column", "api_key") + cli("list", "--format", "csv") + cli("list", "--seeds")
    printed += cli("show", seen["name"]) + cli("diff", seen["dir"], code=1) + str(list(app.root.rglob("*")))
    assert "12345" not in printed and "67890" not in printed and "refused ***" in printed
    assert '+api_key="${API_KEY:?}"' in cli("resume", seen["name"])
