import pytest
import yaml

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


PYPROJECT = """
[project]
requires-python = ">=3.8"
dependencies = ["omegaconf>=9 ; python_version > '3'"]  # it's "too new"
optional-dependencies = {more = ["absent-lib"]}
[tool.poetry.dependencies]
PyYAML = "^6.0"
packaging = {version = "~1.2"}
absent-lib = {version = "*", optional = true}
"""
CONDA = "channels:\n  - conda-forge\ndependencies:\n  - python=3\n  - cudatoolkit=11.3\n  - conda-forge::pyyaml=1.0=py_0\n  - pip:\n      - 'omegaconf>=2'  # why\n"


@pytest.mark.parametrize("save", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n").rstrip()])
@pytest.mark.parametrize(
    ("name", "text", "results"),
    [
        ("pyproject.toml", PYPROJECT, "ok python>=3.8: FAIL omegaconf>=9 ok PyYAML>=6.0,<7: FAIL packaging>=1.2,<1.3:"),
        ("environment.yml", CONDA, "ok python==3.*: FAIL pyyaml==1.0.*: ok omegaconf>=2:"),
        ("a.txt", "omegaconf\n-c limits.txt\n", "ok omegaconf: FAIL omegaconf<2:"),
    ],
)  # fmt: skip
def test_other_files(project, capsys, save, name, text, results):
    project.write({name: save(text).encode(), "limits.txt": "omegaconf<2\nabsent-lib==1\n"})
    assert main(["check", "-r", str(project.root / name)]) == 1
    lines = [line.split()[:2] for line in capsys.readouterr().out.splitlines()]
    assert " ".join(word for words in lines for word in words) == results


def test_ok_means_that_it_will_import(project, unmeasured):
    assert (
        "FAIL  omegaconf[nosuch]: it has no extra"
        in project.cfgkit("check", "omegaconf[nosuch]", code=1).stdout
    )
    project.write(
        {"frame-1.0.dist-info/METADATA": "Name: frame\nVersion: 1.0\nRequires-Dist: omegaconf (<2)\n"}
    )
    assert "found 1.0\n      but frame needs omegaconf<2, and 2." in project.cfgkit("check", "frame").stdout
    hides = f"{project.write({'hydra.py': ''}).root}/hydra.py is imported in its place"
    assert hides in project.cfgkit("check", "hydra-core", code=1).stdout
    assert hides in (said := project.cfgkit("migrate", code=2).stderr) and "Traceback" not in said


def test_a_conda_export_with_builds(project):
    pins = ["jpeg=9e=h5eee18b_1", "glew=2.1.0=0", f"pyyaml={yaml.__version__}=py311_0", "pytest=1.0=py_0"]
    project.write({"environment.yml": "dependencies:\n" + "".join(f"  - {pin}\n" for pin in pins)})
    done = project.cfgkit("check", "-r", "environment.yml", code=1)
    said = done.stdout + done.stderr
    assert (
        said.count("wrong version") == 1 and "pip install glew" not in said and "yml:2: not checked" in said
    )


def test_no_password_of_a_url_is_printed(capsys):
    assert (
        main(
            ["check", *(f"{name} @ git+https://me:FAKE@a.invalid/x.git@v1" for name in ("omegaconf", "gone"))]
        )
        == 1
    )
    said = capsys.readouterr().out
    assert "FAKE" not in said and said.count("https://***@a.invalid/x.git@v1") == 3


def test_a_package_whose_module_has_another_name(project):
    metadata = "Name: pictures\nVersion: 1\nRequires-Dist: absent-lib\n"
    files = {"METADATA": metadata, "RECORD": "PIC/__init__.py,,\ntests/__init__.py,,\n"}
    project.write({f"site/pictures-1.dist-info/{name}": text for name, text in files.items()})
    project.write({"site/PIC/__init__.py": "", "site/tests/__init__.py": "", "tests/__init__.py": ""})
    command, env = ["-m", "cfgkit", "check", "pictures"], {"PYTHONPATH": "site"}
    assert "pictures needs absent-lib, which is not installed" in project.python(*command, env=env).stdout
    project.write({"PIC.py": ""})
    assert "PIC.py is imported in its place" in project.python(*command, env=env, code=1).stdout


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        ("pyproject.toml", "[tool.poetry.dependencies]\ngone = {git = 'x'}\n", "FAIL  gone: not installed"),
        ("environment.yml", "dependencies:\n- python\n- pip: [gone]\n", "FAIL  gone: not installed"),
        ("environment.yml", "dependencies: [python>=3, gone]\n", "FAIL  gone: not installed"),
        ("environment.yml", "dependencies:\n- python\n- gone[version='>=1']\n", "gone[version='>=1'] is not checked"),
    ],
)  # fmt: skip
def test_no_entry_is_passed_over(project, capsys, name, text, said):
    main(["check", "-r", str(project.write({name: text}).root / name)])
    assert said in "".join(capsys.readouterr())
