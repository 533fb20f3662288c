"""The formats' old command lines, as Hydra overrides."""

import copy
import re
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from cfgkit._compat import differences
from cfgkit.errors import CfgkitError
from cfgkit.formats.readers import reader_of
from cfgkit.formats.reading.chains import FileChain
from cfgkit.formats.reading.literals import python_literal
from cfgkit.formats.reading.trees import Branch, Leaf, plain
from cfgkit.formats.returnn import reader as returnn
from cfgkit.formats.returnn.network import with_network
from cfgkit.formats.returnn.values import natural, value_over
from cfgkit.syntax.override_values import spelled
from cfgkit.syntax.yaml_nodes import KeyPath

Assignment = tuple[KeyPath, Any]
# The flags of the projects' own training scripts that set a key of another name.
_FLAGS = {
    "paddleseg": {"learning_rate": "lr_scheduler.learning_rate"},
    "template-json": {
        **dict.fromkeys(("lr", "learning_rate"), "optimizer.args.lr"),
        **dict.fromkeys(("bs", "batch_size"), "data_loader.args.batch_size"),
    },
}
_OPTION = re.compile(r"(?:--|\+\+)([^=\s]+)(?:=(.*))?", re.DOTALL)
_KEY_PART = re.compile(r"[A-Za-z_$][\w$-]*|0|[1-9]\d*", re.ASCII)
_HERE = Leaf(None, Path("--overrides"), lambda: 0, typed=False)


def translate(line: str, dialect: str, file: Path | None, *, allow_code: bool = False) -> list[str]:
    """With no `file` to say which keys exist, an override starts with `++`, which fits both cases."""
    try:
        words = shlex.split(line)
    except ValueError as error:
        raise CfgkitError(f"cannot split the command line ({error})", "close the quote") from None
    # PaddleSeg applied --opts after its other flags.
    options = sorted(_options(words), key=lambda option: dialect == "paddleseg" and option[0] == "opts")
    chain = FileChain(allow_code=allow_code)
    if file and dialect == "returnn":
        tree: Branch | None = _returnn_tree(file, chain, options)
    else:
        tree = reader_of(dialect).read(file, chain) if file else None
    found = (each for key, values in options for each in _assignments(key, values, dialect, tree))
    return [override for path, value in dict(found).items() for override in _overrides(path, value, tree)]


def _returnn_tree(file: Path, chain: FileChain, options: list[tuple[str, list[str]]]) -> Branch:
    """RETURNN read the network file after the command line, and Hydra has it before."""
    settings, texts = returnn.read_settings(file, chain)
    tree = with_network(settings, texts, chain)
    for key, values in options:
        changed = Branch(settings.origin, {**settings, key: _returnn_value(key, values, settings)})
        after = with_network(changed, {**texts, key: (values or ["true"])[0]}, copy.copy(chain))
        if key != "network" and _network(after) != _network(tree):
            problem = "an override would not change the network file's part as RETURNN did"
            raise CfgkitError(problem, "set it in a file", key=key)
    return tree


def _network(tree: Branch) -> str:
    return repr(plain(tree["network"])) if "network" in tree else ""


def _returnn_value(key: str, values: list[str], tree: Branch | None) -> Leaf:
    if key in ("include", "initialize_from_json"):
        raise CfgkitError("no override can read a file", "write the line into a config", key=key)
    return value_over(tree.get(key) if tree else None, key, (values or ["true"])[0], _HERE)


def _options(words: list[str]) -> Iterator[tuple[str, list[str]]]:
    while words:
        if not (option := _OPTION.fullmatch(word := words.pop(0))):
            if "@" not in word:
                raise CfgkitError(f"{word!r} is no option", "give only --key value, ++key value or a.b@value")
            yield "custom_args", [word]
            continue
        values = [] if option[2] is None else [option[2]]
        while words and not _OPTION.fullmatch(words[0]) and (not values or option[1] == "opts"):
            values.append(words.pop(0))
        if word.startswith("++") and not values:
            raise CfgkitError(f"{word} has no value", "write ++key value")
        yield option[1], [each[1:] if word[0] == "+" and each.startswith("+-") else each for each in values]


