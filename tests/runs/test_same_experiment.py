"""What is outside the config, and still makes a run another experiment."""

import shutil
import subprocess

import pytest

from tests.runs.tools import APP, CONFIG, RUN, make_app, seen_in

AUTO = RUN + "resume=auto"


def test_other_files_for_a_glob(project):
    make_app(project, "files: ${cfgkit.glob:'*.csv'}\n").write({"a.csv": "1"})
    ran = [bool(seen_in(project.python("app.py", AUTO).stdout)) for _ in range(2)]
    project.write({"b.csv": "2"})
    assert ran == [True, False] and seen_in(project.python("app.py", AUTO).stdout)


@pytest.mark.parametrize("with_git", [True, False])
def test_another_projects_script_of_the_same_name(project, with_git):
    for name in ("one", "two"):
        project.write({f"{name}/app.py": f"{APP}# {name}\n", f"{name}/config.yaml": CONFIG})
        for words in (["init"], ["add", "."], ["commit", "-m", name]) if with_git else ():
            git = ["git", "-c", "user.name=a", "-c", "user.email=a@example.invalid", *words]
            subprocess.run(git, cwd=project.root / name, check=True, capture_output=True)
    shutil.copytree(project.root / "one", project.root / "copy")
    shared, top, ran = f"{RUN}root='{project.root}/runs'", project.root, []
    for name in ("one", "two", "copy"):
        project.root = top / name
        ran.append(bool(seen_in(project.python("app.py", AUTO, shared).stdout)))
    assert ran == [True, True, False]
