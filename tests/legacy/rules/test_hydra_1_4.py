"""What the rules for Hydra 1.4 write, report and leave. `test_composition.py` runs their results."""

import pytest
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.errors import InstantiationException
from hydra.utils import instantiate

from cfgkit._compat.differences import HYDRA_1_4
from cfgkit.legacy.blocked import BLOCKED
from cfgkit.legacy.settings import CommandLine
from tests.legacy.tools import Rules, as_files, convert, listing

MODERN = {"dialect": "hydra-1.3"}
GLOBAL = "# @package _global_\n"
DB = {"db/a.yaml": "", "db/b.yaml": "", "db/sql/c.yaml": ""}
SEARCH_PATH = "hydra: {searchpath: ['pkg://elsewhere']}\n"


def sweeper(text):
    return "hydra:\n  sweeper:\n" + "".join(f"    {line}\n" for line in text.splitlines())


def reports(files, **options):
    conversions = convert(as_files(files), **MODERN, **options).values()
    assert {rule for conversion in conversions for rule in conversion.rules} <= {"slash-options"}
    return [f"{f.file}:{f.line} {f.rule}" for conversion in conversions for f in conversion.findings]


@pytest.mark.parametrize(
    ("text", "found"),
    [
        (listing("db: ${oc.env:DB,a}"), "2 defaults-resolvers"),
        (listing("../shared/base@_here_"), "2 parent-paths"),
        (listing("db: [../db/a]"), "2 parent-paths"),
        (listing("db: sql\\c"), "2 parent-paths"),
        (listing("optional db: local/mine"), "2 slash-options"),
        (listing("db: other/x") + SEARCH_PATH, "2 slash-options"),
        (listing("db: sql/c") + "a: ${hydra:runtime.choices.db}\n", "3 slash-choices"),
        (listing("db: ../db/sql/c", "x: ${db}"), "3 slash-choices"),
        ("a: ???\nb: \\???\n", "2 escaped-missing"),
        (listing("override db: b"), "2 override-order"),
        ("a:\n  _target_: builtins.eval\n", "2 blocked-targets"),
        ("a: {_target_: hydra.utils.get_method, path: yaml.load}\n", "1 blocked-targets"),
        ("hydra: {job_logging: {formatters: {f: {style: '{'}}}}\n", "1 blocked-targets"),
        ("hydra: {job_logging: {formatters: {f: {(): logging.Formatter}}}}\n", "1 blocked-targets"),
        ("c: {_target_: hydra.experimental.callbacks.PickleJobInfoCallback}\n", "1 removed-callbacks"),
        (listing("override hydra/sweeper/sampler: motpe"), "2 plugin-settings"),
        ("hydra: {launcher: {pool: {_target_: a.B}}}\n", "1 plugin-settings"),
        (sweeper("params:\n  lr: range(0, 0.9, 0.3)"), "4 sweep-params"),
        (sweeper("search_space:\n  lr: {low: 1}"), "3 search-space"),
        (sweeper("search_space:\n  lr: {type: categorical, choices: [[1, 2]]}"), "3 search-space"),
    ],
)
def test_reports(text, found):
    assert reports({**DB, "config.yaml": text}) == [f"config.yaml:{found}"]


@pytest.mark.parametrize(
    "text",
    [
        listing("db: [sql/c]", "db/sql: c", "db/sql/c", "x: ${db/sql}_y", "db@_group_.x: a"),
        listing("db: nowhere/x"),
        listing("db: sql/c") + "a: ${hydra:runtime.choices.model}\n",
        listing("db: a", "override db: b", "override db@other: a", "db@other: b"),
        listing("stored_config", "override db: b"),
        "a: {_target_: functools.partial}\nb: {_target_: yaml.safe_load}\nc: {class: os.system}\n",
        "hydra: {job_logging: {formatters: {f: {(): my.Formatter}}}}\n",
        "hydra: {run: {dir: 'out/${hydra.job.override_dirname}'}}\n",
        sweeper("params:\n  lr: range(0, 1, 0.25)\n  n: range(9)\nsampler: {_target_: a.B}"),
        listing("override hydra/sweeper: optuna") + sweeper("params:\n  lr: range(0, 1.0, 0.3)"),
    ],
)
def test_near_misses(text):
    assert reports({**DB, "config.yaml": text}) == []


def test_a_tree_of_1_4_is_left_alone():
    Rules().leave({**DB, "config.yaml": listing("db: sql/c")}, dialect="hydra-1.4")


