import io
import json
import os
import pickle
import shutil
import zipfile

import pytest

from cfgkit import CfgkitError
from cfgkit.runs.checkpoints.newest import checked_pattern, matches_in, newest_whole
from cfgkit.runs.checkpoints.spare import Spare
from tests.runs.tools import RUN, make_app, record_in, run_app

with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
    archive.writestr("archive/data.pkl", "x" * 999)
ZIP = stream.getvalue()
HEADER = json.dumps({"w": {"data_offsets": [0, 8]}}).encode()
SAFETENSORS = len(HEADER).to_bytes(8, "little") + HEADER + bytes(8)


def newest(project, files, pattern="*", seconds=60):
    """`files` are saved in order, so many seconds apart."""
    project.write(files)
    for index, name in enumerate(files):
        os.utime(project.root / name, (index * seconds, index * seconds))
    found = newest_whole(matches_in(project.root, pattern))
    return found and str(found.path.relative_to(project.root))


@pytest.mark.parametrize(
    ("whole", "broken", "cause"),
    [
        ({"1.pt": ZIP}, {"2.pt": ZIP[:500]}, "2.pt: it is cut off"),
        ({"1.pt": ZIP}, {"2.pt": ZIP[:2]}, "2.pt: it is cut off"),
        ({"1.pt": "any format"}, {"2.pt": ""}, "2.pt: it is empty"),
        ({"1.pt": ZIP}, {"2.pt.tmp": ZIP}, "it is a draft"),
        ({"1.pkl": pickle.dumps([1])}, {"2.pkl": pickle.dumps([1])[:-1]}, "cut off"),
        ({"1.safetensors": SAFETENSORS}, {"2.safetensors": SAFETENSORS[:-1]}, "cut off"),
        ({"checkpoint-5/trainer_state.json": "{}"}, {"checkpoint-9/optimizer.pt": ZIP}, "has no trainer_state.json"),
        ({"checkpoint-5/trainer_state.json": "{}"}, {"checkpoint-9/trainer_state.json": "{"}, "trainer_state.json is cut off"),
        ({}, {"checkpoint-9/training_args.bin": ZIP}, "has no trainer_state.json"),
        ({"s1/net1.pt": ZIP, "s1/optim1.pt": ZIP, "s1/done": ""}, {"s2/net2.pt": ZIP}, "has no done"),
        ({"1.ckpt": pickle.dumps([1])}, {"2.ckpt": pickle.dumps([1])[:-1]}, "cut off"),
        ({"s1/rank0.pt": ZIP, "s1/rank1.pt": ZIP}, {"s2/rank0.pt": ZIP}, "has no rank1.pt"),
        ({}, {"s2/model-01-of-02.bin": ZIP}, "has no full set of model-#-of-02.bin"),
        ({"s1/net.pt": ZIP, "s1/state.json": "{}"}, {"s2/net.pt": ZIP}, "has no state.json"),
        ({"a.ckpt/.metadata": "m"}, {"b.ckpt/__0_0.distcp": "d"}, "has no .metadata"),
    ],
)  # fmt: skip
def test_what_a_kill_leaves_is_passed_over(project, caplog, whole, broken, cause):
    assert newest(project, whole | broken) == next((name.partition("/")[0] for name in whole), None)
    assert cause in caplog.text


@pytest.mark.parametrize(
    ("names", "seconds", "expected"),
    [
        ("epoch_11.pt epoch_9.pt", 0.01, "epoch_11.pt"),
        ("epoch_11.pt epoch_9.pt", 0, "epoch_11.pt"),
        ("epoch_11.pt epoch_9.pt", 60, "epoch_9.pt"),
        ("epoch=11-step=110.pt epoch=9-step=90.pt", 0.01, "epoch=11-step=110.pt"),
        ("loss=0.31.pt loss=0.2.pt", 0.01, "loss=0.2.pt"),
        ("fold2_3.pt fold1_9.pt", 0.01, "fold1_9.pt"),
        ("a_11.pt b_9.pt", 0.01, "b_9.pt"),
        ("checkpoint-1000/w.bin checkpoint-500/w.bin", 0.01, "checkpoint-1000"),
        ("1.pt plots/a.png config.json .cfgkit/resume", 60, "1.pt"),
    ],
)
def test_the_time_decides_unless_it_is_too_close(project, names, seconds, expected):
    assert newest(project, dict.fromkeys(names.split(), "w"), seconds=seconds) == expected


