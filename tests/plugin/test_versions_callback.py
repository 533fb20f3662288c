import pytest

APP = """
import os, sys
import hydra, cfgkit

@hydra.main(config_path=".", config_name="config", **cfgkit.hydra_options("hydra_plugins.*"))
def main(cfg):
    open(f"ran {cfg.least}", "w").close()

if __name__ == "__main__":
    sys.modules["launcher_only"] = type(sys)("launcher_only")
    main()
"""
CONFIG = """
defaults: [_self_, override hydra/callbacks: [versions]]
least: 3
hydra:
  callbacks:
    versions:
      require: ["python>=${least}", omegaconf>=2]
"""
REQUIRE = "hydra.callbacks.versions.require="


@pytest.fixture
def app(project):
    return project.write({"app.py": APP, "config.yaml": CONFIG})


def jobs(app):
    return sorted(path.name for path in app.root.glob("ran *"))


@pytest.mark.parametrize("mode", ["--run", "--multirun"])
def test_failures_stop_the_launch(app, mode):
    done = app.python("app.py", mode, REQUIRE + "[absent-lib,'omegaconf<2',yaml]", code=1)
    heading, first, second = done.stderr.splitlines()
    assert heading == "cfgkit: 2 requirements are not met:"
    assert first.endswith("pip install absent-lib")
    assert second.endswith("pip install 'omegaconf<2'")
    assert sorted(path.name for path in app.root.iterdir()) == ["app.py", "config.yaml"]


def test_swept_requirements(app):
    done = app.python("-W", "error", "app.py", "-m", "least=3,4", code=1)
    assert "python>=4: wrong version" in done.stderr
    assert jobs(app) == []


def test_warn(app):
    done = app.python("app.py", "least=4", "hydra.callbacks.versions.on_failure=warn")
    assert (done.stdout + done.stderr).count("python>=4: wrong version") == 1
    assert jobs(app) == ["ran 4"]


@pytest.mark.parametrize("override", ["hydra.callbacks.versions.on_failure=ignore", REQUIRE + "['a=1']"])
def test_bad_settings_stop_the_launch(app, override):
    done = app.python("app.py", override, code=1)
    assert done.stderr.startswith(f"cfgkit: {override.partition('=')[0]}: ")


@pytest.mark.parametrize(
    "launcher", [["hydra/launcher=joblib", "hydra.launcher.n_jobs=2"], ["hydra/launcher=submitit_local"]]
)
def test_a_worker_checks_again(app, launcher):
    done = app.python("app.py", "-m", *launcher, REQUIRE + "[launcher_only]", code=1)
    assert "launcher_only: not installed" in done.stderr
    assert (app.root / "multirun").is_dir()
    assert jobs(app) == []


def test_files_are_read_from_the_launch_directory(app):
    app.write({"needs.txt": "omegaconf[nosuch]\n", "more.txt": "absent-lib\n"})
    files = "hydra.callbacks.versions.files="
    assert (
        "it has no extra `nosuch`"
        in app.python("app.py", files + "[needs.txt]", "hydra.job.chdir=true").stdout
    )
    assert "absent-lib: not installed" in app.python("app.py", files + "more.txt", code=1).stderr
    assert "is a file" in app.python("app.py", REQUIRE + "[needs.txt]", code=1).stderr
