import pytest

from tests.migrate.edit.rules.tools import outcome
from tests.migrate.tools import APP, CONFIG, migrate


def test_resolvers_still_get_text(project):
    project.write({**CONFIG, "conf/extra/x.yaml": "bonus: ${join:1,2e1}${twice:3}\n"})
    register = "from omegaconf import OmegaConf\ndef twice(a): return a * 2\n"
    register += 'OmegaConf.register_resolver("join", lambda a, b: a + b)\nOmegaConf.register_resolver("twice", twice)\n'
    project.write(
        {
            "app.py": register
            + APP.replace("hydra.utils.instantiate(cfg.agent)", "print(cfg.bonus)")
            + "main()\n"
        }
    )
    assert migrate(project) == []
    assert project.python("app.py", "+extra=x").stdout == "12e133\n"


@pytest.mark.parametrize(
    ("before", "after", "findings"),
    [
        ("OmegaConf.register_resolver('a', f)", "OmegaConf.legacy_register_resolver('a', f)", 0),
        ('OmegaConf.register_resolver(*pair)', None, 1),
        ("OmegaConf.register_new_resolver('a', f)", None, 0),
        ("register = OmegaConf.register_resolver", None, 1),
        ("own.register_resolver('a', f)", None, 0),
    ],
)  # fmt: skip
def test_edits_findings_and_near_misses(project, before, after, findings):
    assert outcome(project, "python-resolvers", before) == (after or before, findings)
