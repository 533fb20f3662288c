import re

import pytest
from hydra import compose, initialize_config_dir
from omegaconf import OmegaConf

import cfgkit
from cfgkit.legacy.settings import Settings
from cfgkit.migrate.decide.project import MigrateOptions, Project
from cfgkit.migrate.edit.plan import Plan
from cfgkit.migrate.write import writing
from tests.legacy.tools import convert
from tests.legacy.trees import Generator
from tests.starting import initialize_options

CLASS_KEYS = ("_target_", "target", "cls", "class")


def merged(texts):
    configs = [OmegaConf.create(text) for text in texts]
    for config in configs:
        config.pop("defaults", None)
        config.pop("hydra", None)
    return OmegaConf.merge(*configs)


def holds_object(value):
    children = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return any(isinstance(child, dict) and "_target_" in child for child in children) or any(
        map(holds_object, children)
    )


def meaning_today(old):
    """What resolved old data has to become, worked out without the engine."""
    if isinstance(old, list):
        return [meaning_today(item) for item in old]
    if not isinstance(old, dict):
        return old
    key = next((key for key in CLASS_KEYS if key in old), None)
    new = {}
    for name, value in ({"_target_": old[key], **(old["params"] or {})} if key else old).items():
        new[name] = meaning_today(value)
        if isinstance(value, dict) and any(each in value for each in CLASS_KEYS):
            beside = {k: v for k, v in value.items() if k not in (*CLASS_KEYS, "params")}
            new.update({f"{name}_meta": meaning_today(beside)} if beside else {})
    return {**new, "_recursive_": False} if key and holds_object(new) else new


@pytest.mark.parametrize("batch", range(4))
def test_meaning_and_comments_are_kept_and_a_second_run_changes_nothing(batch):
    for seed in range(batch * 30, batch * 30 + 30):
        files = Generator(seed).tree()
        texts = {name: conversion.text for name, conversion in convert(files).items()}
        expected = meaning_today(OmegaConf.to_container(merged(files.values()), resolve=True))
        assert OmegaConf.to_container(merged(texts.values()), resolve=True) == expected, seed
        for name, text in texts.items():
            assert sorted(re.findall(r"# note \d+", text)) == sorted(
                re.findall(r"# note \d+", files[name])
            ), seed
        assert {name: conversion.text for name, conversion in convert(texts).items()} == texts, seed


@pytest.mark.filterwarnings("ignore::cfgkit.CfgkitWarning")
def test_upgrade_agrees_with_the_text_engine():
    for seed in range(30):
        files = Generator(seed).tree()
        upgraded = cfgkit.upgrade(merged(files.values()), "hydra-1.0")
        assert upgraded == merged(conversion.text for conversion in convert(files).values()), seed
        assert cfgkit.upgrade(upgraded, "hydra-1.0") == upgraded, seed


@pytest.mark.parametrize("seed", range(8))
def test_live_equals_written(project, monkeypatch, seed):
    def composed():
        with initialize_config_dir(config_dir=str(project.root), **initialize_options()):
            return OmegaConf.to_container(compose("config"))

    project.write({name: text.encode() for name, text in Generator(seed).tree().items()})
    with monkeypatch.context() as patch:
        patch.setenv("CFGKIT_LEGACY", "hydra-1.0")
        live = composed()
    writing.write(project.root, Plan(Project(project.root, MigrateOptions(Settings("hydra-1.0")))).changes)
    assert composed() == live
