import pytest

from cfgkit import CfgkitError
from cfgkit.migrate.changes import FileChange
from cfgkit.migrate.prove.trace import copies
from cfgkit.migrate.prove.trace.options import RunOptions
from tests.migrate.tools import snapshot

LARGE = "x" * 60


def test_large_things_are_linked_unless_they_hold_code_or_a_change(project, tmp_path, monkeypatch):
    monkeypatch.setattr(copies, "LINKED_BYTES", 100)
    names = [
        "data/a",
        "data/deep/b",
        "pkg/assets/a",
        "pkg/assets/b",
        "conf/a.yml",
        "conf/b.yaml",
        "small/a",
        "pkg/m.py",
    ]
    root = project.write(
        {**dict.fromkeys(names, LARGE), "weights": LARGE * 2, ".venv/pyvenv.cfg": "", ".venv/m.py": ""}
    ).root
    (root / "alias.py").symlink_to(root / "pkg/m.py")
    (root / "outside").symlink_to("../elsewhere")
    (root / "conf/a.yml").chmod(0o750)
    before, linked = snapshot(root), copies.find_linked(root)
    assert linked == [root / name for name in (".venv", "conf", "data", "pkg/assets", "weights")]
    copy = copies.ProjectCopy(root, tmp_path / "scratch/copy", linked, RunOptions())
    copy.renew(None)
    (copy.path / "left over").touch()
    copy.renew(
        [
            FileChange(root / "conf/a.yml", root / "conf/a.yaml", LARGE.encode(), b"renamed", ()),
            FileChange(root / "alias.py", root / "alias.py", LARGE.encode(), b"edited", ()),
        ]
    )
    assert snapshot(root) == before and not (copy.path / "left over").exists()
    assert sorted(path.name for path in (copy.path / "conf").iterdir()) == ["a.yaml", "b.yaml"]
    assert (copy.path / "conf/a.yaml").stat().st_mode & 0o777 == 0o750
    assert (copy.path / "alias.py").read_text() == (copy.path / "pkg/m.py").read_text() == "edited"
    assert (copy.path / "weights").read_text() == LARGE * 2 and not (copy.path / "data/deep").is_symlink()
    assert (copy.path / ".venv").readlink() == root / ".venv"
    assert (copy.path / "outside").readlink() == tmp_path / "elsewhere"
    with pytest.raises(CfgkitError, match="leads outside"):
        copy.renew([FileChange(root / "outside", root / "outside", b"", b"new", ())])


def test_absolute_paths_into_the_project_lead_into_the_copy(project, tmp_path):
    root = project.root
    text = f"out: {root}/out\nbeside: {root}-2\nbelow: ${{base}}{root}\n"
    project.write({"a.yaml": text, "b.yaml": "", "data.txt": text})
    copy = copies.ProjectCopy(root, tmp_path / "copy", [], RunOptions())
    copy.renew([FileChange(root / "b.yaml", root / "b.yaml", b"", text.encode(), ())])
    expected = text.replace(f"{root}/out", f"{copy.path}/out")
    assert [(copy.path / name).read_text() for name in ("a.yaml", "b.yaml", "data.txt")] == [
        expected,
        expected,
        text,
    ]
