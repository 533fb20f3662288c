import pytest

from cfgkit.cli import main

REQUIREMENTS = """\
# café
--index-url https://example.invalid/simple
omegaconf>=2 \\
    --hash=sha256:00  # pinned
-e .
git+https://example.invalid/x.git
-r "more reqs/b.txt"
absent-lib ; python_version < '3'"""


def test_it_reports_each_and_never_imports_hydra(project):
    done = project.python("-X", "importtime", "-m", "cfgkit", "check", "hydra>=1.3", "absent-lib>1", code=1)
    good, bad = done.stdout.splitlines()
    assert good.startswith("ok    hydra>=1.3: found 1.")
    assert bad == "FAIL  absent-lib>1: not installed; run: pip install 'absent-lib>1'"
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "packaging" in imported
    assert not imported & {"hydra", "omegaconf"}


@pytest.mark.parametrize("text", [REQUIREMENTS, "\ufeff" + REQUIREMENTS.replace("\n", "\r\n")])
def test_requirements_files(project, capsys, text):
    project.write({"a.txt": text.encode(), "more reqs/b.txt": "yaml\n-r ../a.txt\n"})
    assert main(["check", "-r", str(project.root / "a.txt")]) == 0
    out, err = capsys.readouterr()
    assert [line.split()[1] for line in out.splitlines()] == ["omegaconf>=2:", "yaml:", "absent-lib"]
    assert "a.txt:5: not checked" in err
    assert "a.txt:6: not checked" in err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "nothing to check"),
        (["torch=2"], "'torch=2' is not a requirement"),
        (["-r", "no.txt"], "no.txt: cannot be read"),
        (["-r", "bad.txt"], "bad.txt:2: 'a b' is not a requirement"),
    ],
)
def test_mistakes(project, capsys, monkeypatch, arguments, message):
    monkeypatch.chdir(project.write({"bad.txt": "yaml\na b\n"}).root)
    assert main(["check", *arguments]) == 2
    assert message in capsys.readouterr().err
