"""Which code a run had: its commit, its patch, and what `runs diff` says of it."""

import json
import os
import subprocess
from pathlib import Path

from cfgkit._compat.differences import HYDRA_1_4
from tests.runs.tools import APP, RUN, git, make_app, record_in, run_app, seen_in


def commit(project):
    git(project, "init", "-q")
    git(project, "add", ".")
    git(project, "commit", "-m", "Work")
    return git(project, "rev-parse", "HEAD")


def test_the_patch_and_the_files_that_differ(app, cli):
    app.write(
        {
            ".gitignore": "outputs\n",
            "my model é.py": "a\n",
            "same.py": "a\n",
            "gone.py": "a\n",
            "data.bin": b"\0",
        }
    )
    commit(app)
    git(app, "config", "diff.noprefix", "true")
    app.write({"my model é.py": "b\n", "same.py": "b\n", "data.bin": b"\0\1"})
    (app.root / "gone.py").unlink()
    first = run_app(app)["dir"]
    app.write({"my model é.py": "c\n"})
    second = run_app(app, RUN + "patch=false")["dir"]
    assert cli("diff", first, second, code=1) == "code: my model é.py differs\n"
    assert (
        f"patch      {first}/changes.patch" in cli("show", first)
        and not Path(second, "changes.patch").exists()
    )

    git(app, "checkout", ".")
    git(app, "apply", f"{first}/changes.patch")
    assert (app.read("my model é.py"), app.read("data.bin")) == ("b\n", "\0\1")
    commit(app.write({"same.py": "c\n"}))
    app.write({"data.bin": os.urandom(2**20)})
    assert "larger than 1 MiB" in app.python("app.py", RUN + f"resume='{first}'").stdout
    assert [path.parent.name for path in Path(first).rglob("changes.patch")] == ["1"]
    assert cli("diff", first, code=1).splitlines()[1:] == ["code: data.bin differs", "code: same.py differs"]

    record = record_in(second)
    del record["git"]["changed"]  # as the first release wrote it
    Path(second, "run.json").write_text(json.dumps(record))
    assert "uncommitted changes that were not recorded" in cli("diff", second, f"{first}/attempts/1", code=1)


def test_code_outside_a_repository(app, cli):
    first, second = run_app(app)["dir"], run_app(app.write({"app.py": f"{APP}# edited\n"}))["dir"]
    assert cli("diff", first, second, code=1) == "code: app.py differs\n"


def test_the_commit_is_the_apps_though_a_library_wraps_its_task(app):
    wrappers = """
        import functools
        def tidy(task): return functools.wraps(task)(lambda cfg: task(cfg))
        def bare(task): return lambda cfg: task(cfg)
    """
    library = type(app)(app.root.parent / "library").write({"wrappers.py": wrappers})
    commit(library)
    for wrapper in ("tidy", "bare"):
        own = commit(
            app.write(
                {"app.py": "import wrappers" + APP.replace("def main", f"@wrappers.{wrapper}\ndef main")}
            )
        )
        assert (
            record_in(run_app(app, "-cp", app.root, env={"PYTHONPATH": str(library.root)})["dir"])["git"][
                "commit"
            ]
            == own
        )


def test_the_command_of_a_sweeps_job_has_no_sweep_in_it(app, cli):
    """Hydra 1.4 has replaced an alias by the time that a hook sees the overrides."""
    key = "rate" if HYDRA_1_4 else "lr"
    make_app(app, "hydra: {aliases: {rate: lr}}" if HYDRA_1_4 else "")
    job = seen_in(app.python("app.py", "-m", f"{key}=1,2").stdout)[1]
    again = subprocess.check_output(["sh", "-c", cli("resume", job["dir"])], text=True)
    assert seen_in(again) == [{**job, "resumed": True}]
