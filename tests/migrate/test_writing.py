import errno
import itertools
import json
import os
import signal
from pathlib import Path

import pytest

from cfgkit import CfgkitError
from cfgkit.migrate.changes import FileChange
from cfgkit.migrate.write import writing
from cfgkit.migrate.write.checks import exclusive, write_obstacles
from tests.conftest import Project as Folder
from tests.migrate.tools import APP, CONFIG, command, migrate, snapshot

FILES = {
    "app.py": APP,
    "conf/config.yaml": "defaults:\n  - agent: a\n  - task: x\n    optional: true\nlr: ${agent.params.lr}\n",
    "conf/agent/a.yml": "agent:\n  class: lib.Agent\n  params:\n    lr: 1\n",
}
KILLED = """
import os, signal, sys
from cfgkit.cli import main
calls, replace = iter(range(int(sys.argv[1]))), os.replace
def dying(source, target):
    if ".cfgkit-migration" not in str(target) and next(calls, None) is None:
        os.kill(os.getpid(), signal.SIGKILL)
    replace(source, target)
os.replace = dying
main(["migrate", ".", "--write", "--no-verify"])
"""
OLD = {"a.py": "old a\n", "conf/b.yml": "old b\n", "conf/z.yaml": "old z\n"}


def changes(root):
    """An edit, a rename, a file in new folders, a file in an old folder, and one more edit."""
    return [
        FileChange(root / "a.py", root / "a.py", b"old a\n", b"new a\n", ()),
        FileChange(root / "conf/b.yml", root / "conf/b.yaml", b"old b\n", b"new b\n", ()),
        FileChange(root / "conf/x/y/.gitkeep", root / "conf/x/y/.gitkeep", None, b"", ()),
        FileChange(root / "added.py", root / "added.py", None, b"added\n", ()),
        FileChange(root / "conf/z.yaml", root / "conf/z.yaml", b"old z\n", b"new z\n", ()),
    ]


@pytest.fixture
def root(project):
    return project.write(OLD).root


def interrupt(root, monkeypatch):
    """Leave the project as a process would that is killed just before it removes the journal."""
    unlink = Path.unlink

    def dying(path, **options):
        if path.name == "journal.json":
            raise KeyboardInterrupt
        unlink(path, **options)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "unlink", dying)
        patch.setattr(writing, "roll_back", lambda root: None)
        writing.write(root, changes(root))
    assert writing.was_interrupted(root)


@pytest.fixture(params=["renamed", "overwritten"])
def way(request, monkeypatch):
    if request.param == "overwritten":
        monkeypatch.setattr(writing, "_copy_owner", lambda model, path: False)


def test_all_changes_are_written_and_nothing_else_stays(root, way):
    os.utime(root / "a.py", (1, 1))
    writing.write(root, changes(root))
    files = {str(path): content for path, content in snapshot(root).items() if content is not None}
    assert files == {
        "a.py": b"new a\n",
        "conf/b.yaml": b"new b\n",
        "conf/z.yaml": b"new z\n",
        "conf/x/y/.gitkeep": b"",
        "added.py": b"added\n",
    }
    assert not (root / writing.STAGE).exists()
    assert (root / "a.py").stat().st_mtime > 1  # or Python would keep using the old bytecode


@pytest.mark.parametrize("failure", [OSError(errno.ENOSPC, "No space left on device"), KeyboardInterrupt()])
def test_a_failure_at_any_step_leaves_the_project_as_it_was(root, monkeypatch, failure, way):
    before = snapshot(root)
    for step in itertools.count():
        calls = itertools.count()

        def failing(real, step=step, calls=calls):
            def call(*arguments):
                if next(calls) == step:
                    raise failure
                return real(*arguments)

            return call

        with monkeypatch.context() as patch:
            for name in ("replace", "fsync"):
                patch.setattr(os, name, failing(getattr(os, name)))
            try:
                writing.write(root, changes(root))
                break
            except (CfgkitError, KeyboardInterrupt):
                assert snapshot(root) == before
    assert step > len(changes(root)) * 2 and snapshot(root) != before


@pytest.mark.parametrize("renames", [0, 1])
def test_after_a_hard_kill_a_rerun_finishes(project, tmp_path, capsys, renames):
    clean = Folder(tmp_path / "clean").write(FILES)
    migrate(clean, target="1.4")
    project.write(FILES).python("-c", KILLED, renames, code=-signal.SIGKILL)
    code, _, errors = command(capsys, project.root)
    assert code == 2 and "interrupted" in errors
    assert command(capsys, project.root, "--write", "--to", "1.4")[0] == 0
    assert snapshot(project.root) == snapshot(clean.root)


def test_rolling_back_undoes_every_kind_of_change(root, monkeypatch, way):
    (root / "conf/x").mkdir()  # empty, but the user's
    before = snapshot(root)
    interrupt(root, monkeypatch)
    writing.roll_back(root)
    assert snapshot(root) == before


