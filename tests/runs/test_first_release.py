"""What the first release stored still lists, shows, resumes and prunes."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.runs.first_release import unpack
from tests.runs.stored import edit
from tests.runs.tools import RUN, doomed_in, record_in, run_app, seen_in


@pytest.fixture
def old(project, cli):
    """The runs' directories, in the order in which first_release.py starts them."""
    unpack(project)
    names = ("first", "second", "eval", "seed_1", "secret", "parallel", "job_0", "job_1")
    return dict(zip(names, (row["dir"].replace("***", "sk-12345") for row in cli.rows()), strict=True))


def hidden(directory):
    return directory.replace("sk-12345", "***")


def test_a_secret_in_their_path_is_not_shown_and_the_shown_path_works(old, project, cli):
    shown = hidden(old["secret"])
    printed = [cli("list", "--format", form) for form in ("json", "csv")]
    printed += [cli("show", shown), cli("prune", "--status", "failed"), cli("diff", shown, code=2)]
    printed += [cli("show", f"{project.root}/outputs/config_api_key", code=2)]
    printed += [project.python("app.py", RUN + f"resume='{shown}'").stdout.partition("SEEN")[0]]
    assert [text for text in printed if shown not in text or "12345" in text] == []
    assert record_in(old["secret"])["attempt"] == 2
    run_app(project, RUN + f"resume='{old['secret']}'")  # by the real path, and without the override
    assert "12345" not in cli("list") + cli("show", shown)


def test_they_list_and_show(old, cli):
    assert "identities" not in record_in(old["first"])
    table, shown = cli("list", "--column", "lr"), cli("show", "config_api_key-***_lr-2")
    assert "config_api_key-***_lr-2" in table and "12345" not in table
    assert "status     failed" in shown and "12345" not in shown
    rows = cli.rows("--seeds", "--name", "config")
    assert sorted((row["differs"], row["seeds"]) for row in rows) == [("app.py", 2), ("eval.py", 1)]
    assert cli("diff", old["first"], old["eval"], code=1) == 'program: "app.py" -> "eval.py"\n'


def test_they_resume(old, project, cli):
    assert f"already completed, in {old['second']}" in project.python("app.py", RUN + "resume=auto").stdout
    assert run_app(project, RUN + "resume=latest")["dir"] == old["second"]
    assert doomed_in(cli("prune", "--keep-last", "1")) == []  # an old and a new record are never compared
    assert run_app(project, "+api_key=sk-12345", "lr=2", RUN + "resume=auto")["dir"] == old["secret"]
    assert "12345" not in cli("list")
    [seen] = seen_in(subprocess.check_output(["sh", "-c", cli("resume", "config_lr-sweep")], text=True))
    assert (seen["dir"], seen["resumed"]) == (old["job_1"], True)
    output = project.python("app.py", "-m", "lr=2,1", RUN + "resume=auto").stdout
    assert output.count("skipped") == 2 and "2 of 2 jobs completed" in output


def test_they_prune(old, project, cli):
    shutil.copytree(old["second"], project.root / "outputs/for-the-paper")
    shutil.copytree(old["parallel"], project.root / "outputs/without-hydras-files")
    assert doomed_in(cli("prune", "--keep-last", "1")) == [old["first"]]
    assert doomed_in(cli("prune", "--status", "failed")) == [hidden(old["secret"]), old["job_1"]]
    (project.root / "outputs").rename(project.root / "moved")
    assert cli("prune", "moved", "--keep-last", "0", "--yes").endswith("deleted 8 runs\n")
    assert sorted(path.name for path in Path("moved").iterdir()) == ["for-the-paper", "without-hydras-files"]


@pytest.mark.parametrize(
    "doubt", ["edited", "no config", "no program", "environment", "a file", "resumed after an edit"]
)
def test_prune_keeps_what_it_cannot_take_for_a_repeat(old, cli, doubt):
    first, second = Path(old["first"]), Path(old["second"])
    if doubt == "edited":
        (first / ".hydra/config.yaml").write_text("lr: 5\nseed: 0\ndata: x\nout: ${cfgkit.dir:models}\n")
    for run in (first, second):
        if doubt == "no config":
            (run / ".hydra/config.yaml").unlink()
            (run / "models/config.json").unlink()
        elif doubt == "no program":
            (run / "run.json").write_text(json.dumps({**record_in(run), "program": ["python", "-c", "..."]}))
        elif doubt == "environment":
            (run / ".hydra/config.yaml").write_text("lr: ${oc.env:LR}\n")
        elif doubt == "a file":
            (run / ".hydra/config.yaml").write_text("model: ${cfgkit.load:model.json}\n")
        elif doubt == "resumed after an edit":
            (run / "attempts/1").mkdir(parents=True)
            (run / "attempts/1/config.json").write_text('{"lr": 5}')
    output = cli("prune", "--keep-last", "1")
    assert doomed_in(output) == [] and ("too old to tell" in output) == (doubt != "edited")


def test_copies_of_their_jobs_stay(old, project, cli):
    job = Path(old["job_0"])
    shutil.copytree(job, job.with_name("0_for-the-paper"))
    shutil.rmtree(job / ".hydra")  # which notes where it was started
    for place in (job.with_name("for-the-paper"), project.root / "outputs" / job.name):
        shutil.copytree(job, place)
    assert doomed_in(cli("prune", "--override", "lr=1")) == [old["job_0"]]


def test_their_overrides_tell_them_apart_even_if_the_configs_agree(old, cli):
    edit(old["first"], overrides=["data=x"])
    assert doomed_in(cli("prune", "--keep-last", "1")) == []
