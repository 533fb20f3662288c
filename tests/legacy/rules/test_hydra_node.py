"""hydra-keys, chdir, chdir-null, run-mode and run-names."""

import pytest

from cfgkit.legacy.settings import CommandLine
from tests.legacy.tools import Rules, convert

CHDIR = "hydra:\n  job:\n    chdir: true\n"


def test_keys_that_are_gone():
    Rules("hydra-keys").change(
        "hydra:\n  name: ${env}  # c\n  run:\n    dir: out/${hydra.name}/${hydra.job.config_file}\n",
        "hydra:\n  # name: ${env}\n  # c\n  run:\n    dir: out/${env}/${hydra.job.config_name}.yaml\n",
        dialect="hydra-0.11",
    )
    Rules("hydra-keys").change({"g/a.yaml": "hydra:\n  name: x\n"}, {"g/a.yaml": "hydra: {}\n  # name: x\n"})


def test_near_misses():
    Rules("hydra-keys").leave(
        "name: x\nhydra:\n  job:\n    name: ${name}\n  sweep:\n    subdir: ${hydra.job.num}\n"
    )


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", CHDIR),
        ("a: 1\n", "a: 1\n\n" + CHDIR),
        ("a: |\n  t", "a: |-\n  t\n\n" + CHDIR.rstrip()),
        ("a: 1\n...\n", "a: 1\n\n" + CHDIR + "...\n"),
        ("{a: 1}\n", "{hydra: {job: {chdir: true}}, a: 1}\n"),
        ("hydra:\n", "hydra: {job: {chdir: true}}\n"),
        ("hydra:\n    verbose: true\n", "hydra:\n    verbose: true\n    job:\n        chdir: true\n"),
        ("hydra:\n  job:\n    name: n\na: 1\n", "hydra:\n  job:\n    name: n\n    chdir: true\na: 1\n"),
    ],
)
def test_chdir(before, after):
    Rules("chdir").change(before, after)


def test_chdir_is_for_primaries_that_do_not_set_it():
    files = {
        "config.yaml": CHDIR.replace("true", "false"),
        "g/a.yaml": "a: 1\n",
        "part.yaml": "# @package p\na: 1\n",
    }
    Rules("chdir").leave(files)


def test_a_primary_in_a_package_is_reported():
    reports = [("config.yaml:1", "output directory")]
    Rules("chdir").leave("# @package app\na: 1\n", reports, dialect="hydra-1.1", primary=("config",))


def test_chdir_stays_out_of_data_and_of_other_apps_primaries():
    files = {
        "config.yaml": "defaults: [base]\nlr: 1\n",
        "base.yaml": "size: 1\n",
        "labels.yaml": "cat: 0\ndog: 1\n",
        "local.yaml": "lr: 2\n",
        "score.yaml": "defaults: [base]\n",
    }
    Rules("chdir").change(
        files,
        {"config.yaml": files["config.yaml"] + "\n" + CHDIR},
        [("local.yaml:1", "nothing starts it")],
        dialect="hydra-1.1",
        primary=("config", "score"),
        without_chdir=frozenset({"score"}),
    )


def test_chdir_does_not_overrule_an_option():
    off = "# @package _global_\n" + CHDIR.replace("true", "false")
    files = {"config.yaml": "defaults:\n  - env: a\n", "env/a.yaml": off, "env/b.yaml": ""}
    options = {"dialect": "hydra-1.3", "in_1_1_mode": True}
    Rules("chdir").leave(files, **options)
    files["config.yaml"] = "defaults:\n  - env: b\n"
    after = {"config.yaml": files["config.yaml"] + "\n" + CHDIR}
    Rules("chdir").change(files, after, [("config.yaml:1", "env/a.yaml")], **options)


def test_chdir_that_another_app_would_inherit_is_reported():
    files = {"fit.yaml": "a: 1\n", "score.yaml": "defaults: [fit]\n"}
    options = {"primary": ("fit", "score"), "without_chdir": frozenset({"score"}), "dialect": "hydra-1.1"}
    Rules("chdir").change(files, {"fit.yaml": "a: 1\n\n" + CHDIR}, [("score.yaml:1", "fit.yaml")], **options)


@pytest.mark.parametrize(("in_1_1_mode", "value"), [(True, "true"), (False, "false")])
@pytest.mark.parametrize("null", [" null", ""])
def test_chdir_null(null, in_1_1_mode, value):
    before, after = CHDIR.replace(" true", null), CHDIR.replace("true", value)
    Rules("chdir", "chdir-null").change(before, after, dialect="hydra-1.3", in_1_1_mode=in_1_1_mode)


def test_a_mode_outside_the_primary():
    rules, mode = Rules("run-mode"), "# @package _global_\nhydra:\n  mode: MULTIRUN\n"
    files = {"config.yaml": mode, "search/grid.yaml": mode}
    for flags, reports in (((), [("search/grid.yaml:3", "hydra.mode")]), (("-m",), [])):
        lines = (CommandLine("config", (*flags, "+search=grid")),)
        rules.leave(files, reports, dialect="hydra-1.3", command_lines=lines)


def test_a_run_directory_that_is_named_after_old_overrides():
    rules, net = Rules("run-names", "objects"), "\nnet: {cls: a.B, params: {k: 1}}\n"
    name = "hydra:\n  run:\n    dir: out/${hydra.job.override_dirname}"
    assert [finding.line for finding in convert({"c.yaml": name + net})["c.yaml"].findings] == [3]
    assert convert({"c.yaml": name + "/${now:%H}" + net})["c.yaml"].findings == []
    rules.leave(name + "\n")
    rules.leave(name + "\n", [("config.yaml:3", "`+`")], dialect="hydra-0.11")
