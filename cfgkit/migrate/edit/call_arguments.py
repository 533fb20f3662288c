"""Adding and removing a call's arguments. Several rules may do so in one call, so the commas are set here."""

import ast
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cfgkit.migrate.changes import Patch
from cfgkit.migrate.read.python.module import Module
from cfgkit.syntax.edits import NO_OWNER, Span, line_end, line_start

Listing = ast.Call | ast.Dict


class NewArgument(NamedTuple):
    module: Module
    call: Listing
    code: str


class NoArgument(NamedTuple):
    """Removes the argument, or the entry of a dict, that has this value."""

    module: Module
    call: Listing
    value: ast.expr


def _items(module: Module, call: Listing) -> dict[ast.expr, Span]:
    """By value, in the order of the text. A span includes the keyword, and brackets around the value."""
    heads: list[tuple[ast.expr | ast.keyword, ast.expr]]
    if isinstance(call, ast.Dict):
        heads = [(key or value, value) for key, value in zip(call.keys, call.values, strict=True)]
    else:
        heads = [*((each, each) for each in call.args), *((each, each.value) for each in call.keywords)]
    closing, spans = module.span(call).end - 1, {}
    for head, value in heads:
        end = module.span(value).end
        brackets = re.match(r"(\s*\))*", module.text[end:closing])
        spans[value] = Span(module.span(head).start, end + (brackets.end() if brackets else 0))
    return dict(sorted(spans.items(), key=lambda item: item[1]))


def argument_patches(
    module: Module, call: Listing, added: Sequence[str], removed: Sequence[ast.expr]
) -> Iterator[Patch]:
    text, items = module.text, _items(module, call)
    spans, kept = list(items.values()), [span for value, span in items.items() if value not in removed]
    if not kept:
        closing = module.span(call).end - 1
        comma = re.match(r"\s*,", text[spans[-1].end : closing]) if spans else None
        end = spans[-1].end + (comma.end() if comma else 0) if spans else closing
        yield module.edit(spans[0].start if spans else closing, end, ", ".join(added))
        return
    for index, span in enumerate(spans):
        if span not in kept:
            yield module.edit(*_removal(text, spans, index, is_before_a_kept_one=span < kept[-1]))
    start, end = kept[-1]
    margin, rest = text[line_start(text, start) : start], text[end : line_end(text, end)]
    if added and not margin.strip() and re.fullmatch(r",\s*(#.*)?\n", rest):
        yield module.edit(end + len(rest), end + len(rest), "".join(f"{margin}{code},\n" for code in added))
    elif added:
        yield module.edit(end, end, "".join(f", {code}" for code in added), owner=NO_OWNER)


def _removal(text: str, spans: list[Span], index: int, *, is_before_a_kept_one: bool) -> Span:
    start, end = spans[index]
    comma = re.compile(r"\s*,[ \t]*").match(text, end)
    has_own_line = not text[line_start(text, start) : start].strip()
    if comma and has_own_line and text[comma.end()] == "\n":
        return Span(line_start(text, start), comma.end() + 1)
    previous = spans[index - 1].end
    if is_before_a_kept_one or "#" in text[previous:start]:
        return Span(start, comma.end() if comma else end)
    return Span(previous, end)
