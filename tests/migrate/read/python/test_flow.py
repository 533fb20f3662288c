"""A chain is rewritten only where it is certainly a config. `HERE` stands for `.agent.params.lr`."""

from pathlib import Path

import pytest

from cfgkit.migrate.read.files.kinds import Kind
from cfgkit.migrate.read.files.text_file import TextFile
from cfgkit.migrate.read.python.codebase import Variable
from cfgkit.migrate.read.python.module import Module
from cfgkit.migrate.read.python.program import Program
from tests.migrate.tools import APP, CONFIG, migrate

OLD, NEW = ".agent.params.lr", ".agent.lr"
IMPORTS = "import copy, functools, threading, other\nfrom dataclasses import dataclass\nfrom omegaconf import OmegaConf\n"


def outcome(project, above, body, other=""):
    app = IMPORTS + above + "\n" + APP + "".join(f"    {line}\n" for line in body.splitlines())
    findings = migrate(
        project.write({**CONFIG, "app.py": app.replace("HERE", OLD), "other.py": other.replace("HERE", OLD)})
    )
    code = project.read("app.py") + project.read("other.py")
    return code.count(NEW), code.count(OLD), sorted({finding.rule for finding in findings})


@pytest.mark.parametrize(
    ("above", "body", "other"),
    [
        ("def same(c): return c", "same(cfg)HERE", ""),
        ("def both(c): return 1, c", "_, c = both(cfg)\ncHERE", ""),
        ("def both(c): return c, 1", "c, _ = both(cfg)\ncHERE", ""),
        ("", "a, b = 1, cfg\nbHERE", ""),
        ("def f(c=None): return (c or None)HERE", "f(cfg), f()", ""),
        ("class T:\n  def __init__(self, c): self._c = c\n  @property\n  def c(self): return self._c", "T(cfg).cHERE", ""),
        ("class T:\n  def f(self, c): cHERE", "t = T()\nt.f(cfg)", ""),
        ("class T:\n  def f(self, c): pass\nclass U(T):\n  def f(self, c): cHERE", "t = T()\nt.f(cfg)", ""),
        ("class T:\n  def __init__(self, c): self.c = c\nclass U(T):\n  def __init__(self, c):\n    T.__init__(self, c)\n    self.cHERE", "U(cfg)", ""),
        ("@dataclass\nclass Job:\n  n: int\n  c: object", "job = Job(1, cfg)\njob.cHERE", ""),
        ("", "other.CFG = cfg", "CFG = None\ndef f(): CFGHERE"),
        ("", "other.keep(cfg)\nother.CFGHERE", "def keep(c):\n  global CFG\n  CFG = c"),
        ("def f(c, n): cHERE", "functools.partial(f, cfg)(1)", ""),
        ("", "OmegaConf.merge(cfg, {'seed': 2})HERE", ""),
        ("", "c = copy.deepcopy(cfg) if cfg.seed else cfg.copy()\ncHERE", ""),
        ("", "def inner(): cfgHERE", ""),
        ("from other import f as g", "g(c=cfg)", "def f(*, c): cHERE"),
        ("def f(c): pass", "f(1), other.f(cfg)", "def f(c): cHERE"),
    ],
)  # fmt: skip
def test_followed(project, above, body, other):
    assert outcome(project, above, body, other) == (1, 0, [])


