import pytest

from tests.migrate.edit.rules.tools import outcome, started
from tests.migrate.prove.interpreters import stock_python
from tests.migrate.tools import main_app, plan_of


@pytest.mark.parametrize(
    ("code", "override", "rules"),
    [
        ("OmegaConf.update(cfg, 'b.x', 5, force_add=True)", "", ["omegaconf-changes"]),
        ("OmegaConf.update(cfg.b, 'x', 5)", "", []),
        ("OmegaConf.update(cfg, 'b', {'x': 5})", "", []),
        ("cfg.b.x = 5", "+a.z=1", []),
        ("pass", "++b.x=5", ["command-lines"]),
        ("pass", "+b.z=5", ["command-lines"]),
        ("pass", "b={x:5}", []),
        ("pass", "~b.x", []),
    ],
)
def test_an_update_through_a_reference_is_reported_where_it_differs(project, code, override, rules):
    app = main_app("'conf', 'config', '1.3'", f"{code}\nprint(cfg)", "from omegaconf import OmegaConf")
    files = {"app.py": app, "conf/config.yaml": "a: {x: 1, y: 2}\nb: ${a}\n"}
    plan = plan_of(project, {**started(files), "run.sh": f"python app.py '{override}'\n"})
    assert [each.rule for each in plan.findings] == rules
    old, new = (
        project.python("app.py", *override.split(), python=stock_python(each)) for each in ("1.3", "1.4")
    )
    assert (old.stdout != new.stdout) == bool(rules)


@pytest.mark.parametrize(
    ("before", "after", "findings"),
    [
        ('hash(cfg.net)', None, 1),
        ('{cfg.net: 1}', None, 1),
        ('OmegaConf.create(None)', None, 1),
        ('hash(cfg.net.w), table[cfg.name], table[cfg[key]]', None, 0),
        ('hash(OmegaConf.to_yaml(cfg))', None, 0),
        ('OmegaConf.create({})', None, 0),
        ("OmegaConf.get_type(cfg, 'size') is None", None, 1),
        ('cfg.net.tags[2:0:-1]', None, 1),
        ('cfg.net.tags[::-1], cfg.net.items()[0]', None, 0),
    ],
)  # fmt: skip
def test_edits_findings_and_near_misses(project, before, after, findings):
    assert outcome(project, "omegaconf-changes", before) == (after or before, findings)


@pytest.mark.parametrize(
    ("code", "typed", "differs"),
    [("", "", True), ("", "a=1", False), ("cfg.a = 1\n", "", False)],
)
def test_resolving_a_reference_to_a_value_that_is_left_open(project, code, typed, differs):
    app = main_app(
        "'conf', 'config', '1.3'", f"{code}OmegaConf.resolve(cfg)", "from omegaconf import OmegaConf"
    )
    files = {"app.py": app, "conf/config.yaml": "a: ???\nb: ${a}\n"}
    plan = plan_of(project, {**started(files), "run.sh": f"python app.py {typed}\n"})
    assert len(plan.findings) == differs
    project.python("app.py", *typed.split(), python=stock_python("1.3"))
    project.python("app.py", *typed.split(), python=stock_python("1.4"), code=int(differs))


def test_items_were_lists_that_could_be_added(project):
    assert outcome(project, "omegaconf-changes", "cfg.net.items() + cfg.flat.items()", release="1.1")[1] == 1
