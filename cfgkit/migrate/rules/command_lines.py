"""Overrides in scripts and Markdown code blocks follow moved keys, and get the `+` that they now need."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from cfgkit.errors import Finding
from cfgkit.legacy.model.overrides import parse_override, respell
from cfgkit.migrate import shell
from cfgkit.migrate.project import Project
from cfgkit.migrate.python.apps import App
from cfgkit.migrate.scripts.arguments import translate
from cfgkit.migrate.shell import Word
from cfgkit.migrate.sources import MARKDOWN, TextFile
from cfgkit.releases import Release, upgrade_note
from cfgkit.syntax.edits import Edit, Span

CHANGED_IN = Release.V1_1
UPSTREAM = upgrade_note("0.11_to_1.0/object_instantiation_changes.md")
_STARTER = re.compile(r"(.*/)?(python[\d.]*|torchrun|ipython|accelerate|deepspeed)|\$\{?PY\w*\}?")


def apply(script: TextFile, project: Project) -> Iterator[Edit | Finding]:
    spans = shell.code_blocks(script.text) if script.kind == MARKDOWN else [Span(0, len(script.text))]
    for words in (command for span in spans for command in shell.commands(script.text, span)):
        app, first = _started_app(words, script.path, project)
        if app is None or app.folder not in project.configs:
            yield from _report_lookalikes(script, words, project)
            continue
        arguments = words[first:]
        results = translate([word.value for word in arguments], project.configs[app.folder], app.primaries)
        for word, (new, doubt) in zip(arguments, results, strict=True):
            edits = shell.respell(script.text, word, new) if new not in (None, word.value) and new else []
            if doubt or edits is None:
                problem = f"`{word.value}` cannot be carried over as it is"
                yield script.finding(word.start, problem, doubt or f"write `{new}`")
            yield from edits or ()


def _started_app(words: list[Word], script: Path, project: Project) -> tuple[App | None, int]:
    values = [word.value for word in words]
    starter = next((index for index, value in enumerate(values) if _STARTER.fullmatch(value)), None)
    if values[0] in ("echo", "printf"):
        return None, 0
    for index, value in enumerate(values):
        is_run = index > starter if starter is not None else all("=" in v or v == "$" for v in values[:index])
        if is_run and index and values[index - 1] == "-m" and not value.startswith("torch."):
            names = [f"{value.replace('.', '/')}{end}.py" for end in ("", "/__main__")]
        elif is_run and value.endswith(".py"):
            names = [value]
        else:
            continue
        return _app_at(names, script, project), index + 1
    return None, 0


def _app_at(names: list[str], script: Path, project: Project) -> App | None:
    apps = [app for app in project.apps if app.function]
    for base in (script.parent, project.root):
        for path in (Path(os.path.normpath(base / name)) for name in names):
            if os.path.isfile(path):
                return _only([app for app in apps if app.module.path == path])
    tails = tuple("/" + re.sub(r"^(.*[$)}][^/]*/|(\.\.?/)+)", "", name) for name in names)
    files = [module for module in project.modules if module.path.as_posix().endswith(tails)]
    return _only([app for app in apps if [app.module] == files])


def _only(apps: list[App]) -> App | None:
    return apps[0] if len(apps) == 1 else None


def _report_lookalikes(script: TextFile, words: list[Word], project: Project) -> Iterator[Finding]:
    for word in words:
        for text in re.findall(r"(?<![\w.-])[+~]*\w+\.[\w.]+=(?:\([^()]*\)|[^\s)])*", word.value):
            old = parse_override(text)
            for configs in project.configs.values() if old else ():
                new, doubt = respell(old, configs.tree, {}) if old else (None, "")
                if new != old:
                    problem = f"`{text}` goes through a moved key, but this line may not start the app"
                    yield script.finding(word.start, problem, f"if it does, write `{new}`" if new else doubt)
