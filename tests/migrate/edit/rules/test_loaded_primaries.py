import pytest

from tests.migrate.tools import main_app, plan_of


@pytest.mark.parametrize(
    ("code", "release", "lines"),
    [
        ("cfg = OmegaConf.load('conf/config.yaml')\ntrain(**cfg)", "1.1", [2]),
        ("with open(join('conf', 'config.yaml')) as f:\n    train(**yaml.safe_load(f))", "1.1", [2]),
        ("cfg = OmegaConf.load('conf/config.yaml')\nfor each in cfg['defaults']: pass", "1.0", [2]),
        ("cfg = OmegaConf.load('conf/config.yaml')\ntrain(cfg.lr, **cfg.net)", "1.1", []),
        ("train(**OmegaConf.load('conf/config.yaml'))", "1.3", []),
        ("train(**OmegaConf.load(run / '.hydra/config.yaml'))", "1.1", []),
        ("train(**OmegaConf.load('other/config.yaml'))", "1.1", []),
    ],
)
def test_findings_and_near_misses(project, code, release, lines):
    options = "'conf', 'config', '1.3'" if release == "1.3" else "'conf', 'config'"
    files = {"conf/config.yaml": "defaults: [net: a]\nlr: 1\n", "conf/net/a.yaml": "# @package net\nw: 1\n"}
    plan = plan_of(project, {**files, "app.py": main_app(options), "score.py": code}, f"hydra-{release}")
    assert [each.line for each in plan.findings if each.rule == "loaded-primaries"] == lines
