"""Each app prints the same on its own Hydra and, once migrated, on stock Hydra 1.3 and 1.4."""

import re

import pytest

from tests.migrate.proof.interpreters import stock_python
from tests.migrate.tools import main_app, migrate, plan_of

PARTS = """
    def show(*args, **kwargs):
        return args, {name: (type(value).__name__, str(value)) for name, value in sorted(kwargs.items())}

    def edit(opt):
        opt.lr = 2
        opt.new = 3
        return str(opt)

    def count(whole):
        whole.seed += 1
"""
PLACE = "print(os.getcwd() == hydra.utils.get_original_cwd())"
INSTANTIATE_1_3 = {
    "parts.py": PARTS,
    "conf/config.yaml": """
        seed: 1
        net: {_target_: parts.show, tags: {a: 1, b: 2}, w: 1, h: '${net.w}'}
        lazy: {_target_: parts.edit, _recursive_: false, opt: {lr: 1, seed: '${seed}'}}
        later: {_target_: parts.show, _partial_: true, x: 1}
        counter: {_target_: parts.count}
    """,
    "app.py": main_app(
        "'conf', 'config', version_base='1.2'",
        "print(instantiate(cfg.net, tags={'a': 5}, size=(1, 2), w=7, isolate=1, part=Part(), text='${seed}'))\n"
        "print(instantiate(cfg.lazy), cfg.lazy.opt.lr)\n"
        "print(pickle.loads(pickle.dumps(instantiate(cfg.later)))(y=2))\n"
        "instantiate(cfg.counter, cfg, **{})\n"
        "cfg.seed = (cfg.seed, (2, 3))\ncfg.seed[1][0] = 9\nprint(cfg.seed)\n" + PLACE,
        "import os, pickle, dataclasses\nfrom hydra.utils import instantiate\n@dataclasses.dataclass\nclass Part:\n    n: int = 1\n",
    ),
}
KEPT_CONFIG = {
    "parts.py": "class Net:\n    def __init__(self, opt):\n        self.opt = opt\n",
    "conf/config.yaml": "lr: 1\nnet: {_target_: parts.Net, _recursive_: false, opt: {lr: '${lr}', n: 1}}\n",
}
EDITED_LATER = {
    **KEPT_CONFIG,
    "app.py": main_app(
        "'conf', 'config', '1.3'", "net = hydra.utils.instantiate(cfg.net)\ncfg.lr = 5\nprint(net.opt.lr)"
    ),
}
INSTANTIATE_1_0 = {
    "parts.py": PARTS,
    "conf/config.yaml": "net:\n  name: small\n  target: parts.show\n  params: {tags: {a: 1, b: 2}}\nopt: {_target_: parts.show}\na: {x: 1}\n",
    "app.py": main_app(
        "'conf', 'config'",
        "print(hydra.utils.instantiate(cfg.net, 1, tags={'a': 5}, sizes=[8, 4], opt=cfg.opt))\n"
        "net = cfg.net\nprint(net.name, HydraConfig.instance().get().job.name)\n"
        "OmegaConf.set_struct(cfg, False)\nOmegaConf.update(cfg, 'a', {'y': 2})\nprint(cfg.a)\n" + PLACE,
        "import os\nfrom omegaconf import OmegaConf\nfrom hydra.core.hydra_config import HydraConfig",
    ),
}
SCHEMAS = """
from dataclasses import dataclass, field
from typing import Any, List
from hydra.core.config_store import ConfigStore
import os

@dataclass
class Net:
    width: float = 1
    depth: int = 3

@dataclass
class Top:
    FIELDS
    batch: int = 32
    other: Net = Net(depth=4)
    net: Any = None

for name in ("slim", "stored_only"):
    ConfigStore.instance().store(group="net", name=name, node=Net, package="_group_")
ConfigStore.instance().store(name="config", node=Top)
"""
OPTIONS = {
    "conf/net/slim.yaml": "# @package _group_\nwidth: 2\n",
    "conf/size/big.yaml": "# @package _global_\nbatch: 512\n",
}
SHOW = "print(cfg.batch, cfg.net.width, cfg.net.depth, cfg.other.depth)\n" + PLACE
MATCHED = {
    **OPTIONS,
    "conf/config.yaml": "defaults:\n  - net: slim\nbatch: '8'\n",
    "app.py": main_app(body=SHOW, above=SCHEMAS.replace("FIELDS", "")),
}
DEFAULTS = 'defaults: List[Any] = field(default_factory=lambda: [{"net": "slim"}, {"size": "big"}])'
STORED = {
    **OPTIONS,
    "app.py": main_app(
        body=SHOW + "\nprint(Top.__dataclass_fields__['other'].default)",
        above=SCHEMAS.replace("FIELDS", DEFAULTS),
    ),
}
RESOLVERS = {
    "conf/config.yaml": "a: ${tag:1e-3,0.10}\nb: ${half:3}\n",
    "app.py": main_app(
        "'conf', 'config'",
        "print(cfg.a, cfg.b)\n" + PLACE,
        "import os\nfrom omegaconf import OmegaConf\nOmegaConf.register_resolver('tag', lambda *a: '_'.join(a))\n"
        "def half(x: float) -> float: return x / 2\nOmegaConf.register_new_resolver('half', half)",
    ),
}
OLDEST = {
    "conf/config.yaml": "flag: true\n",
    "app.py": main_app(
        "'conf/config.yaml', strict=False",
        "cfg.new = 1\nprint(cfg.new, utils.HydraConfig().hydra.job.name)\n" + PLACE,
        "import os\nfrom hydra import utils",
    ),
}


