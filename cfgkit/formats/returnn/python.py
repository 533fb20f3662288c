"""Running a RETURNN config that is Python. Only the caller's `allow_code` leads here."""

import ast
import traceback
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any

from cfgkit.errors import CfgkitError
from cfgkit.formats.reading.trees import Branch, grow, plain
from cfgkit.formats.returnn.getters import converted, to_list


class _Config:
    """The `config` through which such a file asks for what is already set."""

    def __init__(self, values: dict[str, Any]) -> None:
        self.typed_dict = values

    def has(self, key: str) -> bool:
        return key in self.typed_dict

    def __getattr__(self, getter: str) -> Any:
        kinds: dict[str, Any] = {kind.__name__: partial(_first, kind) for kind in (int, float, bool)}
        kinds.update(value=lambda value: ",".join(map(str, to_list(value))), typed_value=lambda value: value)
        kinds.update(list=to_list)
        if getter not in kinds:
            raise AttributeError(f"cfgkit's `config` has only has, {', '.join(kinds)}")
        values, kind = self.typed_dict, kinds[getter]
        return lambda key, default=None: default if values.get(key) is None else kind(values[key])


def _first(kind: type, value: Any) -> Any:
    return converted(to_list(value)[0], kind)


def run(text: str, file: Path, earlier: Branch) -> Branch:
    """The names that the file sets, without its imports."""
    before = {key: plain(each) for key, each in earlier.items()}
    names = {**before, "__file__": str(file), "__name__": "__returnn_config__"}
    names["config"] = config = _Config(names)
    try:
        module = ast.parse(text, str(file))
        exec(compile(module, str(file), "exec"), names)
    except (Exception, SystemExit) as error:
        lines = [
            frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(file)
        ]
        line = lines[-1] if lines else getattr(error, "lineno", None)
        raise CfgkitError(
            f"raised {type(error).__name__}: {error}", "correct it", file=file, line=line
        ) from error
    line_of, imported = {}, set()
    for statement in module.body:
        for node in [statement] if hasattr(statement, "name") else ast.walk(statement):
            if isinstance(node, ast.alias):
                imported.add(node.asname or node.name)
            elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                line_of[node.id] = node.lineno
            elif isinstance(node, ast.FunctionDef | ast.ClassDef):
                line_of[node.name] = node.lineno
    data = {
        key: value
        for key, value in names.items()
        if not (key.startswith("__") or value is config or isinstance(value, ModuleType))
        and (key in line_of or not (key in imported and callable(value)))
        and type(value).__module__ != "__future__"
        and (
            key in line_of
            or key not in before
            or before[key] != plain(earlier[key])
            or before[key] is not value
        )
    }
    return grow(data, file, lambda path: line_of.get(path[0], 1) if path else 1)
