import pytest

from tests.migrate.edit.rules.tools import in_main, outcome
from tests.migrate.tools import main_app, plan_of


def test_get_used_to_give_its_default_for_null(project):
    project.write({"conf/extra/y.yaml": "bonus: null\n"})
    assert in_main(project, "cfg.get('bonus', 5)\ncfg.get('bonus', None)")[1] == ["missing-keys"]


def test_a_loaded_config_gets_one_finding_that_names_the_keys(project):
    body = "own = OmegaConf.load('a.yaml')\nprint(not own.data.flag, own.b or 1, own.c)"
    files = {
        "app.py": main_app(body=body, above="from omegaconf import OmegaConf"),
        "conf/config.yaml": "a: 1\n",
    }
    [finding] = plan_of(project, files, "hydra-1.0").findings
    assert finding.line == 5 and "lacks `b`, `data.flag`, that" in finding.problem


@pytest.mark.parametrize(
    ("code", "override", "is_reported"),
    [
        ("cfg.opt.get('lr', 5)", "opt.lr=null", True),
        ("cfg.opt.get('lr', 5)", "-m opt.lr=1,null", True),
        ("cfg.opt.get('lr', 5)", "lr=null opt.lr=2", False),
        ("cfg.opt.get('lr')", "opt.lr=null", False),
        ("own = OmegaConf.load('a.yaml')\nown.opt.get('lr', 5)", "", True),
        ("own = OmegaConf.load('a.yaml')\nown.opt.get('lr')", "", False),
    ],
)
def test_a_default_for_a_null_that_no_config_file_shows(project, code, override, is_reported):
    files = {
        "app.py": main_app(body=code, above="from omegaconf import OmegaConf"),
        "conf/config.yaml": "lr: 1\nopt: {lr: 1}\n",
        "run.sh": f"python app.py {override}\n",
    }
    assert [each.rule for each in plan_of(project, files, "hydra-1.0").findings] == [
        "missing-keys"
    ] * is_reported


@pytest.mark.parametrize(
    ("before", "after", "findings"),
    [
        ('if cfg.gone: pass', None, 1),
        ("cfg.get('size', 1)", None, 1),
        ("if cfg.net or cfg.net.w is None or cfg.get('gone'): pass", None, 0),
        ("cfg.get('net', 1), cfg.net.get('w', 1)", None, 0),
    ],
)  # fmt: skip
def test_edits_findings_and_near_misses(project, before, after, findings):
    assert outcome(project, "missing-keys", before, "1.0") == (after or before, findings)
