"""The ways in which a config goes out of sight."""

import ast
import re
from enum import Enum

from cfgkit.migrate.read.python.module import Module, last_name, literal_text

# These look at one key, or at the config as a whole, and not at its keys.
_HARMLESS = frozenset(
    [
        "isinstance",
        "type",
        "id",
        "bool",
        "hash",
        "set_struct",
        "set_readonly",
        "is_struct",
        "is_readonly",
        "open_dict",
        "read_write",
        "flag_override",
        "resolve",
        "is_config",
        "is_dict",
        "is_list",
        "get_type",
        "is_missing",
        "is_interpolation",
        "clear_cache",
    ]
)
_SHOWS = frozenset(["print", "pprint", "debug", "info", "warning", "warn", "error", "exception", "critical"])
_TO_TEXT = frozenset(["str", "repr", "to_yaml", "pretty", "pformat", "format", "dumps"])
_SAVES = frozenset(
    ["save", "dump", "save_hyperparameters", "log_hyperparams", "save_checkpoint", "write", "write_text"]
)
_LISTS_KEYS = frozenset(
    ["keys", "items", "values", "len", "list", "dict", "sorted", "set", "tuple", "enumerate", "iter"]
)


class Exit(Enum):
    """Each value ends the sentence "the config …"."""

    CALL = "is passed to code that cfgkit cannot follow"
    SPREAD = "is unpacked with `**` or `*`"
    KEYS = "has its keys listed or counted"
    TEXT = "is turned into text, or read by a format string"
    SAVED = "is saved"
    STORED = "is put where cfgkit cannot follow it"
    COMPARED = "is compared as a whole"
    SHOWN = "is printed"


def exit_of(module: Module, node: ast.expr) -> Exit | None:
    """For a use of a config that the flow does not follow. None where the use cannot notice a change."""
    parent = module.parent(node)
    if isinstance(parent, ast.Starred) or (isinstance(parent, ast.keyword) and parent.arg is None):
        return Exit.SPREAD
    if (
        isinstance(parent, ast.Dict)
        and node in parent.values
        and parent.keys[parent.values.index(node)] is None
    ):
        return Exit.SPREAD
    if isinstance(parent, ast.For | ast.comprehension) and parent.iter is node:
        return Exit.KEYS
    if isinstance(parent, ast.Compare):
        is_whole = isinstance(parent.ops[0], ast.Eq | ast.NotEq)
        has_constant = any(isinstance(side, ast.Constant) for side in (parent.left, *parent.comparators))
        return Exit.COMPARED if is_whole and not has_constant else None
    if isinstance(parent, ast.FormattedValue) or (
        isinstance(parent, ast.BinOp) and isinstance(parent.op, ast.Mod)
    ):
        return _as_text(module, parent)
    if call := module.call_using(node):
        return _through_call(module, call)
    is_tested = isinstance(parent, ast.UnaryOp | ast.BoolOp) or getattr(parent, "test", None) is node
    return None if is_tested or isinstance(parent, ast.Expr | ast.Delete) else Exit.STORED


def _through_call(module: Module, call: ast.Call) -> Exit | None:
    name = last_name(call.func)
    if name in _HARMLESS:
        return None
    template = literal_text(call.func.value) if isinstance(call.func, ast.Attribute) else None
    if name.startswith("format") and (template is None or re.search(r"\{\w*[.\[]", template)):
        return Exit.TEXT  # its fields may reach into the config
    if name in _SHOWS:
        return Exit.SHOWN
    if name in _TO_TEXT:
        return _as_text(module, call)
    return Exit.SAVED if name in _SAVES else Exit.KEYS if name in _LISTS_KEYS else Exit.CALL


def _as_text(module: Module, node: ast.AST) -> Exit:
    calls = (each for each in module.ancestors(node) if isinstance(each, ast.Call))
    names = {last_name(call.func) for call in calls}
    return Exit.SHOWN if names & _SHOWS else Exit.SAVED if names & _SAVES else Exit.TEXT
