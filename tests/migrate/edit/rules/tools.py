import textwrap

from cfgkit.legacy.settings import Settings
from cfgkit.migrate.decide.project import MigrateOptions, Project
from cfgkit.migrate.edit.plan import Plan
from cfgkit.migrate.edit.rule_choice import skipped_rules
from cfgkit.releases import Target
from tests.migrate.prove.interpreters import stock_python
from tests.migrate.tools import APP, CONFIG, main_app, migrate

DECORATED = "import hydra\n\n@hydra.main({})\ndef main(cfg):\n    pass\n"


def migrated(project, code, **options):
    findings = migrate(project.write({**CONFIG, "app.py": code}), **options)
    return project.read("app.py"), [finding.rule for finding in findings]


def in_main(project, body):
    text, rules = migrated(project, APP + textwrap.indent(body, "    ") + "\n")
    return textwrap.dedent(text.partition("instantiate(cfg.agent)\n")[2]).rstrip(), rules


PLACE = "print(os.getcwd() == hydra.utils.get_original_cwd())"


def started(files):
    return {
        name: text + "main()\n" if name.endswith(".py") and "def main(" in text else text
        for name, text in files.items()
    }


def run(project, release, *flags, script="app.py"):
    return project.python(*flags, script, python=stock_python(release)).stdout


def outcome(project, rule, body, release="1.3", target="1.3", files=None, above="", with_rules=("objects",)):
    """What one rule makes of a task's body: its new text, and the number of findings."""
    config = "net: {_target_: a.B, w: 1, tags: {a: 1}}\nflat: {_target_: a.B, w: 1}\nname: x\nsize: null\n"
    if release in ("0.11", "1.0"):
        config += "old: {name: n, class: a.B, params: {w: 1}}\n"
    options = {"0.11": "'conf/config.yaml'", "1.3": "'conf', 'config', version_base='1.3'"}.get(
        release, "'conf', 'config'"
    )
    app = main_app(options, f"'start'\n{body}", f"from omegaconf import OmegaConf\n{above}")
    project.write({"conf/config.yaml": config, "app.py": app, **(files or {})})
    settings = Settings(f"hydra-{release}", skip=skipped_rules([rule, *with_rules], []))
    plan = Plan(Project(project.root, MigrateOptions(settings, Target(target))))
    assert plan.obstacles == []
    new = next((change.new.decode() for change in plan.changes if change.path.name == "app.py"), app)
    found = {(each.file, each.line) for each in plan.findings if each.rule == rule}
    return textwrap.dedent(new.partition("'start'\n")[2]).rstrip(), len(found)
