import textwrap

from cfgkit.cli import main
from cfgkit.legacy.settings import Settings
from cfgkit.migrate.decide.project import MigrateOptions, Project
from cfgkit.migrate.edit.plan import Plan
from cfgkit.migrate.write import writing
from cfgkit.releases import Target

CONFIG = {
    "conf/config.yaml": "defaults:\n  - agent: a\nseed: 1\nopt:\n  class: lib.Opt\n  params:\n    lr: 1\n",
    "conf/agent/a.yaml": "agent:\n  name: a\n  class: lib.Agent\n  params:\n    lr: 1\n    inner: ${opt}\n",
    "conf/extra/x.yaml": "bonus: 1\n",
    "lib.py": "class Agent:\n    def __init__(self, lr, inner, opt=None): pass\n",
}
APP = 'import hydra\n\n@hydra.main(config_path="conf/config.yaml")\ndef main(cfg):\n    hydra.utils.instantiate(cfg.agent)\n'


def migrate(project, dialect="hydra-0.11", target="1.3"):
    """Write, check that a second run would change nothing, and give the findings."""
    options = MigrateOptions(Settings(dialect), Target(target))
    plan = Plan(Project(project.root, options))
    writing.write(project.root, plan.changes)
    assert Plan(Project(project.root, options)).changes == []
    return [*plan.findings, *plan.obstacles]


def plan_of(project, files, dialect="", target="1.3", **options):
    return Plan(
        Project(project.write(files).root, MigrateOptions(Settings(dialect), Target(target), **options))
    )


def main_app(options="'conf', 'config'", body="pass", above=""):
    return f"import hydra\n{above}\n@hydra.main({options})\ndef main(cfg):\n{textwrap.indent(body, '    ')}\n"


def snapshot(root):
    return {path.relative_to(root): path.read_bytes() if path.is_file() else None for path in root.rglob("*")}


def command(capsys, *arguments, proves=False):
    """Most tests have no need of the proof that `--write` brings."""
    is_unasked = "--write" in arguments and not (proves or {"--verify", "--verify-with"} & set(arguments))
    code = main(["migrate", *map(str, arguments), *["--no-verify"] * is_unasked])
    return code, *capsys.readouterr()
