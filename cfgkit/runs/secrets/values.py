"""Secrets in a config, in overrides and in the environment."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from cfgkit.runs.secrets.keys import HIDDEN, is_certain_key, is_secret, is_set
from cfgkit.runs.secrets.texts import hidden_in_text, secrets_in_text

_INNER = re.compile(r"""(?<![$\w.-])(?<!\$\{)([\w.-]+)\s*:\s*(['"]?)((?<=['"]).*?(?=\2)|[^,{}\[\]]+)""")
_VARIABLE = re.compile(r"""oc\.env:\W*(\w+)(?:\s*,\s*['"]?([^{}'"]+))?""")


def _children(key: str, value: Any) -> Iterator[tuple[str, Any]]:
    """Each with the key that tells what it is: its own, or a neighbour's as in `[--password, abc]`."""
    if isinstance(value, dict):
        for inner, each in value.items():
            is_named = inner == "value" and isinstance(value.get("name"), str)
            yield f"{key}.{value['name'] if is_named else inner}", each
        return
    for before, each in zip([None, *value], value, strict=False):
        is_flagged = isinstance(before, str) and before.startswith("--") and not str(each).startswith("-")
        is_login = before is not None and len(value) == 2 and key.endswith(".auth")
        yield f"{key}.password" if is_login else f"{key}.{str(before)[2:]}" if is_flagged else key, each


def _leaves(value: Any, key: str = "") -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict | list | tuple):
        for inner, each in _children(key, value):
            yield from _leaves(each, inner)
    elif not isinstance(value, bool | None):
        yield key, value


def _secrets_of(key: str, value: Any) -> list[str]:
    text = str(value)
    if "oc.env:" in text and is_secret(key, "unKnown-1"):
        return [match[2] for match in _VARIABLE.finditer(text) if match[2] and is_set(match[2])]
    if is_secret(key, value):
        return [text]
    return secrets_in_text(value) if isinstance(value, str) else []


def secrets_in(config: Any) -> list[str]:
    """Those that are written in it."""
    return [found for key, value in _leaves(config) for found in _secrets_of(key, value) if found != HIDDEN]


def chance_words(written: Any) -> set[str]:
    """Secrets such as `test`, to which nothing refers. Under another key, the same word is something else."""
    text = str(written)
    leaves = ((key, value) for key, value in _leaves(written) if re.fullmatch(r"[a-z]+", str(value)))
    secret = [(key.rpartition(".")[2], value) for key, value in leaves if is_secret(key, value)]
    return {value for _, value in secret} - {value for name, value in secret if f"{name}}}" in text}


def secrets_in_environment(config: Any) -> list[str]:
    """Of the variables that are named as secrets, and of those that a secret key of the config reads."""
    found = [each for name, value in os.environ.items() for each in _secrets_of(name, value)]
    found = [each for each in found if len(each) >= 8]  # an unrelated TOKEN=test must not hide `split: test`
    for key, text in _leaves(config):
        for match in _VARIABLE.finditer(text) if isinstance(text, str) else ():
            found += [
                each for name in (key, match[1]) for each in _secrets_of(name, os.environ.get(match[1], ""))
            ]
    return found


def hidden_in_value(key: str, value: Any, known: Sequence[str] = ()) -> Any:
    """`known` are the config's secrets, which a reference such as `${api_key}` brings under other keys."""
    if isinstance(value, dict | list):
        hidden = [hidden_in_value(inner, each, known) for inner, each in _children(key, value)]
        return dict(zip(value, hidden, strict=True)) if isinstance(value, dict) else hidden
    own = _secrets_of(key, value)
    if own == [str(value)]:
        return HIDDEN
    for each in own:
        value = value.replace(each, HIDDEN) if "oc.env:" in value else value
    return hidden_in_text(value, known) if isinstance(value, str) else value


def _split(override: str) -> tuple[str, str, str]:
    """The key, the quote around the value, and the value."""
    key, _, value = override.partition("=")
    quote = value[:1] if len(value) > 1 and value[0] == value[-1] and value[0] in "'\"" else ""
    return key, quote, value[1:-1] if quote else value


def _items(value: str) -> list[str]:
    """Of a flat list in an override. Empty for any other value."""
    found = re.fullmatch(r"\[([^\[\]{}]+)\]", value)
    return [each.strip(" '\"") for each in found[1].split(",")] if found else []


def _secrets_in_list(key: str, value: str) -> list[str]:
    """As in `args=[--password,abc]`, where the item before tells."""
    return secrets_in({key.lstrip("+~-").strip(): _items(value)})


def _hidden_in_override(override: str) -> str:
    key, quote, value = _split(override)
    if "=" not in override:
        return hidden_in_text(override)
    for each in _secrets_in_list(key, value):
        value = re.sub(rf"""(?<=[\[, '"]){re.escape(each)}(?=[\], '"])""", HIDDEN, value)
    if value.startswith(("{", "[")) and "{" in value and not quote:  # as in `+logger={api_key:abc}`
        value = _INNER.sub(
            lambda pair: pair[0].removesuffix(pair[3]) + hidden_in_value(pair[1], pair[3]), value
        )
    return f"{key}={quote}{hidden_in_value(key.lstrip('+~-').strip(), value)}{quote}"


def secrets_in_overrides(words: Iterable[str]) -> list[str]:
    found = []
    for key, _, value in map(_split, words):
        pairs = [(pair[1], pair[3]) for pair in _INNER.finditer(value)] if "{" in value else []
        for inner, text in [(key.lstrip("+~-").strip(), value), *pairs]:
            found += _secrets_of(inner, text)
        found += _secrets_in_list(key, value)
    return [each for each in found if each != HIDDEN]


def hidden_in_overrides(words: Iterable[str], known: Sequence[str] = ()) -> list[str]:
    """The form in which overrides are stored and compared. Hiding them again changes nothing."""
    words = list(words)
    known = [*known, *secrets_in_overrides(words)]
    if not known:
        return words
    hidden = []
    for word in map(_hidden_in_override, words):
        key, sign, value = word.partition("=")
        hidden.append(key + sign + hidden_in_text(value, known))
    return hidden


def had_no_tag(override: str) -> bool:
    """In the names of cfgkit 0.1."""
    key, _, value = override.partition("=")
    inner = re.findall(r"([\w.-]+)\s*:", value) if "{" in value else []
    return (is_certain_key(key.lstrip("+~").strip()) and is_set(value)) or any(map(is_certain_key, inner))


def has_no_tag(override: str) -> bool:
    """A URL keeps its tag in a name, without the password."""
    key, _, value = _split(override)
    name = key.lstrip("+~").strip()
    items = _leaves({name: _items(value)})
    return had_no_tag(override) or any(is_secret(*each) for each in [(name, value), *items])
