import pytest

from tests.migrate.edit.rules.tools import migrated
from tests.migrate.tools import APP, CONFIG, migrate


def test_experimental_and_compose(project):
    code = """
        from hydra.experimental import compose, initialize
        from omegaconf import DictConfig
        import omegaconf

        initialize(config_dir="conf", strict=True)
        cfg = compose(config_file="config.yaml", overrides=["agent.params.lr=2"])
        print(cfg.pretty(), omegaconf.OmegaConf.select(cfg, "opt.params.lr"))
    """
    assert migrated(project, code) == (
        "from hydra import compose, initialize\nfrom omegaconf import DictConfig, OmegaConf\nimport omegaconf\n\n"
        'initialize(config_path="conf", version_base="1.3")\n'
        'cfg = compose(config_name="config.yaml", overrides=["agent.lr=2"])\n'
        'print(OmegaConf.to_yaml(cfg), omegaconf.OmegaConf.select(cfg, "opt.lr"))\n',
        [],
    )


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("import hydra.experimental\nhydra.experimental.compose()", "import hydra\nhydra.compose()"),
        (
            "from hydra import experimental\nexperimental.compose()",
            "from hydra import compose\ncompose()",
        ),
    ],
)
def test_other_ways_to_name_hydra_experimental(project, before, after):
    migrate(project.write({**CONFIG, "app.py": APP, "look.py": before}))
    assert project.read("look.py") == after
