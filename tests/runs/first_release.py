"""Runs that commit da40a1f wrote, kept in first_release.json. To write them again:

git archive --prefix=old/ da40a1f | tar -x -C SCRATCH
python -m tests.runs.first_release SCRATCH
"""

import json
import os
import platform
import sys
from pathlib import Path

from tests.conftest import Project
from tests.runs.tools import APP, RUN, make_app

FILE = Path(__file__).with_suffix(".json")
FAIL = {"THEN": "assert cfg.lr != 2"}


def _of_this_machine(project):
    return {"<PROJECT>": str(project.root), "<PYTHON>": sys.executable, '"<HOST>"': f'"{platform.node()}"'}


def unpack(project):
    """As if the runs had been started in `project`."""
    for name, text in json.loads(FILE.read_text(encoding="utf-8")).items():
        for mark, value in _of_this_machine(project).items():
            text = text.replace(mark, value)
        if name.endswith("/latest"):
            (project.root / name).parent.mkdir(parents=True, exist_ok=True)
            (project.root / name).symlink_to(text)
        else:
            project.write({name: text.encode()})
    return make_app(project).write({"eval.py": APP})


def write(scratch):
    project = make_app(Project(scratch / "project")).write({"eval.py": APP})
    env = {"PYTHONPATH": str(scratch / "old"), **FAIL}
    for arguments in (
        ["app.py"],
        ["app.py"],
        ["eval.py"],
        ["app.py", "seed=1"],
        ["app.py", "+api_key=sk-12345", "lr=2"],
        ["app.py", "data=y", "hydra.output_subdir=null", RUN + "layout=parallel"],
        ["app.py", "-m", "lr=1,2"],
    ):
        project.python(*arguments, env=env, code=None)
    files = {}
    for path in sorted((project.root / "outputs").rglob("*")):
        if path.is_symlink() or path.is_file():
            text = os.readlink(path) if path.is_symlink() else path.read_text(encoding="utf-8")
            for mark, value in {**_of_this_machine(project), "<LIBRARIES>": _libraries()}.items():
                text = text.replace(value, mark)
            files[str(path.relative_to(project.root))] = text
    FILE.write_text(json.dumps(files, indent=1) + "\n", encoding="utf-8")


def _libraries():
    import hydra

    return str(Path(hydra.__file__).parents[1])


if __name__ == "__main__":
    write(Path(sys.argv[1]).resolve())
