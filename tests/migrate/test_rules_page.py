"""The two pages of rules list the rules that exist, and each diff for code is what its rule does."""

import re
from pathlib import Path

import pytest

import cfgkit
from cfgkit.cli.migrate.rule_pages import sections
from cfgkit.legacy import engine
from cfgkit.legacy.rule import rules_in
from cfgkit.legacy.settings import Settings
from cfgkit.migrate.decide.project import MigrateOptions, Project
from cfgkit.migrate.edit.plan import Plan
from cfgkit.migrate.edit.rule_choice import CODE_RULES, all_rules, skipped_rules
from cfgkit.releases import Release, Target
from tests.migrate.tools import command, main_app

SECTIONS = sections()
AROUND = {
    "conf/config.yaml": "size: null\nnet:\n  name: n\n  _target_: models.Net\n  params: {width: 1}\n",
    "app.py": 'import hydra, train\n@hydra.main("conf", "config")\ndef main(cfg): train.run(cfg)\n',
    "models.py": "class Net:\n    def __init__(self, width, config_of_app): pass\n",
}
ON_1_0 = ("stored-defaults", "config-path", "strict", "command-lines", "compose-overrides", "saved-configs")


def example(rule):
    file, lines = re.search(r"(?s)```diff\n--- (\S+)\n(.*?)```", SECTIONS[rule.name]).groups()
    before, after = (
        "".join(line[1:] or "\n" for line in lines.splitlines(True) if line[0] in kept)
        for kept in (" -\n", " +\n")
    )
    return file, before, after


def names_of_findings():
    """Those that the code outside the rules gives to a finding."""
    code = "".join(file.read_text() for file in Path(cfgkit.__file__).parent.glob("migrate/**/*.py"))
    named = re.findall(r'(?:as_finding\(|rule=|Finding\(.*, (?:""|.*\(key\)), )"([a-z-]+)"', code)
    assert {"run", "compose", "unreadable"} <= set(named)
    return set(named)


def test_the_pages_have_each_rule_with_its_summary_release_and_link():
    assert SECTIONS.keys() == {rule.name for rule in all_rules()} | names_of_findings()
    for rule in all_rules():
        text = " ".join(SECTIONS[rule.name].split())
        since = (
            "For apps of any release" if rule.changed_in is None else f"Changed in Hydra {rule.changed_in}"
        )
        assert rule.summary in text and since in text and rule.upstream in text


def test_each_code_rule_has_a_test_file():
    files = {file.stem for file in (Path(__file__).parent / "edit" / "rules").glob("test_*.py")}
    assert {f"test_{rule.name.replace('-', '_')}" for rule in rules_in(CODE_RULES)} <= files


@pytest.mark.parametrize(
    "rule", [r for r in rules_in(CODE_RULES) if "```diff" in SECTIONS[r.name]], ids=lambda r: r.name
)
def test_diff(project, rule):
    file, before, after = example(rule)
    project.write({**AROUND, file: before.encode()})
    release = Release.V1_0 if rule.name in ON_1_0 else list(Release)[(rule.changed_in or Release.V1_4) - 1]
    project.write({"conf/.cfgkit.yaml": f"from: {release.dialect}\n"})
    settings = Settings(release.dialect, skip=skipped_rules([rule.name, "objects"], []))
    plan = Plan(
        Project(
            project.root,
            MigrateOptions(settings, Target("1.4-only" if rule.name == "whitelist" else "1.3")),
        )
    )
    changed = {change.path: change for change in plan.changes}
    if before == after:
        assert rule.name in {finding.rule for finding in plan.findings}
    else:
        assert (
            changed[project.root / file].new.decode() == after
            and rule.name in changed[project.root / file].rules
        )


def test_explain(capsys):
    code, output, _ = command(capsys, "--explain", "slash-options")
    assert code == 0 and "+  - db: sql_c" in output and "Upstream note: https://" in output
    assert "slash-choices" not in output and command(capsys, "--explain", "nothing")[0] == 2


@pytest.mark.parametrize(
    "rule", [r for r in rules_in(engine.RULES) if "```diff" in SECTIONS[r.name]], ids=lambda r: r.name
)
def test_yaml_diff(project, rule):
    """The example is what the rule does on at least one of the releases that it is for."""
    file, before, after = example(rule)
    around = {
        "conf/config.yaml": "defaults:\n  - db: mysql\nnet: {name: n, class: a.B, params: {width: 1}}\n"
    }
    around |= {f"conf/{name}.yaml": "a: 1\n" for name in ("db/sql/c", "db/postgres", "common")}
    project.write({**around, "app.py": main_app(), file: before.encode()})
    outcomes = []
    for release in Release:
        if release == Release.V1_3:
            project.write({"app.py": main_app("'conf', 'config', version_base='1.3'")})
        project.write({"conf/.cfgkit.yaml": f"from: {release.dialect}\n"})
        settings = Settings(release.dialect, skip=skipped_rules([rule.name, "objects"], []))
        plan = Plan(Project(project.root, MigrateOptions(settings)))
        texts = {change.path: change.new.decode() for change in plan.changes}
        named = {name for change in plan.changes for name in change.rules} | {
            each.rule for each in plan.findings
        }
        outcomes.append((texts.get(project.root / file, before), rule.name in named))
    assert (after, True) in outcomes
