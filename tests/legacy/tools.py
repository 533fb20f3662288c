"""Two assertions for the YAML rules: a tree becomes exactly this, or stays as it is."""

import textwrap
from pathlib import Path

from cfgkit.legacy import engine
from cfgkit.legacy.model.tree import Tree
from cfgkit.legacy.rule import rules_in
from cfgkit.legacy.scan.document import Document
from cfgkit.legacy.scan.folder import Scan
from cfgkit.legacy.settings import Settings
from cfgkit.migrate.edit.config_changes import plan_configs
from cfgkit.migrate.read.configs import Configs


def dedent(text):
    return textwrap.dedent(text).removeprefix("\n")


def as_files(files):
    files = {"config.yaml": files} if isinstance(files, str) else files
    return {name: dedent(text) for name, text in files.items()}


def convert(files, dialect="hydra-1.0", only=None, root=Path("/nowhere"), **settings):
    skip = frozenset(rule.name for rule in rules_in(engine.RULES) if only and rule.name not in only)
    documents = [Document(name, text) for name, text in files.items()]
    tree = Tree(root, documents, Settings(dialect, skip=skip, **settings))
    return {name: engine.convert(document, tree) for name, document in tree.documents.items()}


class Rules:
    def __init__(self, *only):
        self.only = only

    def change(self, before, after, reports=(), **options):
        """`after` names the files that change. `reports` are (file:line, part of the problem)."""
        before, after = as_files(before), as_files(after)
        conversions = convert(before, only=self.only, **options)
        texts = {name: conversion.text for name, conversion in conversions.items()}
        assert texts == {**before, **after}
        found = [finding for conversion in conversions.values() for finding in conversion.findings]
        assert [f"{finding.file}:{finding.line}" for finding in found] == [place for place, _ in reports], (
            found
        )
        assert all(part in finding.problem for finding, (_, part) in zip(found, reports, strict=True)), found
        again = convert(texts, only=self.only, **options)
        assert {name: conversion.text for name, conversion in again.items()} == texts

    def leave(self, files, reports=(), **options):
        self.change(files, {}, reports, **options)


def listing(*items):
    return "defaults:\n" + "".join(f"  - {item}\n" for item in items)


def configs_of(folders, settings):
    """One for each folder of a search path."""
    scans = [Scan(folder) for folder in folders]
    return [
        Configs(scan, settings, [each for each in folders if scan.root in each.parents], False, scans)
        for scan in scans
    ]


def migrate_folders(folders, settings):
    """Write, and give the findings. Neither the same migration nor one from 1.3 may change more."""
    plans = [plan_configs(configs) for configs in configs_of(folders, settings)]
    assert [obstacle for plan in plans for obstacle in plan.obstacles] == []
    for change in (change for plan in plans for change in plan.changes):
        change.path.unlink(missing_ok=True)
        change.new_path.parent.mkdir(parents=True, exist_ok=True)
        change.new_path.write_bytes(change.new)
    for again in (settings, settings._replace(dialect="hydra-1.3", in_1_1_mode=False)):
        assert [c for configs in configs_of(folders, again) for c in plan_configs(configs).changes] == []
    return [finding for plan in plans for finding in plan.findings]
