"""Two assertions for the YAML rules: a tree becomes exactly this, or stays as it is."""

import textwrap
from pathlib import Path

from cfgkit.legacy import engine
from cfgkit.legacy.model.tree import Tree
from cfgkit.legacy.rule import rules_in
from cfgkit.legacy.scan.document import Document
from cfgkit.legacy.settings import Settings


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
