"""The checks by themselves, on composed configs."""

import sys

import hydra
import pytest
from hydra.core.config_store import ConfigStore
from hydra.core.global_hydra import GlobalHydra
from hydra.types import RunMode

from cfgkit._compat.differences import HYDRA_1_4
from cfgkit.preflight.launch import check_launch
from cfgkit.preflight.problems import described


def takes(width, *, depth=1):
    raise AssertionError("it was built")


def takes_any(**others):
    raise AssertionError("it was built")


def checked(project, monkeypatch, config, *overrides, defaults=""):
    head = f"defaults: [{defaults}_self_, override hydra/callbacks: [preflight, versions]]\n"
    monkeypatch.chdir(project.write({"config.yaml": head + config.replace("HERE", __name__)}).root)
    with hydra.initialize_config_dir(str(project.root), **{} if HYDRA_1_4 else {"version_base": "1.3"}):
        loader = GlobalHydra.instance().config_loader()
        return check_launch(
            loader.load_configuration("config", list(overrides), RunMode.MULTIRUN), is_sweep=True
        )


@pytest.mark.parametrize(
    ("config", "said"),
    [
        ("a: [1, '???']\nb: ${a}\nc: ${a.1}", "config.yaml:2: a.1: is still ???"),
        ("a: {b: '${..c.d}'}\nc: {dd: 1}\ne: ${a.b}", "config.yaml:2: a.b: refers to `c.d`, which does not exist\n  Did you mean `c.dd`?"),
        ("a: ${mine:${gone}}", "refers to `gone`"),
        ("a: ${hydra.job.name}", "Write ${hydra:job.name}"),
        ("a: ${hydra:runtime.output_dir}/${nmae}\nname: x\nb: ${a}", "a: refers to `nmae`, which does not exist\n  Did you mean `name`?"),
        ("a: ${later:}/${oc.env:LORA_RANK}", "the variable LORA_RANK is not set"),
        ("s: null\na: ${s.x}\nb: ${a}", "a: refers to `s.x`"),
        ("a: {b: '${a}'}", "a.b: does not resolve"),
        ("a: ${....x}", "a: "),
        ("a: ${oc.evn:HOME}\nb: ${a}", "there is no resolver `oc.evn`"),
        ("hydra: {sweep: {subdir: '${hydra.job.num}_${gone}'}}", "hydra.sweep.subdir: refers to `gone`"),
        ("hydra: {job: {name: '${gone}'}}", "hydra.job.name: refers to `gone`"),
        ("hydra: {job: {env_set: {A: '${gone}'}}}", "hydra.job.env_set.A: refers to `gone`"),
        ("a: ${cfgkit.chekpoint:x}\nb: ${cfgkit.dir:}", "there is no resolver `cfgkit.chekpoint`"),
        ("hydra: {sweeper: {params: {+x: 'range(${gone})'}}}", "the sweep gives no job"),
        ("a: {_target_: mlp}", "`mlp` is no import path"),
        ("a: ${a}", "a: does not resolve"),
        ("a: ${oc.env:NOT_SET}\nb: ${a}", "a: the variable NOT_SET is not set"),
        ("a: {_target_: HERE.takes, size: 1}", "a.size: `tests.preflight.test_launch.takes` takes no such argument\n  It takes width, depth;"),
        ("a: [{_target_: absent.Net}]", "a.0._target_: `absent.Net` cannot be imported (ModuleNotFoundError: No module named 'absent')"),
        ("val: {ds_item: splits, splits: [a, b], val_dl_idx: c}", "config.yaml:2: val.val_dl_idx: 'c' picks no dataset"),
        ("val: {ds_item: sets, sets: {a: {n: 1}, b: {}}, size: '${.n}'}", "val.size: refers to `val.n`"),
        ("hydra: {callbacks: {versions: {require: [absent-lib]}}}", "config.yaml:2: hydra.callbacks.versions.require: absent-lib: not installed"),
    ],
)  # fmt: skip
def test_one_problem_for_one_cause(project, monkeypatch, config, said):
    monkeypatch.delitem(sys.modules, "cfgkit.objects.registry", raising=False)  # with it, short names pass
    outcome = checked(project, monkeypatch, config)
    assert len(outcome.problems) == 1 and said in "\n".join(described(outcome.problems, outcome.jobs))


