import pytest

from tests.migrate.edit.rules.tools import in_main
from tests.migrate.tools import APP, CONFIG, command, migrate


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
            "hydra_compat.instantiate(cfg.agent, opt=cfg.opt, _recursive_=False)",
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
        ("hydra.utils.instantiate(cfg.opt, lr=2)", []),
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
