"""env-resolver, resolver-arguments and literal-text."""

import pytest
from omegaconf import OmegaConf

from tests.legacy.tools import Rules

rules = Rules("env-resolver", "resolver-arguments", "literal-text")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("${env:HOME}", "${oc.env:HOME}"),
        ("${env:N}/x", "${oc.env:N}/x"),
        ("${env:N,4}", "${oc.decode:${oc.env:N,4}}"),
        ("${env:N, true}", "${oc.decode:${oc.env:N,true}}"),
        ("${env:N,007}", "${oc.decode:${oc.env:N,7}}"),
        ("v${env:N,007}", "v${oc.env:N,'007'}"),
        ("${env:D,/tmp/é}", "${oc.env:D,'/tmp/é'}"),
        ("${now:%Y年}", "${now:'%Y年'}"),
        ("'${now:%Y年}'", "'${now:''%Y年''}'"),
        ("${a+b[} ${c}", "\\${a+b[} ${c}"),
    ],
)
def test_forms(before, after):
    rules.change(f"a: {before}\n", f"a: {after}\n")
    assert OmegaConf.is_interpolation(OmegaConf.create(f"a: {after}"), "a")


@pytest.mark.parametrize(
    "value", ["${now:%Y-%m-%d}", "${oc.env:N}", "${env}", "${environment.x}", "${f:a\\ b,c}", "$HOME"]
)
def test_near_misses(value):
    rules.leave(f"a: {value}\n")


@pytest.mark.parametrize("name", ["NUM_GPUS", "DATA_FRACTION", "MAX_TOKENS", "PROFILE"])
def test_a_variable_that_may_be_a_number_is_reported(name):
    rules.change(f"a: ${{env:{name}}}\n", f"a: ${{oc.env:{name}}}\n", [("config.yaml:1", name)])


@pytest.mark.parametrize("arguments", ["JOB_ID,local", "GPUS,0", "CUDA_VISIBLE_DEVICES,0"])
def test_a_default_does_not_always_show_the_type(arguments):
    rules.change(
        f"a: ${{env:{arguments}}}\n", f"a: ${{oc.env:{arguments}}}\n", [("config.yaml:1", "now text")]
    )


def test_1_1_had_env_too_and_nested_defaults():
    rules.change("a: x${env:N,${b}}\n", "a: x${oc.env:N,${b}}\n", dialect="hydra-1.1")


def test_arguments_of_the_apps_own_resolvers():
    rules.change("a: ${f:1e-3,,2}\n", "a: ${f:'1e-3','',2}\n", [("config.yaml:1", "unquoted text")])
    rules.leave("a: ${f:2}\n", text_resolvers=frozenset("f"))


def test_text_that_is_now_an_interpolation_is_reported():
    rules.leave("a: ${f:1+2}\nb: C:\\${a}\n", [("config.yaml:1", "as text"), ("config.yaml:2", "backslash")])