def test_an_override_against_an_appended_one():
    files = {**DB, "config.yaml": listing("db: a", "override db: b")}
    assert reports({**files, "exp/e.yaml": GLOBAL + listing("override /db: a")}) == [
        "config.yaml:3 override-order"
    ]
    assert reports({**files, "exp/e.yaml": GLOBAL + listing("override /db: b")}) == []
    files["config.yaml"] = listing("db: a", "exp: null", "override db: b")
    assert reports({**files, "exp/e.yaml": GLOBAL + listing("override /db: a")}) == []


def test_two_overrides_in_flow_style():
    before, after = "defaults: [override db: a, override db: b]\n", "defaults: [override db: a]\n"
    Rules("override-order").change({"exp/e.yaml": before}, {"exp/e.yaml": after}, **MODERN)


def test_a_word_that_hydra_ignored():
    conversion = convert({"c.yaml": listing("optional overide db: a")}, **MODERN)["c.yaml"]
    assert conversion.text == listing("optional db: a")
    assert "`overide`" in conversion.findings[0].problem


def test_appending_from_a_nested_or_packaged_primary():
    files = {**DB, "jobs/train.yaml": GLOBAL}
    assert reports(files, primary=("jobs/train",)) == []
    assert reports({**files, "jobs/db/a.yaml": ""}, primary=("jobs/train",)) == [
        "jobs/train.yaml:1 nested-appends"
    ]
    lines = (CommandLine("config", ("+db=a",)),)
    assert reports({**DB, "config.yaml": "# @package app\n"}, command_lines=lines) == [
        "config.yaml:1 nested-appends"
    ]


def test_a_launcher_file_with_the_plugins_own_name():
    files = {"hydra/launcher/submitit_slurm.yaml": "nodes: 2\n", "hydra/launcher/mine.yaml": "nodes: 2\n"}
    assert reports(files) == ["hydra/launcher/submitit_slurm.yaml:1 plugin-settings"]


def test_joblib_always_used_loky():
    before, after = (f"hydra: {{launcher: {{backend: {name}}}}}\n" for name in ("threading", "loky"))
    Rules().change(before, after, **MODERN)


@pytest.mark.parametrize(
    ("space", "sweep"),
    [
        ("{type: float, low: 1e-4, high: 1}", "interval(1e-4, 1)"),
        ("{type: float, low: 0.1, high: 1, log: true}", "tag(log, interval(0.1, 1))"),
        ("{type: float, low: -5, high: 5, step: 1}", "range(-5, 5.5, step=1.0)"),
        ("{type: int, low: 1, high: 9}", "int(interval(1, 9))"),
        ("{type: int, low: 1, high: 9, log: true}", "tag(log, int(interval(1, 9)))"),
        ("{type: categorical, choices: [adam, 2, 0.5, True]}", "choice(adam, 2, 0.5, true)"),
    ],
)
def test_search_space(space, sweep):
    Rules().change(sweeper(f"search_space:\n  x: {space}"), sweeper(f"params:\n  x: {sweep}"), **MODERN)
    assert OverridesParser.create().parse_overrides([f"x={sweep}"])[0].is_sweep_override()


def test_search_space_keeps_comments_and_follows_moved_keys():
    space = "search_space:\n  net.params.lr:  # a\n    type: int  # b\n    low: 1\n    high: 2  # c"
    Rules("search-space", "objects").change(
        "net: {cls: a.B, params: {lr: 1}}\n" + sweeper(space),
        "net: {_target_: a.B, lr: 1}\n" + sweeper("params:\n  net.lr: int(interval(1, 2))  # a  # b  # c"),
    )


def test_a_search_space_that_did_not_count():
    Rules().change(
        sweeper("search_space: null\nn_trials: 2"), sweeper("# search_space: null\nn_trials: 2"), **MODERN
    )


@pytest.mark.filterwarnings("ignore")
def test_hydra_1_4_refuses_each_blocked_name():
    installed = [name for name in BLOCKED if not name.startswith(("dill.", "cloudpickle."))]
    for name in installed if HYDRA_1_4 else ():
        with pytest.raises(InstantiationException, match=r"blacklisted|cannot be"):
            instantiate({"_target_": name, "_partial_": True})  # nothing is called, even if it is allowed
    assert instantiate({"_target_": "yaml.safe_load", "stream": "1"}) == 1


def test_a_parent_path_keeps_its_keys_with_empty_names():
    files = {"config.yaml": listing("db: a"), "db/a.yaml": listing("../common"), "common.yaml": "a: 1\n"}
    Rules("parent-paths").change(files, {"db/a.yaml": listing("/common@..")}, dialect="hydra-1.3")
