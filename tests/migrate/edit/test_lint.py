"""A project that passed ruff passes it after the migration, and still imports."""

import json
import subprocess
import sys

import pytest

from tests.migrate.read.scripts.tools import notebook
from tests.migrate.tools import command, snapshot

APP = """import hydra

from kit.build import build


@hydra.main("conf", "config", "1.3")
def main(cfg):
    print(build(cfg))
"""
BODY = "\n\n\ndef build(cfg):\n    return hydra.utils.instantiate(cfg.net, a=(%s,))\n"


def migrated(project, capsys, files, rules='select = ["E", "F", "I", "RUF100"]'):
    project.write(
        {
            "ruff.toml": f"[lint]\n{rules}\n",
            "app.py": APP,
            "conf/config.yaml": "net: {_target_: builtins.dict}\n",
            "kit/__init__.py": "",
            f"kit/{'p' * 70}.py": "",
            "kit/parts.py": "A = b = z = 1\n",
            **files,
        }
    )
    assert complaints(project) == ""
    command(capsys, project.root, "--write")
    assert "hydra_compat.instantiate" in project.read("kit/build.py")
    assert complaints(project) == ""


def complaints(project):
    ruff = [sys.executable, "-m", "ruff", "check", "-q", "--no-cache", "--output-format", "concise"]
    done = subprocess.run(ruff, cwd=project.root, capture_output=True, text=True)
    return done.stdout + done.stderr


@pytest.mark.parametrize(
    "code",
    [
        "import hydra\n\nfrom kit import parts" + BODY % "parts.b",
        "import hydra\n\nfrom . import parts" + BODY % "parts.b",
        "import hydra\n\nfrom kit import (\n    parts,\n)" + BODY % "parts.b",
        f"import hydra\n\nfrom kit import {'p' * 70}" + BODY % f"\n{'p' * 70}",
        "import hydra\n\nfrom kit.parts import b" + BODY % '{"hydra": b}',
    ],
)
def test_imports_stay_sorted_and_used(project, capsys, code):
    migrated(project, capsys, {"kit/build.py": code})


def test_a_licence_stays_in_one_piece(project, capsys):
    licence = "# Copyright\n#\n# Use it freely.\n"
    code = licence + "from kit.parts import b\nimport hydra" + BODY % "b"
    migrated(project, capsys, {"kit/build.py": code}, 'select = ["F"]')
    assert project.read("kit/build.py").startswith(licence)


@pytest.mark.parametrize("ignored", ["", '"E501"'])
def test_a_long_todo_passes_whether_or_not_lengths_are_checked(project, capsys, ignored):
    code = "import hydra\nfrom omegaconf import OmegaConf" + BODY % "OmegaConf.create(cfg.get('x', None))"
    code = code.replace("cfg.net, ", "cfg, ") + "\n\ndef grow(cfg):\n    cfg.net.size = (1, 2)\n"
    code += "\n\ndef load(path):\n    return hydra.utils.get_method(path), hydra.types.TargetConf\n"
    migrated(project, capsys, {"kit/build.py": code}, f'select = ["E", "RUF100"]\nignore = [{ignored}]')
    assert any(
        "TODO(cfgkit)" in line and len(line) > 88 for line in project.read("kit/build.py").splitlines()
    )
    before = snapshot(project.root)
    command(capsys, project.root, "--write")
    assert snapshot(project.root) == before


@pytest.mark.parametrize(
    "use",
    [
        "from kit.build import *\n\nhydra.main",
        "from kit.build import hydra",
        "import kit.build\n\nkit.build.hydra",
    ],
)
def test_an_import_that_another_file_takes_is_kept(project, capsys, use):
    files = {"kit/build.py": "import hydra" + BODY % "1", "other.py": f"{use}\n"}
    migrated(project, capsys, files, 'select = ["E9"]')
    assert subprocess.run([sys.executable, "other.py"], cwd=project.root).returncode == 0


@pytest.mark.parametrize(("further", "is_kept"), [("1", False), ("!echo {hydra.__version__}", True)])
def test_a_notebook_loses_an_import_that_no_magic_uses(project, capsys, further, is_kept):
    cells = notebook(
        "import hydra", "def build(cfg):\n    return hydra.utils.instantiate(cfg, a=(1,))", further
    )
    files = {"kit/build.py": "import hydra" + BODY % "1", "look.ipynb": cells, ".ignore": "*.ipynb"}
    migrated(project, capsys, files, 'select = ["E9"]')
    sources = ["".join(cell["source"]) for cell in json.loads(project.read("look.ipynb"))["cells"]]
    assert "hydra_compat.instantiate" in sources[1]
    assert ("import hydra" in sources[0].splitlines()) == is_kept
