import textwrap

import pytest

from tests.migrate.tools import APP, CONFIG, command, main_app, migrate, plan_of

DECORATED = "import hydra\n\n@hydra.main({})\ndef main(cfg):\n    pass\n"


def migrated(project, code, **options):
    findings = migrate(project.write({**CONFIG, "app.py": code}), **options)
    return project.read("app.py"), [finding.rule for finding in findings]


def in_main(project, body):
    text, rules = migrated(project, APP + textwrap.indent(body, "    ") + "\n")
    return textwrap.dedent(text.partition("instantiate(cfg.agent)\n")[2]).rstrip(), rules


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("'conf/config.yaml', True", "'conf', config_name='config', version_base='1.3'"),
        (
            'strict=True, config_path="conf/config.yaml"',
            'config_path="conf", config_name="config", version_base="1.3"',
        ),
        ('config_name="conf/config"', 'config_path=".", config_name="conf/config", version_base="1.3"'),
        (
            '\n    config_path="conf/config.yaml",  # c\n    strict=True,\n',
            '\n    config_path="conf",  # c\n    config_name="config",\n    version_base="1.3",\n',
        ),
        ('"conf", "config", version_base="1.1"', '"conf", "config", version_base="1.3"'),
    ],
)
def test_decorator(project, before, after):
    assert migrated(project, DECORATED.format(before)) == (DECORATED.format(after), [])


def test_decorator_for_1_4(project):
    text, _ = migrated(project, DECORATED.format('"conf", "config", version_base="1.1"'), target="1.4")
    assert text == DECORATED.format('"conf", "config"')


def test_a_bare_decorator(project):
    text, rules = migrated(project, DECORATED.format(""), dialect="hydra-1.0")
    assert (
        'main(config_path=".", config_name="config_in_run_dir", version_base="1.3")' in text and rules == []
    )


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


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("cfg.agent.params.lr = 2", "cfg.agent.lr = 2"),
        ("é = 'ü'; cfg['agent'][\"params\"]['lr']", "é = 'ü'; cfg['agent']['lr']"),
        ("cfg.agent.name.upper(), cfg.agent['class']", "cfg.agent_meta.name.upper(), cfg.agent['_target_']"),
        (
            "cfg.agent.get('name', 1), cfg.agent.params.get('lr')",
            "cfg.agent_meta.get('name', 1), cfg.agent.get('lr')",
        ),
        ("a = cfg.agent\na.name", 'a = cfg.agent\nOmegaConf.select(a, "..agent_meta").name'),
        ("a = cfg.agent\na.params.inner.params.lr", "a = cfg.agent\na.inner.lr"),
        ("cfg.agent.params[key] += 1", "cfg.agent[key] += 1"),
        ('f"{cfg.opt.params.lr:.1f}"', 'f"{cfg.opt.lr:.1f}"'),
        (
            "def f(c): return c.params.lr\nf(cfg.agent), f(c=cfg.opt)",
            "def f(c): return c.lr\nf(cfg.agent), f(c=cfg.opt)",
        ),
        (
            "hydra.utils.instantiate(cfg.agent, opt=cfg.opt)",
            "hydra.utils.instantiate(cfg.agent, opt=cfg.opt, _recursive_=False)",
        ),
        (
            "hydra.utils.instantiate(cfg.agent, **given)",
            "hydra_compat.instantiate(cfg.agent, **given, _recursive_=False)",
        ),
        (
            "print(cfg.agent.params.inner.pretty(True))",
            "print(OmegaConf.to_yaml(cfg.agent.inner, resolve=True))",
        ),
    ],
)
def test_rewrites_in_the_task_function(project, before, after):
    assert in_main(project, before) == (after, [])


