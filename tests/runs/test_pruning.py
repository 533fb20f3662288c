"""`prune` deletes what was asked for, and never the only copy of a result by mistake."""

import os
import re
import shutil
from pathlib import Path

import pytest

from cfgkit import CfgkitError
from cfgkit.runs.directory.locks import Lock
from cfgkit.runs.query.deleting import delete_run
from cfgkit.runs.query.listing import find_runs
from tests.runs.stored import edit
from tests.runs.tools import doomed_in, record_in

LONG_AGO = "2001-01-01T00:00:00+00:00"
EVERYTHING = ("--keep-last", "0")


def test_keep_last_counts_each_experiment_and_seed(store, cli):
    def add(**config):
        return store.add(
            config={"lr": 1, "seed": 0, "workers": 0, **config}, settings={"exclude": ["workers"]}
        )

    first, second, _ = add(), add(workers=1), add()
    add(lr=2), add(seed=1), store.add(config={"lr": 1, "seed": 0}, script="/eval.py")
    assert doomed_in(cli("prune", "--keep-last", "1")) == [first, second]
    assert doomed_in(cli("prune", "--keep-last", "2")) == [first]
    edit(second, ended=LONG_AGO)
    assert doomed_in(cli("prune", "--keep-last", "1", "--older-than", "1w")) == [second]


def test_a_run_that_changed_between_attempts_is_no_repeat_of_either_config(store, cli):
    store.add(config={"lr": 1}), store.add(config={"lr": 2}), store.add(config={"lr": 1})
    store.add(config={"lr": 2}, settings={"resume": "latest"})
    assert doomed_in(cli("prune", "--keep-last", "1")) == []


def test_the_jobs_of_a_sweep_are_no_repeats(store, cli):
    jobs = [
        store.add(line, settings={"exclude": ["epochs"]}, sweep={"job": 0})
        for line in ("epochs=1", "epochs=2", "epochs=1")
    ]
    assert doomed_in(cli("prune", "--keep-last", "1")) == jobs[:1]


def test_a_failed_repeat_does_not_replace_the_last_result(store, cli):
    older, last, failed, _ = store.add(), store.add(), store.add(status="failed"), store.add(status="failed")
    output = cli("prune", "--keep-last", "1")
    assert doomed_in(output) == [older, failed] and f"{last}: it is the last completed run" in output


def test_nor_the_last_reported_one_if_no_run_completed(store, cli):
    older, last = (store.add(status="interrupted", reported={"loss": 1}) for _ in range(2))
    store.add(status="failed")
    output = cli("prune", "--keep-last", "1")
    assert doomed_in(output) == [older] and f"{last}: it is the last run of its experiment that has" in output


def test_only_a_completed_attempt_spares_a_failed_run(store, cli):
    for line, statuses in {
        "a=1": ("completed", "failed", "failed"),
        "a=2": ("failed", "failed"),
        "a=3": ("completed", "completed"),
    }.items():
        for attempt, status in enumerate(statuses):
            store.add(line, status=status, settings={"resume": "latest" if attempt else None})
    output = cli("prune", *EVERYTHING)
    assert [Path(each).parent.name for each in doomed_in(output)] == ["c_a-2", "c_a-3"]
    assert "its attempt 1 completed" in output


def test_keep_best_ranks_across_experiments(store, cli):
    low, middle, high = (store.add(f"lr={loss}", result={"acc": 1, "loss": loss}) for loss in (1, 2, 3))
    bare = store.add("lr=4", result={"acc": 1})
    best = ("prune", "--result", "loss", "--keep-best")
    output = cli(*best, "1", "--lowest")
    assert doomed_in(output) == [middle, high] and f"{bare}: it has no result loss" in output
    assert f"{low}: it is number 1 by result loss, with 1" in output
    assert doomed_in(cli(*best, "2", "--highest")) == [low]
    assert doomed_in(cli(*best, "0", "--highest")) == [low, middle, high]
    assert doomed_in(cli(*best, "1", "--lowest", "--override", "lr=[23]")) == [high]
    assert doomed_in(cli(*best, "1", "--lowest", "--keep-last", "1")) == []
    assert doomed_in(cli("prune", "--keep-best", "1", "--highest")) == [
        low,
        middle,
        high,
    ]  # the later of equals

    shutil.copytree(low, store.root / "copy")
    assert doomed_in(cli(*best, "2", "--lowest")) == [high]
    edit(middle, ended=LONG_AGO), edit(high, ended=LONG_AGO)
    assert doomed_in(cli(*best, "1", "--lowest", "--older-than", "1d")) == [high]
    edit(low, status="running", host="node9")  # its result may still get worse
    assert doomed_in(cli(*best, "1", "--lowest")) == [high]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "nothing says which runs"),
        (["--keep-best", "1"], "add --lowest or --highest"),
        (["--lowest", "--name", "*"], "add --keep-best N"),
        (["--result", "a", "--name", "*"], "add --keep-best N"),
        (["--keep-best", "1", "--lowest"], "choose one with --result: a, b"),
        (["--keep-best", "1", "--lowest", "--result", "c"], "no run has the result 'c'"),
    ],
)
def test_an_unclear_request_deletes_nothing(store, cli, arguments, message):
    store.add(result={"a": 1}), store.add(result={"b": 1})
    assert message in cli("prune", *arguments, "--yes", code=2) and len(cli.rows()) == 2


