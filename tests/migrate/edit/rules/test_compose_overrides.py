import pytest

from tests.migrate.edit.rules.tools import migrated

COMPOSING = "from hydra.experimental import compose, initialize\ninitialize(config_dir='conf', strict=True)\n"


@pytest.mark.parametrize(
    ("before", "after", "rules"),
    [
        ("compose('config', [f'agent.params.lr={x}', 'new=%d' % 1, 'opt.params.lr={}'.format(2)])", "compose('config', [f'agent.lr={x}', '+new=%d' % 1, 'opt.lr={}'.format(2)])", []),
        ("o = ['seed=no'] + more\no.append('opt.params.lr=' + x)\no += ['new=1']\no.extend(['b=2'])\ncompose('config', o)", "o = ['seed=false'] + more\no.append('opt.lr=' + x)\no += ['+new=1']\no.extend(['+b=2'])\ncompose('config', o)", []),
        ("compose('config', [f'agent.params.{key}=1'])", None, ["compose-overrides"]),
    ],
)  # fmt: skip
def test_overrides_that_the_code_builds(project, before, after, rules):
    text, found = migrated(project, COMPOSING + before)
    assert (text.split("\n", 2)[2], found) == (after or before, rules)
