"""The network file that `initialize_from_json` names, with `(config:var)` as interpolations."""

import re
from typing import Any

from cfgkit.errors import CfgkitError
from cfgkit.formats.reading.chains import FileChain
from cfgkit.formats.reading.json_text import TOKEN, parse_json, tree_of
from cfgkit.formats.reading.trees import Branch, Interpolation, origin_of, plain
from cfgkit.syntax.interpolations import escape

_KEY, _NETWORK = "initialize_from_json", "network"
_VARIABLE = r"\(config:([^()\n]*)\)"
# A reference crosses the JSON parser as text between private characters.
_OPEN, _CLOSE, _AS_TEXT = "\ue000", "\ue001", "\ue002"
_MARKED = re.compile(f"{_OPEN}([\\w.-]+){_CLOSE}")


def with_network(tree: Branch, texts: dict[str, str], chain: FileChain) -> Branch:
    """It takes the place of any `network`, as it did in the original."""
    if _KEY not in tree or not (name := texts.get(_KEY) or plain(tree[_KEY])):
        return tree
    file = chain.in_project(str(name), origin_of(tree[_KEY]))
    with chain.reading(file) as text:

        def replace(match: re.Match[str], around: str, *, in_string: bool) -> str:
            if match[1] not in tree:
                line = text.count("\n", 0, text.index(match[0])) + 1
                raise CfgkitError(
                    f"{match[0]} names no key", f"set it in {tree.origin.file}", file=file, line=line
                )
            value = plain(tree[match[1]])
            typed = texts.get(match[1], ",".join(map(str, value)) if isinstance(value, list) else str(value))
            return _reference(match, value, typed, around, in_string=in_string) or typed

        def replace_in(token: re.Match[str]) -> str:
            if token[0][0] != '"':
                return replace(token, text, in_string=False) if token[0][0] == "(" else token[0]
            return re.sub(_VARIABLE, lambda match: replace(match, token[0], in_string=True), token[0])

        marked = re.sub(f"(?s){_VARIABLE}|{TOKEN.pattern}", replace_in, text)
        values = {key: plain(each) for key, each in tree.items()}
        data = parse_json(marked, file, comments=True)
        wrapped = isinstance(data, dict) and isinstance(data.get(_NETWORK), dict)
        network = tree_of(_with_interpolations(data, values, 0 if wrapped else 1), marked, file)
        return Branch(tree.origin, {**tree, _NETWORK: network[_NETWORK] if wrapped else network})


def _reference(match: re.Match[str], value: Any, typed: str, around: str, *, in_string: bool) -> str | None:
    """None where an interpolation would not give what putting the text in gave."""
    name, items = match[1], value if isinstance(value, list) else [value]
    if not re.fullmatch(r"[A-Za-z_][\w-]*", name, re.ASCII) or not items:
        return None
    names = [f"{name}.{index}" for index in range(len(items))] if isinstance(value, list) else [name]
    if in_string:
        same = ",".join(map(str, items)) == typed and not re.search(r'["\\]', typed)
        # Alone in a string, an interpolation would give the number and not its text.
        cast = _AS_TEXT if around == f'"{match[0]}"' and not isinstance(value, str | list) else ""
        return cast + ",".join(f"{_OPEN}{each}{_CLOSE}" for each in names) if same else None
    stands_alone = around[match.start() - 1] in " \t\r\n:,[" and around[match.end() :][:1] in " \t\r\n,]}/"
    if stands_alone and all(isinstance(item, int | float) for item in items):
        return ",".join(f'"{_OPEN}{each}{_CLOSE}"' for each in names)
    return None


def _with_interpolations(data: Any, values: dict[str, Any], depth: int) -> Any:
    """References are relative, so that they hold wherever Hydra puts the config."""

    def as_text(match: re.Match[str]) -> str:
        name, _, index = match[1].partition(".")
        return match[0] if name not in values else str(values[name][int(index)] if index else values[name])

    if isinstance(data, dict):
        return {
            _MARKED.sub(as_text, key.removeprefix(_AS_TEXT)): _with_interpolations(value, values, depth + 1)
            for key, value in data.items()
        }
    if isinstance(data, list):
        if name := _whole_list(data, values):  # so that an override may change its length
            return Interpolation("${" + "." * depth + name + "}")
        return [_with_interpolations(item, values, depth + 1) for item in data]
    if not isinstance(data, str) or len(parts := _MARKED.split(data)) == 1:
        return data
    pieces = [
        "${" + "." * depth + part + "}" if index % 2 else escape(part + "${")[:-3]
        for index, part in enumerate(parts)
    ]
    if parts[0] == _AS_TEXT:
        return Interpolation(f"${{oc.decode:\"'{pieces[1]}'\"}}")
    return Interpolation("".join(pieces[:-1]) + escape(parts[-1]))


def _whole_list(data: list[Any], values: dict[str, Any]) -> str | None:
    """The key whose items `data` refers to, all and in order."""
    first = _MARKED.fullmatch(data[0]) if data and isinstance(data[0], str) else None
    if first and isinstance(items := values.get(name := first[1].partition(".")[0]), list):
        return name if data == [f"{_OPEN}{name}.{index}{_CLOSE}" for index in range(len(items))] else None
    return None
