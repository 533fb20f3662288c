"""On stock Hydra, a generated project prints the same once it is migrated, or reading alone has a finding."""

import json
import os
import re
import shlex

import pytest

from cfgkit.legacy.settings import Settings
from cfgkit.migrate.decide.project import MigrateOptions, Project
from cfgkit.migrate.edit.plan import Plan
from cfgkit.migrate.write import writing
from tests.migrate.differential import Generator
from tests.migrate.prove.interpreters import stock_python

# Each command line is a real start of the app, in a fork, since importing Hydra takes longer than the run.
DRIVER = """
import json, os, runpy, sys, hydra
for words in json.loads(sys.argv[1]):
    print("LINE", flush=True)
    if not os.fork():
        sys.argv = ["app.py", *words]
        runpy.run_path(os.path.abspath("app.py"), run_name="__main__")
        sys.stdout.flush()
        os._exit(0)
    if os.wait()[1]:
        print("JOB failed", flush=True)
"""
FIRST, COUNT = (
    int(os.environ.get(name, usual)) for name, usual in (("CFGKIT_FIRST_SEED", 0), ("CFGKIT_ROUNDS", 12))
)


def jobs(project, release, lines):
    output = project.python(
        "-W", "ignore", "-c", DRIVER, json.dumps(lines), python=stock_python(release)
    ).stdout
    return [re.findall(r"(?m)^JOB (.*)", each) for each in output.split("LINE\n")[1:]]


@pytest.mark.parametrize("seed", range(FIRST, FIRST + COUNT))
def test_the_same_or_a_finding(project, seed):
    generator = Generator(seed)
    files, lines = generator.project()
    project.write({name: text.encode() for name, text in files.items()})
    working = [(line, old) for line, old in zip(lines, jobs(project, generator.release, lines), strict=True) if "failed" not in old]  # fmt: skip
    project.write({"run.sh": "".join(shlex.join(["python", "app.py", *line]) + "\n" for line, _ in working)})
    plan = Plan(Project(project.root, MigrateOptions(Settings(f"hydra-{generator.release[:3]}"))))
    if plan.obstacles:
        return
    writing.write(project.root, plan.changes)
    lines = [shlex.split(line)[2:] for line in project.read("run.sh").splitlines()]
    # A finding in the script is about its own line alone.
    told = {each.line if each.file.endswith("run.sh") else None for each in plan.findings}
    for number, ((line, old), new) in enumerate(zip(working, jobs(project, "1.4", lines), strict=True), 1):
        assert new == old or told & {number, None}, f"{generator.key}: {shlex.join(line)}"