@pytest.mark.parametrize("place", ["for-the-paper", "c/for-the-paper", "paper/{}", "paper/c/{}", "{}"])
def test_a_copy_stays_and_does_not_replace_its_original(store, cli, place):
    original = Path(store.add())
    copy = shutil.copytree(original, store.root / place.format(original.name))
    output = cli("prune", "--keep-last", "1")
    assert doomed_in(output) == [] and f"{copy}: it was copied, moved or renamed" in output
    store.add(settings={"resume": str(copy)})
    assert doomed_in(cli("prune", *EVERYTHING)) == [str(original)]
    moved = store.root.rename(store.root.with_name("moved"))
    for root in (moved, moved / "c"):
        assert doomed_in(cli("prune", root, *EVERYTHING)) == [str(moved / "c" / original.name)]


def test_a_renamed_run_stays_though_it_is_named_as_the_root(store, cli):
    renamed = Path(store.add()).rename(store.root / "c/best")
    assert doomed_in(cli("prune", renamed, *EVERYTHING)) == doomed_in(cli("prune", *EVERYTHING)) == []


def test_the_space_that_is_freed(store, cli):
    directory = Path(store.add(settings={"layout": "parallel"}))
    models = Path(str(directory).replace("/outputs/log/", "/outputs/models/"))
    for name in ("a", "linked elsewhere"):
        (models / name).write_bytes(bytes(2 * 10**6))
    os.link(models / "a", models / "b"), os.link(models / "linked elsewhere", store.root / "kept")
    (models / "c").symlink_to(store.root / "kept")
    assert (
        re.search(r"would free 2\.\d MB\nwould delete 1 run; add --yes\n$", cli("prune", *EVERYTHING))
        and models.exists()
    )
    assert re.search(r"freed 2\.\d MB\ndeleted 1 run\n$", cli("prune", *EVERYTHING, "--yes"))
    assert os.listdir(store.root) == ["kept"]


@pytest.mark.parametrize(
    "reason",
    [
        "may be alive",
        "is locked",
        "held other files",
        "no readable record",
        "working directory",
        "another run stands",
        "a link leads",
    ],
)
def test_what_is_never_deleted(store, cli, monkeypatch, reason):
    directory = Path(store.add(settings={"layout": "parallel"}))
    lock = Lock(directory, "sweep.json")
    if reason == "may be alive":
        edit(directory, status="running", host="node9")
    elif reason == "is locked":
        lock.acquire()
        reason = "may be alive"
    elif reason == "held other files":
        edit(directory, exclusive=False)
    elif reason == "no readable record":
        edit(directory, format=2)
    elif reason == "working directory":
        monkeypatch.chdir(directory)
    elif reason == "another run stands":
        shutil.copytree(directory, str(directory / "inner").replace("/outputs/log/", "/outputs/web/"))
    else:
        (store.root / "web").symlink_to((store.root / "web").rename(store.root.with_name("elsewhere")))
    output = cli("prune", store.root / "log", *EVERYTHING, "--yes")
    lock.release()
    assert reason in output and output.endswith("deleted 0 runs\n") and (directory / "run.json").exists()


