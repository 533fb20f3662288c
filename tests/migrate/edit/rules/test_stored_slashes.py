from cfgkit.legacy.settings import Settings
from cfgkit.migrate.decide.project import MigrateOptions, Project
from cfgkit.migrate.edit.plan import Plan

APP = """
    import hydra
    from hydra.core.config_store import ConfigStore

    DEFAULTS = ["_self_", {"db": "sql/c"}]
    ConfigStore.instance().store("a", {"defaults": ["../common", {"db/sql": "c"}, "db/sql/c"]})
    paths = [{"data": "sets/a"}]

    @hydra.main("conf", "config", version_base="1.3")
    def main(cfg): ...
"""


def test_only_slash_options_and_parent_paths_in_defaults_lists_are_reported(project):
    project.write({"app.py": APP, "conf/config.yaml": ""})
    findings = Plan(Project(project.root, MigrateOptions(Settings("hydra-1.3")))).findings
    assert [(each.rule, each.line) for each in findings] == [("stored-slashes", 4), ("stored-slashes", 5)]
