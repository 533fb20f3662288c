"""Each app prints the same on its own Hydra and, once migrated, on stock Hydra 1.3 and 1.4."""

import pytest

from tests.migrate.edit.rules.tools import PLACE, run, started
from tests.migrate.tools import main_app, migrate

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
