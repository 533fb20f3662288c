from tests.migrate.edit.rules.tools import DECORATED, migrated


def test_0_11_was_not_strict_without_a_config_file(project):
    text, rules = migrated(project, DECORATED.format('"conf"'))
    assert "OmegaConf.set_struct(cfg, False)" in text and "strict" in rules


def test_strict_false_opens_the_config(project):
    text, rules = migrated(
        project, DECORATED.format('"conf/config.yaml", strict=False').replace("pass", "cfg.nothing")
    )
    assert "import hydra\nfrom omegaconf import OmegaConf\n" in text
    assert text.endswith("def main(cfg):\n    OmegaConf.set_struct(cfg, False)\n    cfg.nothing\n")
    assert sorted(rules) == ["missing-keys", "strict"]
