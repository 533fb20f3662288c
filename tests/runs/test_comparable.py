"""Results from other code, runs without a seed, and runs that are in use."""

import json
import shutil
import subprocess
from functools import partial
from pathlib import Path

import pytest

from cfgkit.runs.record.identity import is_unseeded
from tests.runs.tools import APP, RUN, doomed_in, make_app, record_in, run_app, start_waiting

AUTO = RUN + "resume=auto"


def test_results_from_other_code_are_marked(app, cli):
    app.write({"app.py": "import net\n" + APP, "net.py": "", "unused.py": "", "README.md": ""})
    app.python("app.py", "-m", "seed=0,1", AUTO)
    app.write({"unused.py": "a = 1", "README.md": "more"})
    assert "code" not in app.python("app.py", "-m", "seed=0,1,2", AUTO).stdout.replace(str(app.root), "")
    app.write({"net.py": "fixed = True", "lib-2.0.dist-info/METADATA": ""})
    said = app.python("app.py", "-m", "seed=0,1,2,3", AUTO).stdout
    assert "; 3 ran other code" in said and said.count("other code: net.py") == 3
    assert "changed since then: code: net.py" in said and 'versions.lib: (absent) -> "2.0"' in said
    assert [row["code"] for row in cli.rows("--seeds")] == ["mixed code: net.py"]
    assert [bool(row["code"]) for row in cli.rows()] == [True, True, True, False]


def test_a_resume_names_the_files_that_changed(app):
    app.write({"late.py": ""})
    run_app(app, AUTO, then="import late; 1/0", code=1)
    said = app.write({"late.py": "fixed = True"}).python("app.py", AUTO).stdout
    assert "changed since the last attempt: code: late.py" in said


def test_runs_without_a_seed_are_separate_samples(store, cli):
    failed, *_ = (
        store.add(config={"seed": None}, **each) for each in ({"status": "failed"}, {"status": "failed"})
    )
    for result in (1, 2, 6):
        store.add(config={"seed": None}, result=result)
    assert [(row["seeds"], row["mean"]) for row in cli.rows("--seeds")] == [(3, 3)]
    assert doomed_in(cli("prune", "--keep-last", "1")) == [failed]


@pytest.mark.parametrize("form", ["{absolute}/models/a.ckpt", "{relative}", "${{oc.env:ROOT}}/{relative}/a.ckpt", "outputs/c_n-1/latest/a.ckpt", "${{cfgkit.checkpoint:'*.pt',{relative}/a.pt}}", "outputs/c_n-1/*/models"])  # fmt: skip
def test_prune_spares_what_a_kept_config_names(store, cli, form):
    grandparent, unused = store.add("n=0"), store.add("n=2")
    parent = store.add("n=1", config={"init": grandparent})
    named = form.format(absolute=parent, relative=Path(parent).relative_to(store.root.parent))
    child = store.add("n=3", status="failed")
    Path(child, "models/config.json").write_text(json.dumps({"init": [named], "logs": str(store.root)}))
    assert doomed_in(said := cli("prune", "--status", "completed")) == [unused]
    assert f"the config of {child} names it" in said
    assert doomed_in(cli("prune", str(Path(parent).parent), "--status", "completed")) == []


@pytest.mark.parametrize("init", ["${oc.env:TEACHER}/models", "teacher"])
def test_prune_spares_what_a_variable_or_a_link_names(project, init):
    make_app(project, "init: null\n")
    teacher, unused = (run_app(project, f"lr={each}")["dir"] for each in (1, 2))
    (project.root / "teacher").symlink_to(teacher)
    run_app(project, f"init='{init}'", then="sys.exit(1)", env={"TEACHER": teacher}, code=1)
    said = project.cfgkit("runs", "prune", "--status", "completed").stdout
    assert [Path(each).parts[-2:] for each in doomed_in(said)] == [Path(unused).parts[-2:]]


def test_prune_spares_what_latest_led_to(store, cli):
    older, named = store.add("n=1"), store.add("n=1")
    path = f"${{hydra:runtime.cwd}}/outputs/{Path(named).parent.name}/latest/models/a.ckpt"
    child = store.add("n=3", status="failed")
    Path(child, "models/config.json").write_text(json.dumps({"init": path}))
    assert doomed_in(cli("prune", "--status", "completed")) == [older]


def test_prune_spares_what_a_link_leads_to(store, cli):
    linked, unused = store.add("n=0"), store.add("n=1")
    (store.root / "paper.ckpt").symlink_to(f"{linked}/models/config.json")
    Path(unused, "models/last.ckpt").symlink_to("config.json")
    assert doomed_in(cli("prune", "--status", "completed")) == [unused]


def test_prune_spares_a_run_while_a_job_is_attached(app, cli):
    run = run_app(app)["dir"]
    helper, _ = start_waiting(app, f"{RUN}attach='{run}'")
    assert "a job is attached to it" in cli("prune", "--status", "completed")
    helper.kill()
    helper.wait()
    assert doomed_in(cli("prune", "--status", "completed")) == [run]


@pytest.mark.parametrize(
    "how", [shutil.move, partial(shutil.copytree, symlinks=True)], ids=["moved", "copied"]
)
def test_the_resuming_command_follows_the_project(app, how):
    run_app(app, then="1/0", code=1)
    for name in ("second place", "third"):
        how(app.root, new := app.root.with_name(name))
        app.root = new
        subprocess.run(
            ["sh", "-c", app.cfgkit("runs", "resume", "config").stdout], check=True, capture_output=True
        )
        assert record_in(new / "outputs/config/latest")["cwd"] == str(new)


def test_a_saved_run_answers_the_resolvers_of_its_job(app):
    values = "a: ${hydra:runtime.cwd}/data\nb: ${oc.select:nothing,${cfgkit.dir:web}}\nc: ${hydra:job.name}\nd: ${cfgkit.run_id:}\n"
    app.write({"config.yaml": app.read("config.yaml") + values})
    seen = run_app(app)
    code = "import cfgkit, sys; c = cfgkit.load(sys.argv[1]); print(c.out, c.a, c.b, c.c, c.d, sep='|')"
    expected = [seen["models"], f"{app.root}/data", seen["web"], "app", record_in(seen["dir"])["id"]]
    assert app.python("-c", code, seen["dir"]).stdout.strip().split("|") == expected


@pytest.mark.parametrize(
    ("config", "is_a_sample"),
    [
        ({"train": {"seed": None}, "split_seed": 42}, True),
        ({"seed": "${oc.decode:${oc.env:NO_SUCH_SEED,null}}"}, True),
        ({"seed": 1, "data": {"seed": None}}, False),
        ({"train": {"seed": 1}, "split_seed": None}, False),
    ],
)
def test_which_runs_are_separate_samples(config, is_a_sample):
    assert is_unseeded(config) == is_a_sample
