"""hydra-keys and chdir."""

import pytest

from tests.legacy.tools import Rules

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
