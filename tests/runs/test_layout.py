import os
import re
from pathlib import Path

import pytest

from cfgkit import CfgkitError, current_run
from cfgkit.runs.directory.places import RunFolders, point_latest_at
from tests.runs.tools import RUN, make_app, record_in, run_app, seen_in

STAMP = r"\d{4}-\d\d-\d\d_\d\d-\d\d-\d\d"


def test_the_default_layout(app):
    make_app(app, "hydra: {job: {chdir: true}, callbacks: {run: {seed: '${seed}', group: g}}}")
    seen = run_app(app, "lr=2", "seed=3", env={"PYTHONWARNINGS": "error"})
    directory = Path(seen["dir"])
    assert re.fullmatch(f"outputs/config_lr-2/g/seed-3/{STAMP}", str(directory.relative_to(app.root)))
    assert sorted(os.listdir(directory)) == [".hydra", ".run.lock", "log", "models", "run.json", "web"]
    assert (seen["out"], seen["web"], seen["lr"]) == (f"{directory}/models", f"{directory}/web", 2)
    assert "hello with lr 2" in (directory / "log/app.log").read_text()
    assert os.readlink(directory.with_name("latest")) == directory.name


def test_parallel_trees_a_prefix_and_a_fixed_directory(app):
    settings = [
        RUN + each for each in ("layout=parallel", "prefix=p", "root=r", "name=${data}", "timestamp=false")
    ]
    seen = run_app(app, *settings)
    assert [seen[kind] for kind in ("dir", "models", "log", "web")] == [
        f"{app.root}/p/r/{kind}/x" for kind in ("log", "models", "log", "web")
    ]
    assert "hello" in app.read("p/r/log/x/app.log")
    assert (app.root / "p/r/models/x/config.json").is_file()


def test_an_apps_own_directory_is_kept(app):
    make_app(
        app,
        "hydra: {run: {dir: 'mine/${lr}'}, job_logging: {handlers: {file: {filename: app.log, mode: w}}}}",
    )
    assert run_app(app)["models"] == f"{app.root}/mine/1/models"
    assert run_app(app)["resumed"] is False
    log = app.read("mine/1/log/app.log")
    assert (log.count("hello"), log.count("the app's own hydra.run.dir")) == (2, 2)
    assert sorted(os.listdir(app.root)) == ["app.py", "config.yaml", "mine"]


def test_a_value_is_no_path(app):
    directory = Path(run_app(app, "data=../../x", RUN + "root='o, $u é'")["dir"])
    assert directory.parents[1] == app.root / "o, $u é"


@pytest.mark.parametrize(
    "arguments", [["--help"], ["--cfg", "all", "--resolve"], ["--cfg", "job", "--resolve"]]
)
def test_looking_creates_nothing(app, arguments):
    assert "lr: 1" in app.python("app.py", *arguments).stdout
    assert sorted(os.listdir(app.root)) == ["app.py", "config.yaml"]


def test_a_job_that_is_stopped_before_it_starts_leaves_nothing(app):
    app.python(
        "app.py", "hydra/callbacks=[versions]", "hydra.callbacks.versions.require=[absent-package]", code=1
    )
    assert sorted(os.listdir(app.root)) == ["app.py", "config.yaml"]


@pytest.mark.parametrize(
    ("override", "message"),
    [
        (RUN + "layout=flat", "layout: cannot be 'flat'; set it to nested or parallel"),
        (f"+{RUN}nam=x", "nam: no such setting"),
        (RUN + "group=${fold}", "group: Interpolation key 'fold' not found; give that key a value, or write"),
        ("~hydra.callbacks.run", "add hydra/output=default"),
        (RUN + "root=app.py/x", "cannot set up the run directory"),
    ],
)
def test_bad_settings(app, override, message):
    done = app.python("app.py", override, code=1)
    assert message in done.stderr and "Traceback" not in done.stderr and not seen_in(done.stdout)


@pytest.mark.slow
def test_twenty_at_once(app):
    # They all wait for one moment before Hydra starts.
    app.write(
        {
            "gate.py": "import app, os, time\nopen(f'ready-{os.getpid()}', 'w').close()\nwhile len(os.listdir()) < 24: time.sleep(0.01)\napp.main()",
            "__pycache__/x": "",
        }
    )
    processes = [app.start("gate.py", "-cp", app.root) for _ in range(20)]
    directories = {seen_in(process.communicate()[0])[0]["dir"] for process in processes}
    assert {record_in(each)["pid"] for each in directories} == {process.pid for process in processes}
    assert str((app.root / "outputs/config/latest").resolve()) in directories


@pytest.mark.parametrize("layout", ["nested", "parallel"])
def test_a_sweep(app, layout):
    logging = "job_logging: {handlers: {file: {filename: '${cfgkit.dir:log}/own.log'}}}"
    make_app(app, "hydra: {job: {env_set: {WEB: '${cfgkit.dir:web}'}}, " + logging + "}")
    then = "assert os.environ['WEB'] == str(cfgkit.current_run().web); assert cfg.lr != 2, 'too big'"
    done = app.python(
        "app.py", "-m", "lr=1,2,3", "data=y", RUN + f"layout={layout}", env={"THEN": then}, code=1
    )
    jobs = [Path(each["dir"]) for each in seen_in(done.stdout)]
    assert [job.name for job in jobs] == ["0_lr-1", "1_lr-2", "2_lr-3"]
    [sweep] = {job.parent for job in jobs}
    assert sweep.parent.name == "config_data-y_lr-sweep" and (sweep / "multirun.yaml").is_file()
    assert (jobs[2] / ".hydra/overrides.yaml").read_text() == "- lr=3\n- data=y\n"
    assert (
        jobs[2] / ".hydra/config.yaml"
    ).read_text() == "lr: 3\nseed: 0\ndata: 'y'\nout: ${cfgkit.dir:models}\n"
    models = jobs[0] / "models" if layout == "nested" else Path(str(jobs[0]).replace("/log/", "/models/"))
    assert seen_in(done.stdout)[0]["out"] == str(models)
    assert "hello" in Path(seen_in(done.stdout)[0]["log"], "own.log").read_text()
    assert done.stdout.count("2 of 3 jobs completed") == 1
    assert re.search(r"1_lr-2 .* failed +AssertionError: too big\n2_lr-3 .* completed +3", done.stdout)


@pytest.mark.parametrize("directory", ["mine", "mine/${lr}"])
def test_a_sweeps_table_has_the_jobs_wherever_the_app_puts_them(app, directory):
    own = [f"hydra.sweep.dir={directory}", "hydra.sweep.subdir=."]
    done = app.python("app.py", "-m", "lr=2,3", *own, env={"THEN": "assert cfg.lr == 3"}, code=1)
    assert re.search(r"1 of 2 jobs completed.*\n.*\n.* failed .*\n.* completed +3", done.stdout)


def test_no_links_cost_only_the_link(tmp_path, monkeypatch):
    def refuse(*arguments, **options):
        raise PermissionError

    monkeypatch.setattr(Path, "symlink_to", refuse)
    point_latest_at(RunFolders.nested(tmp_path / "run"))
    assert os.listdir(tmp_path) == []


def test_outside_a_job():
    with pytest.raises(CfgkitError, match="inside a job started with hydra/output=cfgkit"):
        current_run()