def _assignments(key: str, values: list[str], dialect: str, tree: Branch | None) -> Iterator[Assignment]:
    if key == "config":
        raise CfgkitError("--config is no override", "choose the file with Hydra's --config-name")
    if key == "custom_args" and values:
        yield from (_custom_argument(each, tree) for each in values[0].split("+"))
    elif key == "opts" and dialect == "paddleseg":
        yield from map(_paddleseg_option, values)
    elif dialect == "returnn":
        yield (key,), _returnn_value(key, values, tree).value
    else:
        path = tuple(
            (
                key
                if tree and key in tree and not isinstance(tree[key], Branch)
                else _FLAGS[dialect].get(key, key)
            ).split(".")
        )
        old = _at(tree, path)
        is_text = isinstance(old, Leaf) and isinstance(old.value, str)
        yield path, True if not values else values[0] if is_text else natural(values[0])


def _paddleseg_option(assignment: str) -> Assignment:
    """A Python literal, or else text: `None` is null, `1,2` a list, and `null` and `false` are text."""
    key, equals, text = assignment.partition("=")
    if not equals:
        raise CfgkitError("has no value", "write key=value after --opts", key=key)
    try:
        return tuple(key.split(".")), python_literal(text)
    except ValueError:
        return tuple(key.split(".")), text


def _custom_argument(assignment: str, tree: Branch | None) -> Assignment:
    """The key's current value decides the type."""
    key, at, text = assignment.partition("@")
    path = tuple(part.replace("\0", ".") for part in key.replace("_.", "\0").split("."))
    if not at:
        raise CfgkitError(f"{assignment!r} has no @", "write a.b@value, with + between two of them")
    if tree is None:
        raise CfgkitError("takes its type from the config", "give the config file", key=key)
    if (node := _at(tree, path)) is None:
        raise CfgkitError(f"is not in {tree.origin.file}", "check the key", key=key)
    old = plain(node)
    sample = old[0] if isinstance(old, list) and old else old
    if not isinstance(sample, str | int | float):
        raise CfgkitError(
            "could not be set: it is null, a mapping or an empty list", "use Hydra's key=value", key=key
        )
    if isinstance(old, list) and "," not in text:
        raise CfgkitError("is a list", f"write {text}, with the comma, for one item", key=key)
    try:
        if isinstance(old, list):
            return path, [type(sample)(item) for item in text.split(",") if item]
        if isinstance(old, bool):
            return path, text not in ("0", "")
        return path, 0 if old == text == "" else type(old)(text)
    except ValueError:
        raise CfgkitError(f"{text!r} is no {type(sample).__name__}", "correct the value", key=key) from None


def _at(tree: Branch | None, path: KeyPath) -> Branch | Leaf | None:
    node: Branch | Leaf | None = tree
    for key in path:
        node = node.get(key) if isinstance(node, Branch) else None
    return node


def _overrides(path: KeyPath, value: Any, tree: Branch | None) -> list[str]:
    old = _at(tree, path)
    for length in range(1, len(path)):
        if isinstance(above := _at(tree, path[:length]), Leaf):
            raise above.error("is no mapping", "set it as a whole", ".".join(path[:length]))
    prefix = "++" if tree is None else "+" if old is None else ""
    # Hydra 1.3 reaches a key that holds a dot only through a mapping as the value.
    while len(path) > 1 and any("." in key for key in path):
        path, value, old = path[:-1], {path[-1]: value}, None
    if not all(_KEY_PART.fullmatch(part) for key in path for part in key.split(".")) or (
        len(path) == 1 and path[0].isdigit()
    ):
        raise CfgkitError("no override can name this key", "set it in a file", key=".".join(path))
    if (key := differences.dotted_key(path[0]) if "." in path[0] else ".".join(path)) is None:
        raise CfgkitError("Hydra 1.3 cannot name a top-level key with a dot", "set it in a file", key=path[0])
    # Hydra merges where the original replaced.
    if old is not None and (isinstance(old, Branch) or isinstance(value, dict)):
        return [f"~{key}", f"+{key}={spelled(value)}"]
    return [f"{prefix}{key}={spelled(value)}"]