@pytest.mark.parametrize(
    ("code", "rules"),
    [
        ("model.params.lr, agent.name, cfg.seed, 'agent'", []),
        ("hydra.utils.instantiate(cfg.agent, lr=cfg.seed)", []),
        ("p = cfg.agent.params", ["moved-keys"]),
        ("cfg.agent.note = 1", ["moved-keys"]),
        ("cfg = other() if x else cfg\ncfg.agent.params.lr", ["moved-keys"]),
        ("def f(c): return c.params.lr\nf(cfg.agent), f(other())", ["moved-keys"]),
        ("def unused(config): return config.agent.params.lr", ["moved-keys"]),
        ("'name' in cfg.agent", ["out-of-sight"]),
        ("'lr' not in cfg.agent", ["out-of-sight"]),
        ("cfg.agent.get('lr', 0)", ["moved-keys"]),
        ("[key for key in cfg]", ["out-of-sight"]),
        ("cfg.agent.items()", ["out-of-sight"]),
        ("'seed' in cfg, 'x' in cfg.agent, cfg.agent.get('x'), cfg.get('seed', 2)", []),
        ("build({'class': 'lib.Opt', 'params': {}})", ["python-objects"]),
        ("class Opt:\n    _target_: str\n    params: dict", ["python-objects"]),
        ("{'params': weights, 'target': 'cuda'}, dict(cls='lib.Opt')", []),
        ("log('agent.params.lr')", ["key-strings"]),
        ("del cfg['seed']\ncfg.pop('opt')", ["strict", "strict"]),
        ("with open_dict(cfg): del cfg['seed']\ndel other['seed']", []),
        ("formula.pretty()", ["pretty"]),
        ("if cfg.checkpoint is None: pass", ["missing-keys"]),
        ("import omegaconf\nomegaconf.OmegaConf.set_struct(cfg, False)\nprint(cfg.gone)", ["missing-keys"]),
        ("from hydra._internal.utils import x", ["removed-api"]),
    ],
)
def test_left_alone(project, code, rules):
    assert in_main(project, code) == (code, rules)


def test_all_arguments_of_an_object(project):
    built = "hydra.utils.instantiate(cfg.opt)\n"
    spread = 'f(**{k: v for k, v in cfg.opt.items() if k not in ("_target_", "_recursive_")})'
    assert in_main(project, built + "f(**cfg.opt.params)") == (built + spread, [])


def test_get_used_to_give_its_default_for_null(project):
    project.write({"conf/extra/y.yaml": "bonus: null\n"})
    assert in_main(project, "cfg.get('bonus', 5)\ncfg.get('bonus', None)")[1] == ["missing-keys"]


def test_through_attributes_other_files_and_constructors(project):
    library = """
        class Base:
            def __init__(self, cfg):
                self.cfg = cfg

        class Trainer(Base):
            def __init__(self, settings):
                super().__init__(settings)
                print(self.cfg.agent.name)

        class Agent:
            def __init__(self, lr, inner):
                print(inner.params.lr)
    """
    assert (
        migrate(
            project.write(
                {**CONFIG, "lib.py": library, "app.py": "import lib\n" + APP + "    lib.Trainer(cfg)\n"}
            )
        )
        == []
    )
    assert "self.cfg.agent_meta.name" in project.read("lib.py") and "print(inner.lr)" in project.read(
        "lib.py"
    )


def test_a_node_that_the_app_reads_by_itself_stays(project):
    code = "build(cfg.opt['class'], **cfg.opt.params)"
    assert in_main(project, code) == (code, ["objects"])
    assert "class: lib.Opt\n  params:" in project.read("conf/config.yaml")


def test_a_node_passed_to_instantiate_is_an_object(project):
    project.write({**CONFIG, "conf/extra/x.yaml": "steps:\n  - class: lib.Step\n    size: 1\n"})
    project.write({"app.py": APP + "    [hydra.utils.instantiate(step) for step in cfg.steps]\n"})
    assert migrate(project, "hydra-1.0") == []
    assert "- _target_: lib.Step\n    size: 1" in project.read("conf/extra/x.yaml")


def test_experimental_and_compose(project):
    code = """
        from hydra.experimental import compose, initialize
        from omegaconf import DictConfig
        import omegaconf

        initialize(config_dir="conf", strict=True)
        cfg = compose(config_file="config.yaml", overrides=["agent.params.lr=2"])
        print(cfg.pretty(), omegaconf.OmegaConf.select(cfg, "opt.params.lr"))
    """
    assert migrated(project, code) == (
        "from hydra import compose, initialize\nfrom omegaconf import DictConfig, OmegaConf\nimport omegaconf\n\n"
        'initialize(config_path="conf", version_base="1.3")\n'
        'cfg = compose(config_name="config.yaml", overrides=["agent.lr=2"])\n'
        'print(OmegaConf.to_yaml(cfg), omegaconf.OmegaConf.select(cfg, "opt.lr"))\n',
        [],
    )