@pytest.mark.parametrize("report", ["eval.csv", "samples.npy", "scores.json", "best_metadata.json"])
def test_a_report_beside_an_older_checkpoint_is_no_part_of_it(project, report):
    assert newest(project, {"s1/net.pt": ZIP, f"s1/{report}": "1", "s2/net.pt": ZIP}) == "s2"


@pytest.mark.parametrize("protocol", [2, 4])
def test_a_pickle_with_raw_numbers_after_it_is_whole(project, protocol):
    assert newest(project, {"1.pt": pickle.dumps(0x1950A86A20F9469CFC6C, protocol) + b"tensors"}) == "1.pt"


def test_a_fold_is_no_shard(project):
    assert newest(project, {"s1/model-fold-2-of-5.pt": ZIP}) == "s1"


def test_patterns(project):
    (project.root / "last.ckpt").symlink_to("gone")
    files = dict.fromkeys(["b.ckpt", "a.ckpt", "deep/c.ckpt"], "w")
    assert [newest(project, files, each) for each in ("*.ckpt", "**/*.ckpt", "*.pt")] == [
        "a.ckpt",
        "deep/c.ckpt",
        None,
    ]
    for pattern in ("", "/x", "../*", "**.ckpt"):
        with pytest.raises(CfgkitError, match="is no pattern"):
            checked_pattern(pattern)


def test_the_spare_stands_in_only_for_the_newest_state(project):
    spare = Spare(project.root)
    newest(project, {"best.ckpt": "w", ".cfgkit/resume": "w"})
    assert [spare.newest_for(each).name for each in ("*.ckpt", "best*.ckpt")] == ["resume", "best.ckpt"]
    assert spare.newest_for("*.onnx") is None
    project.write({"later.ckpt": "w"})
    assert spare.newest_for("*.ckpt").name == "later.ckpt"


def test_a_pinned_spare_yields_only_to_what_the_next_attempt_saves(project):
    spare = Spare(project.root)
    newest(project, {".cfgkit/resume": "w", "export.ckpt": "w"})
    spare.mark(is_pinned=True)
    assert spare.newest_for("*.ckpt").name == "resume"
    spare.go_on()
    assert spare.newest_for("*.ckpt").name == "resume"
    project.write({"next.ckpt": "w"})
    os.utime(project.root / "next.ckpt", (later := spare.path.stat().st_mtime + 60, later))
    assert spare.newest_for("*.ckpt").name == "next.ckpt"


def test_the_start_the_best_and_the_id_outlast_a_move(project):
    make_app(
        project,
        "ckpt: ${cfgkit.checkpoint:'*.pt',base.pt}\nbest: ${cfgkit.best_checkpoint:}\nid: ${cfgkit.run_id:}\n",
    )
    early = "+hydra.job.env_set.TRACKER_ID=${cfgkit.run_id:}"
    check = "run = cfgkit.current_run(); assert cfg.id == run.id == os.environ['TRACKER_ID']\n"
    first = (
        check
        + "assert (cfg.ckpt, cfg.best) == ('base.pt', None); (run.models / '1.pt').write_text('w'); run.mark_best(run.models / '1.pt')"
    )
    identity = record_in(run_app(project, early, then=first)["dir"])["id"]
    shutil.move(project.root / "outputs", project.root / "archive")
    later = check + f"assert cfg.ckpt == cfg.best == str(run.models / '1.pt') and run.id == {identity!r}"
    seen = run_app(project, early, RUN + "root=archive", RUN + "resume=latest", then=later)
    assert f"best       {seen['models']}/1.pt" in project.cfgkit("runs", "show", seen["dir"]).stdout
    assert record_in(run_app(project, early, then=first)["dir"])["id"] != identity

    def sweep(*more):
        project.python("app.py", "-m", "lr=1,2", early, *more, env={"THEN": check})
        return [record_in(each.parent)["id"] for each in sorted(project.root.glob("outputs/*/2*/*/run.json"))]

    assert len(set(ids := sweep())) == 2 and sweep(RUN + "resume=latest") == ids