def started(files):
    return {
        name: text + "main()\n" if name.endswith(".py") and "def main(" in text else text
        for name, text in files.items()
    }


def run(project, release, *flags, script="app.py"):
    return project.python(*flags, script, python=stock_python(release)).stdout


@pytest.mark.parametrize(
    ("files", "release", "dialect"),
    [
        (INSTANTIATE_1_3, "1.3", ""),
        (EDITED_LATER, "1.3", ""),
        (INSTANTIATE_1_0, "1.0.7", "hydra-1.0"),
        (MATCHED, "1.0.7", "hydra-1.0"),
        (STORED, "1.0.7", "hydra-1.0"),
        (RESOLVERS, "1.1.2", "hydra-1.1"),
        (OLDEST, "0.11.3", ""),
    ],
    ids=[
        "instantiate 1.3",
        "edited later",
        "instantiate 1.0",
        "matched schemas",
        "stored primary",
        "resolvers",
        "0.11",
    ],
)
def test_the_same_output(project, files, release, dialect):
    before = run(project.write(started(files)), release)
    assert {each.rule for each in migrate(project, dialect, "1.4")} <= {"strict"}
    assert before and run(project, "1.3") == run(project, "1.4") == before


def test_two_apps_that_share_a_config_keep_their_directories(project):
    apps = {
        "old.py": main_app(body=PLACE, above="import os"),
        "new.py": main_app("'conf', 'config', version_base=None", PLACE, "import os"),
    }
    assert migrate(project.write({**started(apps), "conf/config.yaml": "a: 1\n"}), "hydra-1.3", "1.4") == []
    assert [run(project, release, script=name) for release in ("1.3", "1.4") for name in apps] == [
        "False\n",
        "True\n",
    ] * 2


def test_1_4_only_starts_without_a_warning(project):
    app = INSTANTIATE_1_3["app.py"].replace(
        "@hydra.main",
        SCHEMAS.replace("FIELDS", "")
        .replace('"config"', '"net/slim"')
        .replace("Net = Net(depth=4)", "int = 1")
        + "from omegaconf import OmegaConf\nOmegaConf.register_new_resolver('x', int)\n@hydra.main",
    )
    look = "import hydra\nwith hydra.initialize('conf', version_base=None):\n    print(hydra.utils.instantiate(hydra.compose('config').net))\n"
    project.write(
        started(
            {**INSTANTIATE_1_3, "app.py": app, "look.py": look, "requirements.txt": "hydra-core==1.3.2\n"}
        )
    )
    before = [run(project, "1.3", script=name) for name in ("app.py", "look.py")]
    assert migrate(project, "", "1.4-only") == []
    assert [run(project, "1.4", "-W", "error", script=name) for name in ("app.py", "look.py")] == before
    assert project.read(
        "requirements.txt"
    ) == "hydra-core>=1.4.0rc3,<1.5\n" and "version_base" not in project.read("app.py")


@pytest.mark.parametrize(
    ("options", "config", "target", "after"),
    [
        ("version_base='1.2'", "a: 1", "1.4", ", version_base='1.3'"),
        ("version_base=None", "a: 1", "1.4", ", version_base=None"),
        ("version_base='1.2'", "hydra: {job: {chdir: false}}", "1.4", ""),
        ("version_base='1.2'", "hydra: {job: {chdir: false}}", "1.3", ", version_base='1.3'"),
        ("version_base='1.1'", "a: 1", "1.4", ""),
        ("version_base=None", "a: 1", "1.4-only", ", execution_whitelist=[]"),
    ],
)
def test_version_base_goes_only_where_that_changes_nothing(project, options, config, target, after):
    migrate(
        project.write({"app.py": main_app(f"'conf', 'config', {options}"), "conf/config.yaml": config}),
        "",
        target,
    )
    assert project.read("app.py") == main_app(f"'conf', 'config'{after}")


