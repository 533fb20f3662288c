"""`--run` changes no real file, and compares what the program prints."""

import os
import re

import pytest

from cfgkit.migrate.prove.trace import confinement, copies
from cfgkit.migrate.prove.trace.printed import compare_lines
from tests.migrate.prove.interpreters import stock_python
from tests.migrate.tools import command, main_app, snapshot

pytestmark = pytest.mark.skipif(confinement.landlock_version() < 3, reason="no Landlock")
LARGE = b"x" * 2**21


def tried(capsys, project, body, *flags, run="python app.py"):
    app = (
        main_app("'conf', 'config', '1.2'", f"cfg.a\n{body}", "import os, random, tempfile, time")
        + "main()\n"
    )
    project.write({"app.py": app, "conf/config.yaml": "a: 1\n"})
    code, output, errors = command(
        capsys, project.root, "--verify", stock_python("1.3"), "--run", run, *flags
    )
    return code, output + errors


@pytest.fixture
def outside(project, tmp_path, monkeypatch):
    monkeypatch.setattr(copies, "LINKED_BYTES", 2**20)
    (tmp_path / "real").mkdir()
    (tmp_path / "real/best.ckpt").write_bytes(LARGE)
    project.write({"large/best.ckpt": LARGE})
    (project.root / "linked").symlink_to(tmp_path / "real")
    return tmp_path / "real"


@pytest.mark.parametrize(
    "harm",
    ["open('large/best.ckpt', 'w')", "os.truncate('linked/best.ckpt', 0)", "os.remove('{real}/best.ckpt')"],
)
def test_a_refused_write_is_no_proof(project, capsys, outside, harm):
    code, said = tried(capsys, project, harm.format(real=outside))
    assert code == 2 and re.search(
        r"proves nothing, as a write to \S*(my project/large|real)/best.ckpt was refused", said
    )
    assert (project.root / "large/best.ckpt").read_bytes() == (outside / "best.ckpt").read_bytes() == LARGE
    logs = re.search(r"What the runs printed is in (.*)", said)[1]
    assert "PermissionError" in open(f"{logs}/before-1.err").read()  # noqa: SIM115


def test_ordinary_training_lands_in_the_copy(project, capsys, outside):
    body = (
        "for folder in ('large', 'linked', tempfile.gettempdir()): open(f'{folder}/new', 'w').write('a')\n"
        "os.replace('large/new', 'large/best.ckpt'); open(os.devnull, 'w')\n"
        "import multiprocessing; multiprocessing.Lock()"
    )
    before = snapshot(outside), snapshot(project.root / "large")
    assert "0 differences" in tried(capsys, project, body)[1]
    assert (snapshot(outside), snapshot(project.root / "large")) == before


def test_an_allowed_write_is_real(project, capsys, outside):
    said = tried(capsys, project, "open('linked/new', 'w')", "--run-allow-write", outside)[1]
    assert "0 differences" in said and (outside / "new").exists()


def test_a_system_without_landlock_refuses(project, capsys, monkeypatch):
    monkeypatch.setattr(confinement, "landlock_version", lambda: 0)
    code, said = tried(capsys, project, "")
    assert code == 2 and "--run-allow-write /" in said
    assert "0 differences" in tried(capsys, project, "", "--run-allow-write", os.sep)[1]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("print('loss', 0.5, 'in', time.time())", "1 line compared"),
        ("print('loss', hydra.__version__)", "printed `loss 1.3"),
        ("print('step 1 loss', random.random())", "vary by themselves"),
        ("print('done')", "no printed line matches"),
    ],
)
def test_printed_lines(project, capsys, body, expected):
    assert (
        expected
        in tried(capsys, project, body, "--run-compare", "loss", "--run-python", stock_python("1.4"))[1]
    )


@pytest.mark.parametrize(
    ("olds", "new", "is_cut", "expected"),
    [
        ([["a 1.0", "b 2.0"], ["b 2.0", "a 1.0"]], ["b 2.0", "a 1.0"], False, (2, None)),
        ([["12:00:01 a 1.0"], ["12:00:01 a 1.0"]], ["12:00:09 a 1.0"], False, (1, None)),
        ([["a 1.0", "a 2.0"], ["a 1.0", "a 2.0"]], ["a 1.0"], False, (2, ("a 2.0", None))),
        ([["a 1.0", "a 2.0"], ["a 1.0", "a 2.0"]], ["a 1.0"], True, (1, None)),
        ([["a 1.0 t 0.1"], ["a 1.0 t 0.2"]], ["a nan t 0.3"], False, (1, ("a 1.0 t 0.1", "a nan t 0.3"))),
    ],
)
def test_what_counts_as_the_same_lines(olds, new, is_cut, expected):
    assert compare_lines(olds, new, is_cut) == expected


def test_an_apostrophe_starts_no_path(project, capsys):
    said = tried(capsys, project, """raise OSError("Couldn't open '/data/x': Permission denied")""")[1]
    assert "a write to /data/x was refused" in said


def test_a_part_that_fails_on_both_sides_is_a_finding(project, capsys, unmeasured):
    code, said = tried(
        capsys, project, "assert cfg.a == 1, 'bad a'", run="python app.py; python app.py a=2; true"
    )
    assert code == 1 and "fails before the migration too, so it proves nothing: AssertionError: bad a" in said


def test_a_list_that_became_a_tuple_differs(project, capsys):
    body = "setattr(cfg, 'a', eval('1, 2'))\nisinstance(cfg.a, list)"
    said = tried(capsys, project, body, "--run-python", stock_python("1.4"), "--write")
    assert said[0] == 2 and "TupleConfig" in said[1]


def test_no_bytecode_outlives_a_run(project, capsys, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPYCACHEPREFIX", str(tmp_path / "bytecode"))
    project.write({"part.py": ""})
    tried(capsys, project, "import part", "--run-allow-write", tmp_path)
    assert not list(tmp_path.rglob("part.*.pyc"))
