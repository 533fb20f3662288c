import errno
import itertools
import os

import pytest

from cfgkit import CfgkitError
from cfgkit.legacy.settings import Settings
from cfgkit.migrate import writing
from cfgkit.migrate.plan import Plan
from cfgkit.migrate.project import Options, Project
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
main(["migrate", ".", "--write"])
"""


def changes(project):
    return Plan(Project(project.root, Options(Settings("hydra-0.11")))).changes


@pytest.mark.parametrize("failure", [OSError(errno.ENOSPC, "No space left on device"), KeyboardInterrupt()])
def test_a_failure_at_any_step_leaves_the_project_as_it_was(project, monkeypatch, failure):
    planned, before = changes(project.write(FILES)), snapshot(project.root)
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
                writing.write(project.root, planned)
                break
            except (CfgkitError, KeyboardInterrupt):
                assert snapshot(project.root) == before
    assert step > len(planned) * 2 and snapshot(project.root) != before


@pytest.mark.parametrize("renames", [0, 1])
def test_after_a_hard_kill_a_rerun_finishes(project, tmp_path, capsys, renames):
    clean = Folder(tmp_path / "clean").write(FILES)
    migrate(clean, target="1.4")
    project.write(FILES).python("-c", KILLED, renames, code=-9)
    code, _, errors = command(capsys, project.root)
    assert code == 2 and "interrupted" in errors
    assert command(capsys, project.root, "--write", "--to", "1.4")[0] == 0
    assert snapshot(project.root) == snapshot(clean.root)


def test_a_rename_never_overwrites(project):
    planned = changes(project.write(FILES))
    before = snapshot(project.write({"conf/agent/a.yaml": "late: 1\n"}).root)
    with pytest.raises(CfgkitError, match=r"a.yaml: cannot write"):
        writing.write(project.root, planned)
    assert snapshot(project.root) == before


def test_a_file_that_was_edited_meanwhile_stops_the_write(project):
    planned = changes(project.write(FILES))
    project.write({"app.py": APP + "# new\n"})
    with pytest.raises(CfgkitError, match="changed while"):
        writing.write(project.root, planned)


def test_nothing_outside_is_written(project, tmp_path):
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