@pytest.mark.parametrize(
    ("call", "is_needed"),
    [
        ("instantiate(cfg.net)", False),
        ("instantiate(cfg.net, params=model.parameters(), n=cfg.seed, sizes=[1], _convert_='all')", False),
        ("instantiate(cfg.reader)", False),
        ("instantiate(cfg.later)", False),
        ("instantiate(cfg.net, tags=find())", True),
        ("instantiate(cfg.net, size=x.shape)", True),
        ("instantiate(cfg.net, w=2)", True),
        ("instantiate(cfg.lazy)", True),
        ("def f(size): instantiate(cfg.net, size=size)\nf((1, 2))", True),
        ("build = instantiate", True),
        ("self.save_hyperparameters(instantiate(cfg.later))", True),
    ],
)
def test_only_a_project_that_needs_the_module_gets_it(project, call, is_needed):
    config = INSTANTIATE_1_3["conf/config.yaml"].replace(
        "counter: {_target_: parts.count}", "reader: {_target_: parts.read, _recursive_: false, opt: {lr: 1}}"
    )
    parts = "def read(opt): return opt.lr\n" + (
        "def edit(opt): opt.lr = 2\n" if "lazy" in call else "def edit(opt): pass\n"
    )
    app = main_app("'conf', 'config', version_base='1.3'", call, "from hydra.utils import instantiate")
    plan = plan_of(project, {"conf/config.yaml": config, "parts.py": parts, "app.py": app})
    assert [change.path.name for change in plan.changes] == ["hydra_compat.py", "app.py"] * is_needed


def test_a_constructor_edits_its_list_in_a_package_run_both_ways(project):
    app = main_app(
        "'../conf', 'config', version_base=None",
        "print(hydra.utils.instantiate(cfg.net))",
        "def net(sizes):\n    sizes.insert(0, 1)\n    return sizes",
    )
    project.write(
        started(
            {
                "pkg/__init__.py": "",
                "pkg/app.py": app,
                "conf/config.yaml": "net: {_target_: __main__.net, sizes: [2]}\n",
            }
        )
    )
    assert migrate(project, "") == []
    assert (
        run(project, "1.4", script="pkg/app.py") == run(project, "1.4", "-m", script="pkg.app") == "[1, 2]\n"
    )


def test_one_module_serves_scripts_and_packages(project):
    build = "import hydra\ndef build(c): return hydra.utils.instantiate(c, size=(1, 2))\n"
    app = main_app(
        "'../conf', 'config', version_base=None",
        "print(build(cfg.net), hydra.utils.instantiate(cfg.net, a=(3,)))",
        "import sys\nsys.path.insert(0, '.')\nfrom pkg.deep.make import build",
    )
    files = {
        "pkg/__init__.py": "",
        "pkg/deep/__init__.py": "",
        "pkg/deep/make.py": build,
        "tools/app.py": app,
        "conf/config.yaml": "net: {_target_: builtins.dict}\n",
    }
    migrate(project.write(started(files)), "")
    assert list(project.root.rglob("hydra_compat.py")) == [project.root / "pkg/hydra_compat.py"]
    assert run(project, "1.4", script="tools/app.py") == "{'size': [1, 2]} {'a': [3]}\n"


