"""Secrets inside a text: in a URL, in a header, by their shape, or because their value is known."""

import re
from collections.abc import Iterable, Iterator
from urllib.parse import quote, unquote

from cfgkit.runs.secrets.keys import HIDDEN, is_secret, is_set

_SHORTEST, _SHORTEST_INSIDE_A_WORD = 4, 6  # a shorter value may stand in other text by chance
_SHAPES = re.compile(
    r"""(?:https?://[^\s/:@'"]*:(?!\d+[/?])|(?<!http)(?<!https)://[^\s/:@'"]*:)(?!\$\{)([^\s'"]+)@"""
    r"|://([\w-]{20,})@"  # a token in place of the user
    r"|/bot\d+:([\w-]{30,})|/api/webhooks/\d+/([\w-]+)"
    r"|\bwandb login (?:--\w+ )*(\w{20,})"
    r"""|\bauth *= *[(\[]['"][^'"]*['"], *['"]([^'"]+)"""
    r"""|\w:(?!\$\{)([^\s@'"]+)@(?:tcp|unix)\("""
    r"""|\bcurl\b.* (?:-u|--user) +['"]?[^\s:]+:([^\s$'"][^\s'"]*)"""
    r"|\bBearer ([\w.~+/=-]{8,})"
    r"|hooks\.slack\.com/services/([\w/]+)"
    r"|\b((?:hf|gh[pos]|github_pat)_\w{30,}|sk-[\w-]{32,}|xox[abp]-[\w-]{20,}|glpat-[\w-]{20,}|AKIA[A-Z\d]{16})"
    r"|-----BEGIN [A-Z ]*PRIVATE KEY-----\s*([^-]+)"
)
# As in `?api_key=abc`, `password=abc;` and the default of `${oc.env:TOKEN,abc}`.
_PAIR = re.compile(r"""(?:([?&])|[;\s]|^)-*([\w.-]+)=([^\s&;'"]+)|oc\.env:\s*(\w+)\s*,\s*['"]?([^{}'"]+)""")
# As in `--password abc`, `ENV PASSWORD abc`, `"password": "abc"` and `getenv("PASSWORD", "abc")`.
_APART = re.compile(
    r"""(?:(?<!\S)--|\bENV )([\w-]+) +([^\s'"$<-][^\s'"]*)"""
    r"""|(?:"(\w+)" *:|(?:getenv|environ\.\w+)\(['"](\w+)['"],) *['"]([^'"]+)"""
)


def spans_in(text: str) -> Iterator[tuple[int, int]]:
    for match in _APART.finditer(text):
        if is_secret(match[1] or match[3] or match[4], match[2] or match[5]):
            yield match.span(match.lastindex or 0)
    for match in _SHAPES.finditer(text):
        yield match.span(match.lastindex or 0)
    for match in _PAIR.finditer(text) if "=" in text or "oc.env" in text else ():
        in_query, key, value = match[1], match[2] or match[4], match[3] or match[5]
        is_code = not in_query and re.match(r"(self|cfg|args|config|os)\.|\{|\w+[,)(\[]", value)
        if not is_code and (
            is_secret(key, value) or (in_query and key.lower() in ("key", "sig", "signature"))
        ):
            yield match.span(match.lastindex or 0)


def secrets_in_text(text: str) -> list[str]:
    return [text[start:end] for start, end in spans_in(text)]


def without_values(text: str, known: Iterable[str]) -> str:
    for value in sorted(set(known), key=len, reverse=True):
        if len(value) >= _SHORTEST and is_set(value):
            for form in {value, quote(value, safe="", errors="replace"), unquote(value), repr(value)[1:-1]}:
                if form in text:
                    edge = "" if len(form) >= _SHORTEST_INSIDE_A_WORD else r"\b"
                    text = re.sub(f"{edge}{re.escape(form)}{edge}", HIDDEN, text)
    return text


def hidden_in_text(text: str, known: Iterable[str] = ()) -> str:
    done = len(text)
    for start, end in sorted(spans_in(text), key=lambda span: (-span[1], span[0])):
        if end <= done:
            text, done = text[:start] + HIDDEN + text[end:], start
    return without_values(text, known)