def test_resolvers_still_get_text(project):
    project.write({**CONFIG, "conf/extra/x.yaml": "bonus: ${join:1,2e1}${twice:3}\n"})
    register = "from omegaconf import OmegaConf\ndef twice(a): return a * 2\n"
    register += 'OmegaConf.register_resolver("join", lambda a, b: a + b)\nOmegaConf.register_resolver("twice", twice)\n'
    project.write(
        {
            "app.py": register
            + APP.replace("hydra.utils.instantiate(cfg.agent)", "print(cfg.bonus)")
            + "main()\n"
        }
    )
    assert migrate(project) == []
    assert project.python("app.py", "+extra=x").stdout == "12e133\n"


def test_items_that_are_enumerated(project):
    project.write({"conf/extra/y.yaml": "steps:\n  - {class: lib.Step, params: {size: 1}}\n"})
    loop = "for index, step in enumerate(cfg.steps): print(step{}.size)"
    assert in_main(project, loop.format(".params")) == (loop.format(""), [])


def test_a_long_trail_of_names_is_followed(project):
    trail = "".join(f"c{n + 1} = c{n}\n" for n in range(600)).replace("c0", "cfg")
    assert in_main(project, trail + "c600.agent.params.lr") == (trail + "c600.agent.lr", [])


def test_a_chain_too_deep_to_edit_is_reported(project, capsys):
    project.write({**CONFIG, "app.py": APP + "    cfg.agent.params.lr" + ".a" * 400})
    status, output, _ = command(capsys, project.root, "--check")
    assert status == 1 and "by hand" in output


COMPOSING = "from hydra.experimental import compose, initialize\ninitialize(config_dir='conf', strict=True)\n"


@pytest.mark.parametrize(
    ("before", "after", "rules"),
    [
        ("compose('config', [f'agent.params.lr={x}', 'new=%d' % 1, 'opt.params.lr={}'.format(2)])", "compose('config', [f'agent.lr={x}', '+new=%d' % 1, 'opt.lr={}'.format(2)])", []),
        ("o = ['seed=no'] + more\no.append('opt.params.lr=' + x)\no += ['new=1']\no.extend(['b=2'])\ncompose('config', o)", "o = ['seed=false'] + more\no.append('opt.lr=' + x)\no += ['+new=1']\no.extend(['+b=2'])\ncompose('config', o)", []),
        ("compose('config', [f'agent.params.{key}=1'])", None, ["compose-overrides"]),
    ],
)  # fmt: skip
def test_overrides_that_the_code_builds(project, before, after, rules):
    text, found = migrated(project, COMPOSING + before)
    assert (text.split("\n", 2)[2], found) == (after or before, rules)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("import hydra.experimental\nhydra.experimental.compose()", "import hydra\nhydra.compose()"),
        (
            "from hydra import experimental\nexperimental.compose()",
            "from hydra import experimental, compose\ncompose()",
        ),
    ],
)
def test_other_ways_to_name_hydra_experimental(project, before, after):
    migrate(project.write({**CONFIG, "app.py": APP, "look.py": before}))
    assert project.read("look.py") == after


def test_a_loaded_config_gets_one_finding_that_names_the_keys(project):
    body = "own = OmegaConf.load('a.yaml')\nprint(not own.data.flag, own.b or 1, own.c)"
    files = {
        "app.py": main_app(body=body, above="from omegaconf import OmegaConf"),
        "conf/config.yaml": "a: 1\n",
    }
    [finding] = plan_of(project, files, "hydra-1.0").findings
    assert finding.line == 5 and "lacks `b`, `data.flag`, that" in finding.problem


def test_code_that_only_a_config_names_runs_under_the_jobs_whitelist(project):
    part = "import hydra\ndef build(cfg):\n    return hydra.utils.instantiate(cfg)\n"
    files = {"app.py": main_app(), "conf/config.yaml": "net: {_target_: named.build}\n", "named.py": part}
    plan = plan_of(project, {**files, "other.py": part}, "hydra-1.3", "1.4-only")
    assert [each.path.name for each in plan.changes if b"_execution_whitelist_" in each.new] == ["other.py"]


@pytest.mark.parametrize("name", ["omegaconf.Config", "hydra.plugins.common.utils", "hydra.types.TargetConf"])
def test_a_removed_name_is_found_after_a_plain_import(project, name):
    files = {**CONFIG, "app.py": APP, "look.py": f"import hydra, omegaconf\nkind = {name}\n"}
    [finding] = plan_of(project, files, "hydra-0.11").findings
    assert (finding.rule, finding.line) == ("removed-api", 2)
