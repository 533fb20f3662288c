import sys

import pytest
from omegaconf import OmegaConf

from cfgkit import CfgkitError, check_versions, require
from cfgkit.plugin.resolvers import register_resolvers

BOMB = "raise RuntimeError('imported')"


@pytest.fixture
def install(project, monkeypatch):
    def install(name, version, files=(), headers=""):
        info = f"{name.replace('-', '_')}-0.dist-info"
        metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{headers}\nVersion: 0\n"
        record = "".join(f"{file},,\n" for file in files)
        project.write({f"{info}/METADATA": metadata, f"{info}/RECORD": record, **dict.fromkeys(files, BOMB)})
        monkeypatch.syspath_prepend(project.root)

    return install


@pytest.mark.parametrize(
    ("found", "wanted", "ok"),
    [
        ("2.10", ">2.9", True),
        ("2.9", ">=2.10", False),
        ("2.1.0+cu118", "==2.1.0", True),
        ("2.1.0+cu118", ">2.1.0", False),
        ("2.1.0+cu118", "==2.1.0+cu118", True),
        ("2.1.0+cu118", "==2.1.0+cpu", False),
        ("1.11.0a0+git17540c5", ">=1.11", True),
        ("1.11.0a0+git17540c5", "==1.11.*", True),
        ("1.11.0a0+git17540c5", "==1.11.0a0", True),
        ("1.11.0a0+git17540c5", "<1.11", False),
        ("1.11.0a0+git17540c5", ">=1.11.0rc1", False),
        ("2.0.0rc1", ">=1.0", True),
        ("2.0.0rc1", ">=2.0", False),
        ("2.5", ">=2,<2.5", False),
    ],
)
def test_comparison(install, found, wanted, ok):
    install("some-lib", found)
    [result] = check_versions([f"Some_Lib{wanted}"])
    assert (result.ok, result.found) == (ok, found)


def test_every_kind_of_result(install, project):
    project.write({"loose.py": "__version__ = '3'", "mute.py": "", "broken.py": BOMB, "logs_only/x.txt": ""})
    install("scikit-thing", "1.5", ["skthing/__init__.py"], "Requires-Dist: absent; extra == 'all'\n")
    install("one-file", "2", ["single.py"])
    install("cloud-a", "1", ["cloud/a/__init__.py"])
    install("cloud-b", "2", ["cloud/b/__init__.py"])
    install("odd", "unknown")
    expected = {
        "skthing>=1": "satisfied",
        "skthing>=2": "wrong version",
        "skthing[all]": "not installed",
        "skthing[other]": "unknown extra",
        "single==2": "satisfied",
        "cloud.b==2": "satisfied",
        "cloud>=1": "unknown version",
        "odd>=1": "unknown version",
        "loose==3": "satisfied",
        "loose.part": "not installed",
        "mute": "satisfied",
        "mute>=1": "unknown version",
        "broken": "unknown version",
        "logs_only": "not installed",
        "absent; python_version < '3'": "not needed",
        "python>=3.10": "satisfied",
        "python<3": "wrong version",
        "yaml>=6": "satisfied",
        "cfgkit>0": "satisfied",
    }
    results = check_versions(expected)
    assert {result.requirement: result.status for result in results} == expected
    assert results[1].message == "skthing>=2: wrong version, found 1.5; run: pip install 'scikit-thing>=2'"
    assert not {"skthing", "single", "cloud"} & set(sys.modules)


def test_the_remedy_names_a_package_whose_metadata_is_damaged(install, project):
    install("some-lib", "1", ["somelib/__init__.py"])
    project.write({"some_lib-0.dist-info/METADATA": ""})
    assert check_versions("somelib>=1.17")[0].message.endswith("run: pip install 'somelib>=1.17'")


def test_require_lists_every_failure():
    require("python>=3", "omegaconf")
    with pytest.raises(CfgkitError, match=r"2 requirements are not met:\n  absent: .*\n  python<3: "):
        require("absent", "omegaconf", "python<3")


@pytest.mark.parametrize("text", ["torch=2", "", 3, None, "a; no_such_marker"])
def test_malformed(text):
    with pytest.raises(CfgkitError, match="write it as in"):
        check_versions([text])


def test_resolvers(install):
    install("some-lib", "2.10")
    register_resolvers()
    values = ["version:some-lib", "version:absent", "satisfies:'some-lib>=2,<3'", "satisfies:'absent'"]
    assert list(OmegaConf.create([f"${{cfgkit.{each}}}" for each in values])) == ["2.10", None, True, False]
