"""`legacy://` for trees of Hydra 1.2 and 1.3."""

import pytest
from hydra import compose, initialize_config_dir
from hydra.core.config_store import ConfigStore
from omegaconf import OmegaConf

from cfgkit._compat.differences import HYDRA_1_4
from cfgkit.legacy.live.app_mode import omits_version_base
from tests.starting import initialize_options

pytestmark = pytest.mark.filterwarnings("ignore")
TREE = {
    "conf/.cfgkit.yaml": "from: hydra-1.3\n",
    "conf/config.yaml": "defaults:\n  - db: sql/c\n  - _self_\nhydra: {searchpath: ['file://more']}\n",
    "more/db/sql/c.yaml": "# @package _group_\nname: c\n",
    "more/db/sql/d.yaml": "# @package _group_\nname: d\n",
}
APP = """
    import hydra
    from hydra.core.hydra_config import HydraConfig

    @hydra.main("conf", "config"{})
    def main(cfg):
        print("job", cfg, HydraConfig.get().job.chdir or False, HydraConfig.get().runtime.choices.db)

    if __name__ == "__main__":
        main()
"""


def test_an_app_without_version_base_and_its_workers(project):
    project.write({**TREE, "app.py": APP.format("")})
    done = project.python(
        "app.py", "-m", "+a=1", "hydra/launcher=joblib", "hydra.launcher.n_jobs=2", "db=sql/d"
    )
    assert "job {'db': {'name': 'd'}, 'a': 1} True sql/d" in done.stdout
    assert done.stderr.count("slash-choices") == done.stderr.count("app.py:6: slash-choices") == 1


def test_an_app_with_version_base(project):
    done = project.write({**TREE, "app.py": APP.format(", version_base=None")}).python("app.py")
    assert done.stdout == "job {'_group_': {'name': 'c'}} False sql_c\n"


@pytest.mark.parametrize(
    ("options", "setting", "key"),
    [
        ({}, "", "db"),
        ({"version_base": None}, "", "_group_"),
        ({"version_base": "1.3"}, 'version_base: "1.1"\n', "db"),
        ({"version_base": "1.3"}, "version_base: 1.2\n", "_group_"),
    ],
)
def test_the_mode_of_compose(project, monkeypatch, options, setting, key):
    monkeypatch.chdir(project.write({**TREE, "conf/.cfgkit.yaml": "from: hydra-1.2\n" + setting}).root)
    with initialize_config_dir(config_dir=str(project.root / "conf"), **options):
        assert [compose("config"), compose("config", ["db=sql/d"])] == [{key: {"name": n}} for n in "cd"]


@pytest.mark.parametrize(
    ("source", "answer"),
    [
        ("hydra.main('conf')(main)", True),
        ("hydra.main('conf', 'config', None)(main)", False),
        ("hydra.main(**cfgkit.hydra_options())(main)", False),
        ("hydra.main(**PARAMS)(main)", None),
        ("@wrapper\ndef main(): ...", None),
        ("@hydra.main()\ndef main(): ...\n@hydra.main(version_base=None)\ndef other(): ...", True),
    ],
)
def test_reading_the_decorator(source, answer):
    assert omits_version_base(source, "main") is answer


def test_a_schema_that_is_no_longer_matched(project, monkeypatch, capsys):
    store = ConfigStore.instance()
    monkeypatch.setattr(store, "repo", dict(store.repo))
    store.store("config", {"seed": 7, "a": 0})
    project.write({".cfgkit.yaml": "from: hydra-1.3\nversion_base: null\n", "config.yaml": "a: 1\n"})
    with initialize_config_dir(config_dir=str(project.root), **initialize_options()):
        is_matched = "seed" in compose("config")
    assert is_matched != HYDRA_1_4
    assert ("config.yaml:1: schema-defaults" in capsys.readouterr().err) == HYDRA_1_4


def test_a_primary_in_a_subfolder_gets_chdir(project):
    project.write({".cfgkit.yaml": "from: hydra-1.1\n", "jobs/a.yaml": "# @package _global_\n", "b.yaml": ""})
    with initialize_config_dir(config_dir=str(project.root), **initialize_options()):
        assert all(compose(name, return_hydra_config=True).hydra.job.chdir for name in ("jobs/a", "b"))


def test_hydras_own_configs_are_served_as_hydra_reads_them(project):
    def own_settings():
        with initialize_config_dir(config_dir=str(project.root), **initialize_options()):
            lines = ([], ["hydra/job_logging=none", "hydra/hydra_logging=disabled"], [])
            nodes = [OmegaConf.to_container(compose("config", line, True).hydra) for line in lines]
        return [{**node, "runtime": node["runtime"]["choices"]} for node in nodes]

    project.write({"config.yaml": "", "hydra/job_logging/default.yaml": "never: loaded\n"})
    stock = own_settings()
    project.write({".cfgkit.yaml": "from: hydra-1.4\n"})
    assert own_settings() == stock
