"""`cfg.pretty()` becomes `OmegaConf.to_yaml(cfg)`, with its import."""

import ast
import re
from collections.abc import Iterator

from cfgkit.errors import Finding
from cfgkit.migrate.project import Project
from cfgkit.migrate.python import editing
from cfgkit.migrate.python.flow import step_of
from cfgkit.migrate.python.module import Function, Module
from cfgkit.releases import OMEGACONF_NEWS, Release
from cfgkit.syntax.edits import Edit

CHANGED_IN = Release.V1_2
UPSTREAM = OMEGACONF_NEWS
_CONFIG_NAME = re.compile(r"(?i)(^|_)(cfg|conf|config)$")


def apply(module: Module, project: Project) -> Iterator[Edit | Finding]:
    for call in module.calls:
        if not (isinstance(call.func, ast.Attribute) and call.func.attr == "pretty"):
            continue
        receiver = call.func.value
        if module.qualified(receiver):
            continue  # a function of some library
        opening = re.search(r"\s*\.\s*pretty\s*\($", module.text[: _opening(module, call)][-200:])
        if not (
            _is_config(module, receiver, project)
            and opening
            and len(call.args) < 2
            and module.is_placed(call)
        ):
            problem = "`.pretty()` is gone from configs, and this may be one"
            yield module.finding(call, problem, "if so, write OmegaConf.to_yaml(...)")
            continue
        name, importing = editing.omegaconf_name(module)
        yield from importing
        start, end = module.span(call).start, _opening(module, call)
        yield Edit(start, start, f"{name}.to_yaml(")
        yield Edit(
            end - len(opening[0]), end, ", " * bool(call.args or call.keywords) + "resolve=" * len(call.args)
        )


def _opening(module: Module, call: ast.Call) -> int:
    return module.text.find("(", module.span(call.func).end) + 1


def _is_config(module: Module, node: ast.expr, project: Project) -> bool:
    if project.flow.value(module, node).places:
        return True
    if isinstance(node, ast.Call) and module.qualified(node.func).startswith("omegaconf."):
        return True
    if _CONFIG_NAME.search(getattr(node, "id", None) or getattr(node, "attr", "")):
        return True
    for function in (each for each in module.ancestors(node) if isinstance(each, Function)):
        annotations = (
            a.annotation for a in function.args.args if a.annotation and a.arg == getattr(node, "id", None)
        )
        if any(module.qualified(annotation).startswith("omegaconf.") for annotation in annotations):
            return True
    step = step_of(node, module)
    return step is not None and _is_config(module, step[0], project)
