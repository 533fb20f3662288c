import os
import subprocess

import pytest

from cfgkit.migrate.read.files.finding_files import find_sources, ignored_by_git

KINDS = {
    "a b/train.py": ("", "PYTHON"),
    "bin/train": ("#!/usr/bin/env python3\n", "PYTHON"),
    "bin/run": ("#!/bin/bash -e\n", "SHELL"),
    "LICENSE": ("python\n", None),
    "n.ipynb": ("", "NOTEBOOK"),
    "Makefile": ("", "MAKE"),
    "Dockerfile.gpu": ("", "DOCKER"),
    "docs/index.rst": ("", "RST"),
    "README.md": ("", "MARKDOWN"),
    "requirements/gpu.txt": ("", "REQUIREMENTS"),
    "notes.txt": ("", None),
    "gpu.yml": ("name: x\ndependencies:\n- pip\n", "REQUIREMENTS"),
    "poetry.lock": ("", "LOCK"),
    "sweep.yaml": ("program: a.py\nparameters: {}\n", "YAML"),
    ".github/workflows/ci.yml": ("on: push\ndefaults: {}\njobs: {}\n", "YAML"),
    "conf/env.yaml": ("name: pong\n", None),
    "conf/config.yaml": ("defaults: []\nprogram: a\nparameters: 1\n", None),
    "._train.py": ("", None),
    "env/pyvenv.cfg": ("", None),
    "env/lib/x.py": ("", None),
    "outputs/1/.hydra/config.yaml": ("", None),
    "outputs/1/copy.py": ("", None),
}
IGNORING = {
    ".gitignore": "build/\n*_local.py\n!kept_local.py\n",
    "pkg/.gitignore": "/made.py\n",
    **dict.fromkeys(["a.py", "a_local.py", "kept_local.py", "build/lib/a.py", "pkg/made.py", "pkg/b.py"], ""),
}


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)


def found(root):
    return {path.relative_to(root).as_posix(): kind.name for path, kind in find_sources(root)}


def git(folder, *arguments):
    subprocess.run(["git", *arguments], cwd=folder, check=True, capture_output=True)


def test_kinds(tmp_path):
    write(tmp_path, {name: text for name, (text, _) in KINDS.items()})
    os.mkfifo(tmp_path / "pipe")
    assert found(tmp_path) == {name: kind for name, (_, kind) in KINDS.items() if kind}


@pytest.mark.parametrize("is_repository", [False, True])
def test_ignored_files_are_left_out(tmp_path, is_repository):
    write(tmp_path, IGNORING)
    if is_repository:
        git(tmp_path, "init")
    assert set(found(tmp_path)) == {"a.py", "kept_local.py", "pkg/b.py"}
    assert ignored_by_git(tmp_path)(tmp_path / "build/lib/conf/a.yaml")
    assert set(found(tmp_path / "pkg")) == {"b.py"}
    assert set(found(tmp_path / "build")) == set(found(tmp_path / "build/lib/..")) == {"lib/a.py"}
    assert set(found(tmp_path / "build/lib")) == {"a.py"}


def test_tracked_files_and_inner_repositories(tmp_path):
    write(
        tmp_path, {**IGNORING, "build/own.py": "", "sub/.gitignore": "x.py", "sub/x.py": "", "sub/y.py": ""}
    )
    git(tmp_path, "init")
    git(tmp_path / "sub", "init")
    git(tmp_path, "add", "--force", "build/own.py")
    assert set(found(tmp_path)) == {"a.py", "kept_local.py", "pkg/b.py", "build/own.py", "sub/y.py"}


def test_without_git_nothing_is_ignored(tmp_path, monkeypatch):
    write(tmp_path, IGNORING)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "build/lib/a.py" in found(tmp_path)