@pytest.mark.parametrize(
    ("above", "body", "other"),
    [
        ("def f(c): cHERE", "f(cfg), f(load())", ""),
        ("def f(c=FALLBACK): cHERE", "f(cfg), f()", ""),
        ("def f(c): cHERE", "f(cfg), later(f)", ""),
        ("def f(c): cHERE", "f(cfg), f(**given)", ""),
        ("@register\ndef f(c): cHERE", "f(cfg)", ""),
        ("def same(c): return c if c else load()", "same(cfg)HERE", ""),
        ("class T:\n  def __init__(self, c): self.c = c\n  def f(self): self.cHERE", "t = T(cfg)\nt.c = load()", ""),
        ("class T:\n  def __init__(self, c): self.c = c\n  def f(self): self.cHERE", "T(cfg)\nfind().c = load()", ""),
        ("class T:\n  def f(self, c): cHERE", "T().f(cfg), find().f(load())", ""),
        ("class T:\n  def f(self, c): cHERE", "T().f(cfg), find().f(*given)", ""),
        ("class T:\n  def f(self, c=FALLBACK): cHERE", "T().f(cfg), find().f()", ""),
        ("", "other.CFG = cfg\nother.CFG = load()", "CFG = None\ndef f(): CFGHERE"),
        ("def both(c): return load(), 1", "c = cfg\nc, _ = both(cfg)\ncHERE", ""),
        ("def both(c): return load()", "c = cfg\nc, _ = both(cfg)\ncHERE", ""),
        ("@dataclass\nclass Job:\n  c: object", "job = Job(cfg)\nJob(load())\njob.cHERE", ""),
        ("class T:\n  c = FALLBACK\n  def keep(self, c): self.c = c", "t = T()\nt.keep(cfg)\nt.cHERE", ""),
        ("def f(n, c): cHERE", "f(1, cfg), functools.partial(f, 1)", ""),
        ("", "c = cfg\nc = load().copy()\ncHERE", ""),
        ("", "c = cfg\nfor c in things: pass\ncHERE", ""),
        ("class T:\n  def __init__(self, c): self.c = c\n  def f(self): self.cHERE", "t = T(cfg)\nsetattr(t, 'c', load())", ""),
        ("@register\n@functools.wraps(g)\ndef f(c): cHERE", "f(cfg)", ""),
        ("", "c = cfg\nwith open(x) as c: pass\ncHERE", ""),
    ],
)  # fmt: skip
def test_in_doubt_it_is_reported(project, above, body, other):
    assert outcome(project, above, body, other) == (0, 1, ["moved-keys"])


def test_a_doubt_holds_for_every_use(project):
    assert outcome(project, "", "c = cfg\nc = load()\ncHERE\ncHERE") == (0, 2, ["moved-keys"])


def test_a_method_of_the_same_name_is_a_guess(project):
    tracker = "class Tracker:\n  def update(self, state): stateHERE"
    assert outcome(project, tracker, "find().update(cfg)") == (0, 1, ["moved-keys", "out-of-sight"])


def test_a_guessed_argument_counts_by_its_position_in_each_method(project):
    methods = "class U:\n  def f(self, c, n): cHERE\nclass T:\n  def f(self, n, c): cHERE"
    assert outcome(project, methods, "U().f(cfg, 1), T().f(1, cfg), find().f(cfg, 1)")[:2] == (1, 1)
    assert f"def f(self, c, n): c{NEW}" in project.read("app.py")


def test_methods_of_one_name_do_not_multiply_the_edges():
    def edges(count):
        code = "".join(f"class T{n}:\n  def f(self, c, other): other.f(c, 1)\n" for n in range(count))
        module = Module(TextFile(Path("app.py"), Kind.PYTHON, code.encode()))
        graph = Program(Path(), [module]).graph
        methods = [each.body[0] for each in module.classes]
        return sum(len(graph.into(Variable(module, method, "c"))) for method in methods)

    assert 0 < edges(50) <= 10 * edges(5)


def test_a_function_of_the_same_name_is_another_one(project):
    assert outcome(project, "def f(c): cHERE", "f(cfg)", "def f(c): cHERE")[:2] == (1, 1)
    assert OLD in project.read("other.py")


@pytest.mark.parametrize(
    "use",
    [
        "send(X)",
        "send(**X)",
        "{**X}",
        "len(X)",
        "[key for key in X]",
        "send(OmegaConf.to_container(X))",
        "'{c.name}'.format(c=X)",
        "name = f'{X}'",
        "threading.Thread(target=work, args=(X,))",
        "OmegaConf.save(X, 'out.yaml')",
        "OmegaConf.merge(X, OmegaConf.from_cli())",
        "found = X == load()",
    ],
)
def test_only_a_node_with_moved_keys_is_reported_out_of_sight(project, use):
    assert outcome(project, "", use.replace("X", "cfg.agent"))[2] == ["out-of-sight"]
    project.write({"conf/extra/y.yaml": "plain: {a: 1}\n"})
    assert outcome(project, "", use.replace("X", "cfg.plain"))[2] == []


