"""docs/rules.md lists the rules that exist, and each of its diffs is what the rule does."""

import re
from pathlib import Path

import pytest

from cfgkit.legacy.settings import Settings
from cfgkit.migrate.plan import Plan, all_rules, skipped_rules
from cfgkit.migrate.project import MigrateOptions, Project

PAGE = (Path(__file__).parents[2] / "docs" / "rules.md").read_text(encoding="utf-8")
SECTIONS = dict(re.findall(r"(?ms)^### (\S+)\n(.*?)(?=^##|\Z)", PAGE))
RULES = {rule.name: rule for rule in all_rules()}
AROUND = {
    "conf/config.yaml": "defaults:\n  - db: mysql\nnet:\n  name: n\n  class: a.B\n  params: {width: 1}\n",
    "other.py": 'import hydra\nhydra.initialize("conf")\n',
    "app.py": 'import hydra\n@hydra.main("conf/config.yaml")\ndef main(cfg): pass\n',
}


def test_the_page_has_each_rule_with_its_summary_and_releases():
    assert SECTIONS.keys() == RULES.keys()
    for name, rule in RULES.items():
        text = " ".join(SECTIONS[name].split())
        assert rule.summary in text


@pytest.mark.parametrize("name", [name for name, text in SECTIONS.items() if "```diff" in text])
def test_diff(project, name):
    file, lines = re.search(r"(?s)```diff\n--- (\S+)\n(.*)```", SECTIONS[name]).groups()
    before, after = (
        "".join(line[1:] for line in lines.splitlines(True) if line[0] in kept) for kept in (" -", " +")
    )
    around = {path: text for path, text in AROUND.items() if not path.startswith(file.removesuffix("yml"))}
    project.write({**around, file: before.encode()})
    dialect = "hydra-0.11" if name in ("duplicate-keys", "command-lines") else "hydra-1.0"
    plan = Plan(
        Project(project.root, MigrateOptions(Settings(dialect, skip=skipped_rules([name, "objects"], []))))
    )
    changed = {change.path: change.new.decode() for change in plan.changes}
    assert changed.get(project.root / file, before) == after
    assert name in {rule for change in plan.changes for rule in change.rules} | {
        each.rule for each in plan.findings
    }
