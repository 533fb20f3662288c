"""Real launches, with every job checked before the first."""

import pytest

from cfgkit._compat.differences import HYDRA_1_4

APP = """
import itertools, random, hydra, cfgkit
from omegaconf import OmegaConf
from cfgkit._compat.differences import register_resolver

random.seed(0)
counter = itertools.count()
register_resolver("next", lambda: next(counter))
register_resolver("draw", lambda: random.random())

@hydra.main(config_path="conf", config_name="config", **cfgkit.hydra_options("nets.*", "hydra_plugins.*"))
def main(cfg):
    register_resolver("late", lambda value: value)
    print("JOB", cfg.ticket, cfg.chance, cfg.later, "nets" in __import__("sys").modules)

if __name__ == "__main__":
    main()
"""
FILES = {
    "app.py": APP,
    "nets.py": "import random\nrandom.random()\nprint('imported')\ndef net(width, depth=1):\n    open('built', 'w')\n",
    "conf/config.yaml": """
        defaults: [net: good, _self_, override hydra/callbacks: [preflight]]
        size: 1
        ticket: ${next:}
        chance: ${draw:}
        later: ${late:${size}}
        out: ${hydra:runtime.output_dir}/${cfgkit.dir:models}
    """,
    "conf/net/good.yaml": "_target_: nets.net\n",
    "conf/net/open.yaml": "_target_: nets.net\nwidth: ???\ndepth: ${.width}\n",
    "conf/net/typo.yaml": "_target_: nets.net\nwidht: 1\ndepth: ${sise}\n",
    "conf/net/gone.yaml": "_target_: nets.nett\n",
}
OURS = "hydra.callbacks.preflight."


@pytest.fixture
def app(project):
    return project.write(FILES)


def left_behind(project):
    return {each.name for each in project.root.iterdir()} - {"app.py", "nets.py", "conf", "__pycache__"}


@pytest.mark.parametrize(
    "more", [["hydra/output=cfgkit"], ["hydra/launcher=joblib"], ["hydra/launcher=submitit_local"]]
)
def test_all_problems_at_once(app, more, unmeasured):
    done = app.python("app.py", "-m", "net=good,open,typo,gone", "size=1,2", *more, code=1)
    assert done.stderr.splitlines() == [
        "cfgkit: 4 problems in 6 of 8 jobs, so none was started",
        "conf/net/open.yaml:2: net.width: is still ???",
        "  Give it a value, or list it under hydra.callbacks.preflight.filled_in_code",
        "  In 2 jobs: `net=open size=1`, `net=open size=2`",
        "conf/net/typo.yaml:3: net.depth: refers to `sise`, which does not exist",
        "  Did you mean `size`?",
        "  In 2 jobs: `net=typo size=1`, `net=typo size=2`",
        "conf/net/typo.yaml:2: net.widht: `nets.net` takes no such argument",
        "  Did you mean `width`?",
        "  In 2 jobs: `net=typo size=1`, `net=typo size=2`",
        done.stderr.splitlines()[-3],
        "  Did you mean `nets.net`?",
        "  In 2 jobs: `net=gone size=1`, `net=gone size=2`",
    ]
    assert "conf/net/gone.yaml:1: net._target_: `nets.nett` cannot be imported" in done.stderr
    assert left_behind(app) == set()


@pytest.mark.parametrize("mode", [[], ["-m", "size=shuffle(1,2,3)"]])
def test_a_job_gets_what_it_would_without_the_check(app, mode):
    checked, plain = (
        app.python("-W", "error", "app.py", *mode, *off).stdout for off in ([], ["hydra/callbacks=[]"])
    )
    jobs = [
        [line for line in each.splitlines() if line.startswith(("JOB", "imported"))]
        for each in (checked, plain)
    ]
    assert jobs[0] == jobs[1] != [] and "preflight: no problem" in checked


def test_only_checks_and_exits(app):
    done = app.python(
        "app.py", "net=open", OURS + "only=true", OURS + "filled_in_code=['*.width']", "hydra/output=cfgkit"
    )
    assert (
        done.stdout
        == "cfgkit: no problem in 1 job; values from these resolvers were not checked: draw, hydra, late, next\n"
    )
    assert left_behind(app) == set()


def test_an_interval_needs_a_sweeper_that_draws(app):
    done = app.python("app.py", "-m", "size=interval(1,2)", OURS + "only=true", code=1)
    assert "the basic sweeper cannot draw from `size=interval(1,2)`; use range(…)" in done.stderr


def test_a_target_outside_the_whitelist(app):
    said = app.python("app.py", "net._target_=json.loads", code=int(HYDRA_1_4)).stderr
    assert (
        'the command line: net._target_: Hydra will refuse to run `json.loads`\n  Add "json.*"' in said
    ) == HYDRA_1_4


SECTION = "+test_ds={files:[nets.py,data/a.txt]}"


@pytest.mark.parametrize(
    ("callback", "swept", "problem"),
    [
        ("datasets", [SECTION], "'data/a.txt' does not exist"),
        (
            "versions",
            ["size=3,4", "hydra.callbacks.versions.require=['python>=${size}']"],
            "python>=4: wrong version",
        ),
    ],
)
def test_only_a_worker_can_tell_what_a_worker_has(app, callback, swept, problem):
    words = ["app.py", "-m", f"hydra/callbacks=[{callback}]", *swept]
    assert problem in app.python(*words, code=1).stderr and left_behind(app) == set()
    done = app.python(*words, "hydra/launcher=submitit_local", code=None)
    assert done.stderr.startswith("cfgkit: this may be different on the workers") and left_behind(app) == {
        "multirun"
    }