@pytest.mark.parametrize("left", [b"", b"new", b"old", None])
def test_a_half_overwritten_file_is_restored(root, monkeypatch, left):
    monkeypatch.setattr(writing, "_copy_owner", lambda model, path: False)
    interrupt(root, monkeypatch)
    (root / "a.py").unlink()
    if left is not None:
        (root / "a.py").write_bytes(left)
    writing.roll_back(root)
    assert (root / "a.py").read_bytes() == b"old a\n"


def test_rolling_back_keeps_what_the_user_wrote_since(root, monkeypatch, way):
    interrupt(root, monkeypatch)
    (root / "added.py").write_text("mine")
    (root / "conf/z.yaml").write_text("mine")
    with pytest.raises(CfgkitError, match=r"z.yaml: was edited after.*4\.old"):
        writing.roll_back(root)
    assert (root / "added.py").read_text() == (root / "conf/z.yaml").read_text() == "mine"
    assert (root / writing.STAGE / "4.old").read_text() == "old z\n"


def test_rolling_back_keeps_a_new_file_under_a_renamed_files_old_name(root, monkeypatch):
    interrupt(root, monkeypatch)
    (root / "conf/b.yml").write_text("mine")
    with pytest.raises(CfgkitError, match="was edited after"):
        writing.roll_back(root)
    assert (root / "conf/b.yml").read_text() == "mine"


def test_a_journal_of_the_first_release_is_rolled_back(project):
    digest = writing._digest(b"new")
    journal = [{"path": "a.py", "new_path": "a.py", "new_folder": None, "digest": digest}]
    project.write(
        {"a.py": "new", f"{writing.STAGE}/0.old": "old", f"{writing.STAGE}/journal.json": json.dumps(journal)}
    )
    added = {"path": "x/.gitkeep", "new_path": "x/.gitkeep", "new_folder": "x", "digest": digest}
    project.write({"x/.gitkeep": "new", f"{writing.STAGE}/journal.json": json.dumps([*journal, added])})
    writing.roll_back(project.root)
    assert snapshot(project.root) == {Path("a.py"): b"old"}


@pytest.mark.parametrize("paths", [("../out.py", "a.py"), ("a.py", "../out.py"), (None, None)])
def test_a_damaged_journal_changes_nothing(project, paths):
    journal = [{"path": paths[0], "new_path": paths[1], "new_folder": None, "digest": ""}]
    project.write({f"{writing.STAGE}/0.old": "old", f"{writing.STAGE}/journal.json": json.dumps(journal)})
    before = snapshot(project.root.parent)
    with pytest.raises(CfgkitError, match="journal is damaged"):
        writing.roll_back(project.root)
    assert snapshot(project.root.parent) == before


def test_a_staging_folder_that_is_not_ours_is_left_alone(root, tmp_path):
    (root / writing.STAGE).symlink_to(Folder(tmp_path / "other").write({"kept": "1"}).root)
    with pytest.raises(CfgkitError, match="cannot be created"):
        writing.write(root, changes(root))
    with pytest.raises(CfgkitError, match="is a link"):
        writing.roll_back(root)
    assert (tmp_path / "other/kept").exists()


def test_a_rename_never_overwrites(root, monkeypatch):
    (root / "conf/b.yaml").write_text("late")
    before = snapshot(root)
    with pytest.raises(CfgkitError, match=r"b.yaml: is in the way"):
        writing.write(root, changes(root))
    monkeypatch.setattr(writing, "write_obstacles", lambda *_: [])  # as if it appeared after that check
    with pytest.raises(CfgkitError, match=r"b.yaml: cannot write"):
        writing.write(root, changes(root))
    assert snapshot(root) == before


def test_a_file_system_without_hard_links_works(root, monkeypatch):
    def refuse(*_):
        raise OSError(errno.EPERM, "no links")

    monkeypatch.setattr(os, "link", refuse)
    writing.write(root, changes(root))
    assert (root / "conf/b.yaml").read_text() == "new b\n" and not (root / "conf/b.yml").exists()


def test_a_file_that_was_edited_meanwhile_stops_the_write(root):
    (root / "conf/z.yaml").write_text("mine")
    before = snapshot(root)
    with pytest.raises(CfgkitError, match="changed while"):
        writing.write(root, changes(root))
    assert snapshot(root) == before


def test_obstacles_are_told_before_anything_is_written(root, tmp_path):
    assert write_obstacles(root, changes(root)) == []
    (root / "a.py").chmod(0o444)
    os.link(root / "conf/z.yaml", tmp_path / "twin")
    (root / "conf").chmod(0o555)
    (root / "added.py").symlink_to(tmp_path / "outside.py")
    before = snapshot(root)
    found = [(Path(each.file).name, each.problem) for each in write_obstacles(root, changes(root))]
    assert [name for name, _ in found] == ["a.py", "conf", "added.py", "z.yaml"]
    for (_, problem), cause in zip(found, ["read-only", "folder", "leads outside", "hard link"], strict=True):
        assert cause in problem
    with pytest.raises(CfgkitError, match="read-only"):
        writing.write(root, changes(root))
    assert snapshot(root) == before


