"""With the real uv, and a folder of tiny wheels in place of an index."""

import os
import subprocess
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from cfgkit import CfgkitError
from cfgkit.hydras_plugins import PLUGIN_NAMED
from cfgkit.migrate.prove.environments import built_interpreter
from cfgkit.releases import Release
from tests.migrate.prove.interpreters import stock_python

WHEELS = {
    "hydra_core": ["1.0.5", "1.0.6", "1.0.7", "1.1.2", "1.2.0"],
    "hydra_colorlog": ["1.0.1", "1.1.0"],
    "hydra_joblib_launcher": ["1.1.2", "1.1.5"],
    "omegaconf": ["2.0.6", "2.3.0", "2.4.0"],
    "pyyaml": ["6.0"],
    "setuptools": ["70.0"],
    "typing_extensions": ["4.0"],
}
# As in the real wheels. OmegaConf's is no valid requirement.
NEEDS = {"hydra_core-1.0.7": "omegaconf (<2.1,>=2.0.5)", "omegaconf-2.0.6": "PyYAML (>=5.1.*)"}


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    (tmp_path / "wheels").mkdir()
    for name, versions in WHEELS.items():
        for version in versions:
            with zipfile.ZipFile(tmp_path / f"wheels/{name}-{version}-py3-none-any.whl", "w") as wheel:
                info = f"{name}-{version}.dist-info"
                wheel.writestr(f"{name.removesuffix('_core')}.py", "1 / 0" if version == "1.0.5" else "")
                metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
                if need := NEEDS.get(f"{name}-{version}"):
                    metadata += f"Requires-Dist: {need}\n"
                wheel.writestr(f"{info}/METADATA", metadata)
                wheel.writestr(
                    f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
                )
                wheel.writestr(f"{info}/RECORD", "")
    (tmp_path / "uv.toml").write_text(
        f"offline = true\nno-index = true\nfind-links = ['{tmp_path}/wheels']\n"
    )
    python = tmp_path / "pyenv/versions/3.8.1/bin/python"
    python.parent.mkdir(parents=True)
    python.symlink_to(os.path.realpath(stock_python("1.0.7")))
    (tmp_path / "pyenv/versions/3.8.9/bin").mkdir(parents=True)
    (tmp_path / "pyenv/versions/3.8.9/bin/python").touch()  # one that does not work
    variables = {
        "UV_CONFIG_FILE": "uv.toml",
        "XDG_CACHE_HOME": "my cache",
        "PYENV_ROOT": "pyenv",
        "PATH": "nothing",
    }
    for name, value in variables.items():
        monkeypatch.setenv(name, str(tmp_path / value))
    monkeypatch.setenv("UV_PYTHON_DOWNLOADS", "never")
    return tmp_path / "my cache/cfgkit/environments"


def installed(python):
    return sorted(path.stem for path in Path(python).parents[1].glob("lib/*/site-packages/*.dist-info"))


def test_it_builds_once_with_the_plugins_that_fit(cache):
    plugins = [PLUGIN_NAMED[name] for name in ("hydra-colorlog", "hydra-joblib-launcher")]
    with ThreadPoolExecutor(2) as pool:
        both = list(pool.map(lambda _: built_interpreter(Release.V1_0, None, plugins), range(2)))
    expected = [
        "hydra_colorlog-1.0.1",
        "hydra_core-1.0.7",
        "hydra_joblib_launcher-1.1.2",
        "omegaconf-2.0.6",
        "pyyaml-6.0",
        "setuptools-70.0",
        "typing_extensions-4.0",
    ]
    assert installed(both[0]) == installed(both[1]) == expected
    assert subprocess.check_output([both[0], "-V"], text=True).startswith("Python 3.8")
    kept = built_interpreter(Release.V1_0, None, plugins[::-1])
    assert kept in both and Path(kept).is_relative_to(cache)
    os.unlink(kept)
    assert installed(built_interpreter(Release.V1_0, None, plugins)) == expected


def test_the_pin_and_the_omegaconf_of_its_time_are_taken():
    assert "hydra_core-1.0.6" in installed(built_interpreter(Release.V1_0, "1.0.6", []))
    assert installed(built_interpreter(Release.V1_2, None, [])) == ["hydra_core-1.2.0", "omegaconf-2.3.0"]


@pytest.mark.parametrize(
    ("exact", "plugins", "message"),
    [
        ("1.0.99", [], "cannot install hydra-core==1.0.99.*pass its Python to --verify"),
        ("1.0.5", [], "does not start.*ZeroDivisionError"),
        (None, [PLUGIN_NAMED["hydra-ax-sweeper"]], "cannot install hydra-ax-sweeper"),
    ],
)
def test_a_failure_is_explained_and_leaves_nothing(cache, exact, plugins, message):
    with pytest.raises(CfgkitError, match=message):
        built_interpreter(Release.V1_0, exact, plugins)
    assert list(cache.glob("*")) == []


def test_a_cache_that_cannot_be_made_is_named(tmp_path):
    (tmp_path / "my cache").touch()
    with pytest.raises(CfgkitError, match="XDG_CACHE_HOME"):
        built_interpreter(Release.V1_0, None, [])