def test_printing_is_not_reported_and_plain_data_is_followed(project):
    body = "print(cfg, OmegaConf.to_yaml(cfg))\nlog.info(f'{cfg}')\nd = OmegaConf.to_container(cfg)\nd['opt']['params']['lr']"
    assert outcome(project, "", body)[2] == [] and "d['opt']['lr']" in project.read("app.py")


def test_a_default_that_is_no_config_leaves_a_doubt(project):
    for read in ("cfg.get('agent', load())", "getattr(cfg, 'agent', load())"):
        assert outcome(project, "", f"a = {read}\na.params.lr")[2] == ["moved-keys"]


def test_a_guessed_method_is_followed_far_enough_to_report(project):
    parts = "class T:\n  def f(self, x): x.params.lr\n  def g(self): return CFG.agent"
    app = f"{parts}\n{APP}    global CFG\n    CFG = cfg\n    find().f(cfg.agent)\n    y = find().g()\n    y.params.lr\n"
    findings = migrate(project.write({**CONFIG, "app.py": app}))
    assert [each.line for each in findings if each.rule == "moved-keys"] == [2, 13]


@pytest.mark.parametrize(
    "loop",
    [
        "for x in cfg.all",
        "for _, x in enumerate(cfg.all)",
        "for x in cfg.named.values()",
        "for _, x in cfg.named.items()",
    ],
)
def test_the_items_of_a_loop(project, loop):
    item = "{class: lib.Opt, params: {lr: 1}}"
    project.write({"conf/extra/y.yaml": f"all: [{item}]\nnamed: {{a: {item}}}\n"})
    assert outcome(project, "", f"{loop}: x.params.lr")[2] == [] and f"{loop}: x.lr" in project.read("app.py")


def test_a_constructor_gets_the_configs_arguments_and_the_calls(project):
    library = "class Agent:\n  def __init__(self, lr, inner, opt): inner.params.lr, opt.params.lr\n"
    app = APP.replace("instantiate(cfg.agent)", "instantiate(cfg.agent, opt=cfg.opt)")
    assert migrate(project.write({**CONFIG, "app.py": app, "lib.py": library})) == []
    assert "inner.lr, opt.lr" in project.read("lib.py")
    findings = migrate(project.write({**CONFIG, "app.py": app.replace("opt=", "other="), "lib.py": library}))
    assert (5, "out-of-sight") in {(each.line, each.rule) for each in findings}


def test_compose_reads_the_folder_that_its_own_file_names(project):
    look = (
        "from hydra.experimental import compose, initialize\ninitialize('{}', strict=True)\ncompose('config.yaml')"
        + OLD
    )
    files = {
        "a.py": look.format("conf"),
        "b.py": look.format("plain"),
        "plain/config.yaml": "agent: {params: {lr: 1}}\n",
    }
    assert migrate(project.write({**CONFIG, **files})) == []
    assert NEW in project.read("a.py") and OLD in project.read("b.py")


def test_select_and_update_follow_moved_keys(project):
    assert (
        outcome(
            project, "", "OmegaConf.select(cfg.agent, 'params.lr'), OmegaConf.update(cfg, 'agent.name', 'b')"
        )[2]
        == []
    )
    assert "select(cfg.agent, 'lr'), OmegaConf.update(cfg, 'agent_meta.name', 'b')" in project.read("app.py")


def test_a_constructor_that_cannot_be_followed_is_reported_in_the_config(project):
    findings = migrate(
        project.write({**CONFIG, "app.py": APP, "lib.py": "class Agent:\n  def __init__(self, **kw): pass\n"})
    )
    assert [(each.file, each.line, each.rule) for each in findings] == [
        (str(project.root / "conf/agent/a.yaml"), 6, "out-of-sight")
    ]


@pytest.mark.parametrize(
    ("line", "call"),
    [("OmegaConf.load(run + '/.hydra/config.yaml')", "load"), ("torch.load(path)['cfg']", "load_checkpoint")],
)
def test_a_saved_config_gets_the_call_with_the_projects_choices(project, line, call):
    app = IMPORTS + "import torch\n" + APP + f"    build(cfg.opt['class'])\n    {line}\n"
    [found] = [
        each for each in migrate(project.write({**CONFIG, "app.py": app})) if each.rule == "saved-configs"
    ]
    assert f'cfgkit.{call}(path, dialect="hydra-0.11", keep=["opt"])' in found.remedy