@pytest.mark.parametrize(
    "config",
    [
        "a: {_target_: HERE.takes}\nb: {_target_: HERE.takes_any, x: 1}\nc: {_target_: builtins.dict, x: 1}",
        "a: {_target_: HERE.takes, _partial_: true, _convert_: all, width: '???'}",
        "a: ${hydra:job.num}\nb: ${later:1}\nc: ${b}\nd: ${now:%H}\ne: ${hydra:runtime.cwd}",
        "a: ${oc.env:SLURM_JOB_ID}\nb: ${oc.env:GIVEN}\nhydra: {job: {env_set: {GIVEN: x}}}",
        "a: ???\nb: ${a}\nc: ${added.x}\nhydra: {callbacks: {preflight: {filled_in_code: [a, added]}}}",
        "val: {ds_item: sets, sets: {a: {n: 1}, b: {n: 2}}, size: '${.n}'}",
        "a: ${later:}\nb: ${a.x}/${c.0}/\\${gone}\nc: [1]",
        "val: {ds_item: splits, splits: '${later:}', val_dl_idx: c}",
    ],
)
def test_it_does_not_cry_wolf(project, monkeypatch, config):
    assert checked(project, monkeypatch, config).problems == {}


def test_references_in_a_sweeps_params_and_a_file_that_is_no_yaml(project, monkeypatch):
    project.write({"g/good.yaml": "a: 1\n", "g/bad.yaml": "a: [\n"})
    config = "n: 2\nhydra: {sweeper: {params: {+x: 'range(${n})', +y: '${mine:}'}}}"
    outcome = checked(project, monkeypatch, config, "+g=good,bad")
    [(problem, jobs)] = outcome.problems.items()
    assert (len(outcome.jobs), jobs, outcome.left_alone) == (
        4,
        [1, 3],
        ["mine"],
    ) and "bad.yaml" in problem.what


def test_a_stored_config_and_a_job_that_does_not_compose(project, monkeypatch):
    ConfigStore.instance().store(group="preflight_test", name="open", node={"n": "???"})
    outcome = checked(project, monkeypatch, "", "preflight_test=open,gone", defaults="preflight_test: open, ")
    said = "\n".join(described(outcome.problems, outcome.jobs))
    assert (
        "the stored config `preflight_test/open`: preflight_test.n: is still ???" in said
        and "does not compose" in said
    )


@pytest.mark.parametrize(
    ("space", "typed", "jobs"),
    [
        ("params: {a: 'choice(1,2,3)', b: 'interval(0,1)'}", [], ["a=1 b=0.0", "a=2 b=0.0", "a=3 b=0.0", "a=1 b=1.0"]),
        ("search_space: {a: {low: 1, high: 9}}", ["b=range(1,5)"], ["a=1 b=1", "a=9 b=1", "a=1 b=4"]),
    ],
)  # fmt: skip
def test_a_sweeper_that_draws(project, monkeypatch, space, typed, jobs):
    project.write({"hydra/sweeper/draws.yaml": f"_target_: a.Draws\n{space}\n"})
    outcome = checked(project, monkeypatch, "a: 0\nb: 0", "hydra/sweeper=draws", *typed)
    assert list(map(" ".join, outcome.jobs)) == jobs


@pytest.mark.parametrize(("key", "count"), [("workers", 0), ("gone", 1)])
def test_the_launcher_sees_the_config_before_the_sweep(project, monkeypatch, key, count):
    project.write({"model/big.yaml": "workers: 2\n", "model/small.yaml": "width: 1\n"})
    config = f"hydra: {{launcher: {{n_jobs: '${{model.{key}}}'}}}}"
    typed = ["hydra/launcher=joblib", "model=big,small"]
    assert len(checked(project, monkeypatch, config, *typed, defaults="model: big, ").problems) == count
