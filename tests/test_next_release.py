"""A made-up Hydra 1.5 needs only its row in the table, and a file for its rule."""

import shutil
from pathlib import Path

import pytest

import cfgkit
from tests.migrate.tools import main_app

ROW = '    V1_5 = Facts("3.12 3.13 3.14", "2.5")\n\n    def __new__('
RULE = """
\"""The resolver `now` is called `clock`.\"""

from cfgkit.legacy.rule import Change, rule
from cfgkit.releases import HYDRA_NEWS, Release

@rule(changed_in=Release.V1_5, upstream=HYDRA_NEWS)
def apply(document, tree):
    for visit in document.interpolated:
        if visit.node.data.startswith("${now:"):
            yield Change(visit.node, 2, 5, "clock")
"""


@pytest.mark.parametrize("old", ["1.1", "1.3", "1.4", "1.5"])
def test_a_row_and_a_rule_are_enough(project, old, unmeasured):
    package = shutil.copytree(Path(cfgkit.__file__).parent, project.root / "cfgkit")
    table = (package / "releases.py").read_text()
    (package / "releases.py").write_text(table.replace("    def __new__(", ROW))
    project.write(
        {
            "cfgkit/legacy/rules/clock.py": RULE,
            "app/app.py": main_app("'conf', 'config'" + (", '1.3'" if old == "1.3" else "")),
            "app/conf/config.yaml": "year: ${now:%Y}\n",
            "app/requirements.txt": f"hydra-core=={old}.0\n",
        }
    )
    project.cfgkit("migrate", "app", "--write", "--no-verify", "--to", "1.5-only")
    assert ("${clock:%Y}" in project.read("app/conf/config.yaml")) == (old != "1.5")
    assert "1.5" in project.read("app/requirements.txt")