def test_a_project_that_is_read_only_as_a_whole_stops_only_those_who_cannot_write(root, monkeypatch):
    for path in (*root.rglob("*"), root):
        path.chmod(0o555)
    monkeypatch.setattr(os, "access", lambda path, mode: True)
    assert write_obstacles(root, changes(root)) == []
    monkeypatch.setattr(os, "access", lambda path, mode: path != root)  # the staging folder goes there
    assert [each.file for each in write_obstacles(root, changes(root)[4:])] == [str(root)]


def test_owner_and_group_stay(root):
    """Only root can make a file that is someone else's. Anyone else checks one of their own groups."""
    owner = (1234, 5678) if os.geteuid() == 0 else (os.geteuid(), max([os.getegid(), *os.getgroups()]))
    for path in (root, *root.rglob("*")):
        os.chown(path, *owner)
    (root / "a.py").chmod(0o2750)
    writing.write(root, changes(root))
    assert {(path.stat().st_uid, path.stat().st_gid) for path in root.rglob("*")} == {owner}
    assert (root / "a.py").stat().st_mode & 0o7777 == 0o2750


def test_a_colleagues_file_is_written_in_place_but_not_renamed(root, monkeypatch):
    def refuse(*_):
        raise PermissionError

    if os.geteuid() == 0:
        os.chown(root / "a.py", 1234, 5678)
        monkeypatch.setattr(os, "chown", refuse)
    else:
        monkeypatch.setattr(writing, "_copy_owner", lambda model, path: False)
    monkeypatch.setattr(os, "geteuid", lambda: 4321)
    [obstacle] = write_obstacles(root, changes(root))
    assert obstacle.file.endswith("b.yml") and "lose its owner" in obstacle.problem
    before = (root / "a.py").stat()
    writing.write(root, changes(root)[:1])
    assert (root / "a.py").read_text() == "new a\n" and (root / "a.py").stat()[:6] == before[:6]


def test_a_second_write_is_refused_while_the_first_lasts(root, tmp_path):
    before = snapshot(root)
    (tmp_path / "beside").mkdir()
    with exclusive(root):
        for folder in (root, root / "conf", tmp_path):
            with (
                pytest.raises(CfgkitError, match="another `cfgkit migrate --write`"),
                exclusive(folder),
            ):
                pass
        with exclusive(tmp_path / "beside"):
            assert snapshot(root) == before
    with exclusive(tmp_path):
        assert snapshot(root) == before


def test_nothing_outside_is_written(project, tmp_path):
    outside = Folder(tmp_path / "outside").write({"a.yaml": "m: {cls: a.B}\n"})
    project.write({"shared/b.yaml": "old"})
    (project.root / "out.yaml").symlink_to(outside.root / "a.yaml")
    (project.root / "in.yaml").symlink_to("shared/b.yaml")
    inner, outer = (
        FileChange(path, path, path.read_bytes(), b"new", ())
        for path in (project.root / "in.yaml", project.root / "out.yaml")
    )
    with pytest.raises(CfgkitError, match="leads outside"):
        writing.write(project.root, [inner, outer])
    writing.write(project.root, [inner])
    assert outside.read("a.yaml") == "m: {cls: a.B}\n"
    assert (project.root / "in.yaml").is_symlink() and project.read("shared/b.yaml") == "new"


def test_links_that_lead_outside_are_reported(project, tmp_path):
    outside = Folder(tmp_path / "outside").write({"a.yaml": "m: {cls: a.B}\n"})
    project.write({**CONFIG, "app.py": APP, "shared/b.yaml": "n: {cls: a.B}\n"})
    (project.root / "conf/linked").symlink_to(outside.root)
    (project.root / "conf/extra/out.yaml").symlink_to(outside.root / "a.yaml")
    (project.root / "conf/extra/in.yaml").symlink_to("../../shared/b.yaml")
    assert [finding.rule for finding in migrate(project)] == ["links", "links"]
    assert outside.read("a.yaml") == "m: {cls: a.B}\n"
    assert (project.root / "conf/extra/in.yaml").is_symlink() and "_target_" in project.read("shared/b.yaml")


def test_bom_line_ends_and_mode_stay(project):
    project.write({"g/a.yaml": "\ufeff# é\r\nm:\r\n  cls: a.B\r\n  params:\r\n    x: 1".encode()})
    (project.root / "g/a.yaml").chmod(0o640)
    migrate(project)
    assert project.read("g/a.yaml") == "\ufeff# @package _global_\r\n# é\r\nm:\r\n  _target_: a.B\r\n  x: 1"
    assert (project.root / "g/a.yaml").stat().st_mode & 0o777 == 0o640
