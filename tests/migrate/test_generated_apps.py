"""Whatever an old app does with its config, the migrated one prints the same, or there is a finding."""

import random
import re

import pytest

from tests.migrate.prove.interpreters import stock_python
from tests.migrate.tools import main_app, migrate

# Each hands the value X on, and names it `c`.
ROUTES = [
    "c = X",
    "c = same(X)",
    "_, c = 0, X",
    "c = Holder(X).value",
    "c = Holder(X).shown",
    "c = X or None",
    "c = copy.deepcopy(X)",
    "c = functools.partial(same, X)()",
    "c = [X][0]",
    "c = {'k': X}['k']",
    "c = (lambda v: v)(X)",
]
USES = [
    "c.params.width",
    "c['params']['inner']['a']",
    "c.params.get('width', 0)",
    "c.get('name', 'unnamed')",
    "'params' in c",
    "sorted(c.keys())",
    "'{0.name}'.format(c)",
    "sorted(dict(**c.params))",
    "sorted(hydra.utils.instantiate(c, depth=5).items())",
    "len(c)",
]
HELPERS = """
def same(value): return value
class Holder:
    def __init__(self, value): self.value = value
    @property
    def shown(self): return self.value
"""


def probe(chance):
    """With helpers of its own, so that a finding belongs to one probe."""
    routes = [chance.choice(ROUTES) for _ in range(chance.randint(1, 2))]
    lines = [
        route.replace("X", f"c{i - 1}" if i else "cfg.net").replace("c =", f"c{i} =")
        for i, route in enumerate(routes)
    ]
    lines += [f"c = c{len(routes) - 1}", f"return {chance.choice(USES)}"]
    return (
        "import copy, functools, hydra\n"
        + HELPERS
        + "def run(cfg):\n"
        + "".join(f"    {line}\n" for line in lines)
    )


def results(project, release):
    return re.findall(r"(?m)^= (.*)", project.python("app.py", python=stock_python(release)).stdout)


@pytest.mark.parametrize(("seed", "release", "key"), [(1, "0.11.3", "class"), (2, "1.0.7", "target")])
def test_the_same_output_or_a_finding(project, seed, release, key):
    chance = random.Random(seed)
    probes = {f"probe{number}": probe(chance) for number in range(60)}
    # A fresh copy for each, as 0.11's instantiate changes its config.
    calls = "".join(
        f"try: print('=', {name}.run(copy.deepcopy(cfg)))\nexcept Exception: print('= fails')\n"
        for name in probes
    )
    options = "'conf/config.yaml'" if key == "class" else "'conf', 'config'"
    project.write({f"{name}.py": code for name, code in probes.items()})
    project.write({"app.py": main_app(options, calls, f"import copy, {', '.join(probes)}") + "main()\n"})
    project.write(
        {
            "conf/config.yaml": f"net:\n  name: n\n  {key}: builtins.dict\n  params: {{width: 4, inner: {{a: 1}}}}\n"
        }
    )
    before = results(project, release)
    told = {
        each.file.rpartition("/")[2].removesuffix(".py") for each in migrate(project, "hydra-" + release[:-2])
    }
    after = results(project, "1.4")
    outcomes = list(zip(probes, before, after, strict=True))
    assert [
        probes[name] for name, old, new in outcomes if old not in (new, "fails") and name not in told
    ] == []
    assert sum(old == new != "fails" and name not in told for name, old, new in outcomes) >= 10