@pytest.mark.parametrize(
    ("dialect", "code", "rules"),
    [
        ("1.3", "try: hydra.utils.instantiate(cfg.net)\nexcept ValueError: pass", ["instantiate"]),
        ("1.3", "try: hydra.utils.instantiate(cfg.net)\nexcept Exception: pass", []),
        ("1.3", "hydra.utils.instantiate(cfg, _recursive_=False)", ["instantiate"]),
        ("1.3", "from omegaconf._utils import get_yaml_loader", ["removed-api"]),
        ("1.3", "from hydra._internal.utils import get_args", []),
        ("1.3", "from hydra.experimental.callback import Callback\nclass C(Callback):\n  def on_job_end(self): exit(0)", ["plugins"]),
        ("1.3", "hash(cfg.net), hash(cfg.net.w)", ["omegaconf-changes"]),
        ("1.1", "open('conf/extra.yml')", ["renamed-files"]),
        ("1.3", "def build(): hydra.utils.instantiate(cfg.net)\ntry: build()\nexcept ValueError: pass", ["instantiate"]),
        ("1.3", "from omegaconf import OmegaConf\nd = {'a': (1, 2)}\nOmegaConf.create(d)", ["tuples"]),
        ("1.0", "c = cfg.copy()\nc.net.w = 2", ["omegaconf-changes"]),
        ("1.0", "from omegaconf import OmegaConf\no = OmegaConf.create({'a': 1})\nif o.a or o.b: pass", ["missing-keys"]),
        ("1.0", "if cfg.gone: pass", ["missing-keys"]),
        ("1.0", "if cfg.net or cfg.net.w is None or cfg.get('gone'): pass", []),
        ("1.0", "cfg.get('net', 1), cfg.net.get('w', 1)", []),
        ("1.1", "if cfg.gone: pass", []),
        ("0.11", "hydra.utils.instantiate(cfg.old, w=2)\nprint(cfg.old.params.w)", ["instantiate-arguments"]),
        ("0.11", "hydra.utils.instantiate(cfg.old, w=2)", []),
    ],
)  # fmt: skip
def test_what_is_reported(project, dialect, code, rules):
    config = "net: {_target_: a.B, w: 1}\n" + (
        "old: {class: a.B, params: {w: 1}}\n" if dialect == "0.11" else ""
    )
    app = main_app("'conf/config.yaml'" if dialect == "0.11" else "'conf', 'config'", code)
    plan = plan_of(
        project,
        {"conf/config.yaml": config, "conf/extra.yml": "# @package _global_\na: 1\n", "app.py": app},
        f"hydra-{dialect}",
    )
    assert [each.rule for each in plan.findings if each.file.endswith(".py")] == rules


def test_a_schema_stored_under_the_name_from_the_command_line(project):
    store = "from hydra.core.config_store import ConfigStore\nConfigStore.instance().store(name=get_args().config_name or 'config', node=Top)"
    files = {
        "app.py": main_app(above=store),
        "conf/config.yaml": "a: 1\n",
        "ex/base.yaml": "a: 2\n",
        "run.sh": "python app.py -cd ex -cn base\n",
    }
    files |= {"b/app.py": main_app(), "b/conf/config.yaml": "a: 1\n"}
    assert migrate(project.write(files), "hydra-1.0") == []
    assert "base_schema" in project.read("ex/base.yaml") and "schema" not in project.read(
        "b/conf/config.yaml"
    )
    assert re.search(
        r"""name=\(get_args.*'config'\).replace\(".yaml", ""\) \+ "_schema",""", project.read("app.py")
    )


def test_only_the_choice_of_a_group_with_slashes_is_reported(project):
    app = main_app(
        "'conf', 'config', version_base=None", "job.runtime.choices.net\njob.runtime.choices['db']"
    )
    files = {
        "conf/config.yaml": "defaults:\n  - db: sql/c\n  - net: a\n",
        "conf/db/sql/c.yaml": "a: 1\n",
        "conf/net/a.yaml": "a: 1\n",
    }
    assert [(each.line, each.rule) for each in plan_of(project, {**files, "app.py": app}).findings] == [
        (6, "runtime-choices")
    ]


@pytest.mark.parametrize(
    ("before", "after", "needs_the_old_one"),
    [
        ("pass", "cfg.net.opt.n = 2", True),
        ("pass", "del cfg.net.opt.n", True),
        ("cfg.lr = cfg.net.opt.n = 2", "pass", False),
        ("pass", "cfg.other = cfg.net.opt = 2", False),
    ],
)
def test_an_edit_after_a_constructor_kept_its_config(project, before, after, needs_the_old_one):
    app = main_app("'conf', 'config', '1.3'", f"{before}\nhydra.utils.instantiate(cfg.net)\n{after}")
    plan = plan_of(project, {**KEPT_CONFIG, "app.py": app})
    assert any(each.path.name == "hydra_compat.py" for each in plan.changes) == needs_the_old_one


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
    ("code", "override", "is_reported"),
    [
        ("cfg.opt.get('lr', 5)", "opt.lr=null", True),
        ("cfg.opt.get('lr', 5)", "-m opt.lr=1,null", True),
        ("cfg.opt.get('lr', 5)", "lr=null opt.lr=2", False),
        ("cfg.opt.get('lr')", "opt.lr=null", False),
        ("own = OmegaConf.load('a.yaml')\nown.opt.get('lr', 5)", "", True),
        ("own = OmegaConf.load('a.yaml')\nown.opt.get('lr')", "", False),
    ],
)
def test_a_default_for_a_null_that_no_config_file_shows(project, code, override, is_reported):
    files = {
        "app.py": main_app(body=code, above="from omegaconf import OmegaConf"),
        "conf/config.yaml": "lr: 1\nopt: {lr: 1}\n",
        "run.sh": f"python app.py {override}\n",
    }
    assert [each.rule for each in plan_of(project, files, "hydra-1.0").findings] == [
        "missing-keys"
    ] * is_reported