def test_a_run_that_is_resumed_while_prune_works_stays(store):
    directory = Path(store.add())
    [listed] = find_runs(store.root)
    lock = Lock(directory, "run.json")
    lock.acquire()
    with pytest.raises(CfgkitError, match="has just been resumed"):
        delete_run(listed, store.root)
    lock.release()
    store.add(settings={"resume": "latest"})
    with pytest.raises(CfgkitError, match="has just been resumed"):
        delete_run(listed, store.root)
    assert (directory / "models/config.json").exists()


def test_latest_moves_to_the_last_run_that_is_left(store, cli):
    _, kept, failed = store.add(), store.add(), Path(store.add(status="failed"))
    (store.root / "precious").mkdir(), (store.root / "precious/file").touch()
    (failed / "link").symlink_to(store.root / "precious")
    cli("prune", "--status", "failed", "--yes")
    assert str((store.root / "c/latest").resolve()) == kept and (store.root / "precious/file").exists()


def test_a_killed_run_is_as_old_as_its_newest_file(store, cli):
    directory = Path(store.add())
    edit(directory, status="running", started=LONG_AGO, ended=None)
    for file in directory.rglob("*"):
        os.utime(file, (10**9, 10**9))
    assert doomed_in(cli("prune", "--older-than", "7d")) == [str(directory)]
    (directory / "models/new.ckpt").touch()
    assert doomed_in(cli("prune", "--older-than", "7d")) == []


@pytest.mark.parametrize("stays_for", [None, "a file", "a lock", "being the root's parent"])
def test_a_sweeps_directory_goes_with_its_last_job(store, cli, stays_for):
    sweep = Path(store.add(filename="sweep.json"))
    job = Path(store.add("lr=1")).rename(sweep / "0_lr-1")
    edit(job, home=str(job), sweep={"name": "c", "job": 0})
    lock = Lock(sweep, "sweep.json")
    if stays_for == "a file":
        (sweep / "summary.csv").touch()
    elif stays_for == "a lock":
        lock.acquire()
    cli("prune", job if stays_for == "being the root's parent" else store.root, *EVERYTHING, "--yes")
    lock.release()
    assert not job.exists() and sweep.parent.exists() == (sweep / "sweep.json").exists() == bool(stays_for)


def test_only_empty_folders_inside_the_root_are_tidied_away(store, cli):
    store.add(settings={"layout": "parallel"})
    assert cli("prune", store.root / "log", "--name", "c", "--yes").endswith("deleted 1 run\n")
    assert [os.listdir(store.root / tree) for tree in ("log", "models")] == [[], ["c"]]
    assert cli("prune", "--override", "lr", "--yes") == "deleted 0 runs\n"


def test_a_latest_link_that_leads_to_another_run_stays(store, cli):
    _, chosen, _ = store.add(status="failed"), store.add(), store.add()
    link = store.root / "c/latest"
    link.unlink(), link.symlink_to(Path(chosen).name)
    cli("prune", "--status", "failed", "--yes")
    assert str(link.resolve()) == chosen
    link.unlink()
    assert cli("prune", *EVERYTHING, "--yes").endswith("deleted 2 runs\n")


def test_a_run_in_the_apps_own_directory_is_known_by_its_path(store, cli):
    home = store.root / "monday/10-00"
    home.parent.mkdir(parents=True)
    edit(Path(store.add()).rename(home), home=str(home))
    shutil.copytree(home, store.root / "10-00")
    assert doomed_in(cli("prune", *EVERYTHING)) == [str(home)]
    moved = store.root.rename(store.root.with_name("moved"))
    (moved / "monday").rename(moved / "tuesday")
    for root in (moved / "tuesday", moved / "tuesday/10-00"):
        assert doomed_in(cli("prune", root, *EVERYTHING)) == [str(moved / "tuesday/10-00")]


def test_a_job_of_a_renamed_sweep_stays_though_the_root_has_moved_too(store, cli):
    job = store.root / "for-the-paper/0_lr-1"
    job.parent.mkdir(parents=True)
    edit(
        Path(store.add("lr=1")).rename(job), home="/old/c_lr-sweep/then/0_lr-1", sweep={"name": "c_lr-sweep"}
    )
    assert doomed_in(cli("prune", job.parent, *EVERYTHING)) == []


def test_a_run_with_an_unknown_earlier_attempt_is_no_repeat(store, cli):
    for run in (store.add(), store.add()):
        edit(run, identities=[None, *record_in(run)["identities"]])
    output = cli("prune", "--keep-last", "1")
    assert doomed_in(output) == [] and output.count("too old to tell") == 2
