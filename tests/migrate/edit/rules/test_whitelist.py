import re

import pytest

from tests.migrate.tools import main_app, migrate, plan_of


def test_code_that_only_a_config_names_runs_under_the_jobs_whitelist(project):
    part = "import hydra\ndef build(cfg):\n    return hydra.utils.instantiate(cfg)\n"
    files = {"app.py": main_app(), "conf/config.yaml": "net: {_target_: named.build}\n", "named.py": part}
    plan = plan_of(project, {**files, "other.py": part}, "hydra-1.3", "1.4-only")
    assert [each.path.name for each in plan.changes if b"_execution_whitelist_=" in each.new] == ["other.py"]


@pytest.mark.parametrize(
    ("config", "above", "allowed"),
    [
        ("net: {_target_: torch.nn.ReLU}\nsize: {_target_: builtins.len}", "", '["builtins.len", "torch.*"]'),
        ("hydra: {sweeper: {custom_search_space: tuning.space}}", "", '["tuning.*"]'),
        ("a: 1", "HANDLER = {'class': 'logs.Handler'}", '["logs.*"]'),
        ("net: {_target_: builtins.getattr}", "", None),
        ("net: {_target_: '${oc.env:NET}'}", "", None),
        ("a: 1", "def build(file): hydra.utils.instantiate(OmegaConf.load(file).net)", None),
        ("a: 1", "NET = {'_target_': chosen}", None),
    ],
)
def test_a_list_is_written_only_where_it_is_certain(project, config, above, allowed):
    files = {"app.py": main_app("'conf', 'config', '1.3'", above=above), "conf/config.yaml": config}
    rules = {each.rule for each in migrate(project.write(files), "hydra-1.3", "1.4-only")}
    written = re.search(r"execution_whitelist=(\[.*\])", project.read("app.py"))
    assert (written and written[1], "whitelist" in rules) == (allowed, allowed is None)


@pytest.mark.parametrize(
    ("sampler", "rules"), [("tuning.Seeded", ["whitelist"]), ("optuna.samplers.GridSampler", [])]
)
def test_a_sampler_of_ones_own_needs_a_whitelist(project, sampler, rules):
    config = f"hydra: {{sweeper: {{sampler: {{_target_: {sampler}}}}}}}\n"
    plan = plan_of(project, {"app.py": main_app("'conf', 'config', '1.3'"), "conf/config.yaml": config})
    assert [each.rule for each in plan.findings] == rules
