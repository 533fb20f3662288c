"""The edits a person would type to reshape YAML. Each keeps comments, in block and in flow style.

The text ends with a newline.
"""

import re
from collections.abc import Collection, Iterator, Sequence

from cfgkit.syntax.edits import Dedented, Edit, Margin, Piece, Span, line_end, line_start
from cfgkit.syntax.yaml_nodes import MAPPING, MERGE, SCALAR, Entry, Node, walk
from cfgkit.syntax.yaml_values import content_start, scalar_text

_COMMENT = re.compile(r"(?<=\s)#")


def column(text: str, position: int) -> int:
    return position - line_start(text, position)


def starts_line(text: str, position: int) -> bool:
    return not text[line_start(text, position) : position].strip()


def dash_of(text: str, item: Node) -> int:
    """Where the `-` before an item of a block list stands."""
    return text.rindex("-", 0, item.start)


def after(text: str, node: Node) -> int:
    """The start of the first line below `node`."""
    return line_end(text, node.end - 1)


def after_comments(text: str, node: Node, indent: int) -> int:
    """As `after`, with the comment lines that follow at `indent` or deeper."""
    end = after(text, node)
    while text.startswith(" " * indent, end) and text[end : line_end(text, end)].lstrip().startswith("#"):
        end = line_end(text, end)
    return end


def insert_after(text: str, mapping: Node, entry: Entry, *lines: str) -> Edit:
    if mapping.flow:
        new = "".join(f", {line}" for line in lines)
        return Edit(entry.value.end, entry.value.end, new, owner=entry.key.start)
    position = after_comments(text, entry.value, column(text, entry.key.start) + 1)
    pieces = tuple(piece for line in lines for piece in (Margin(entry.key.start), f"{line}\n"))
    return Edit(position, position, pieces, owner=entry.key.start)


def replace_entry(mapping: Node, entry: Entry, lines: Sequence[str]) -> Edit:
    separator: tuple[Piece, ...] = (", ",) if mapping.flow else ("\n", Margin(entry.key.start))
    pieces = [piece for line in lines for piece in (*separator, line)]
    return Edit(entry.key.start, entry.value.end, tuple(pieces[len(separator) :]))


def keep_a_mapping(text: str, holder: Entry | None) -> list[Edit]:
    """For a block mapping that loses every entry, and would otherwise be null."""
    if holder is None or holder.value.flow:
        return []
    colon = text.index(":", holder.key.end) + 1
    position = len(text[: content_start(text, holder.value)].rstrip()) if holder.value.anchor else colon
    return [Edit(position, position, " {}")]


def remove_entry(text: str, mapping: Node, entry: Entry, leaving: Collection[str] = ()) -> list[Edit]:
    """Delete a short entry. `leaving` names the other entries that go too."""
    start, end = entry.key.start, entry.value.end
    if mapping.flow:
        return [Edit(start, end), *_remove_comma(text, mapping, entry, leaving)]
    if comment := _COMMENT.search(text, start, end):
        indent = " " * column(text, start)
        comments = re.findall(r"#.*", text[comment.start() : end])
        return [Edit(start, end, f"\n{indent}".join(comments) + " ")]
    rest = text[end : line_end(text, end - 1)]
    if rest.strip():
        return [Edit(start, end + len(rest) - len(rest.lstrip()))]
    if starts_line(text, start):
        return [Edit(line_start(text, start), end + len(rest))]
    following = [e for e in mapping.entries if e.key.start > start]
    if following and following[0].name not in leaving and not text[end : following[0].key.start].strip():
        return [Edit(start, following[0].key.start)]
    return [Edit(start, end)]


def _remove_comma(text: str, mapping: Node, entry: Entry, leaving: Collection[str]) -> list[Edit]:
    index = mapping.entries.index(entry)
    if any(later.name not in leaving for later in mapping.entries[index + 1 :]):
        gap = Span(entry.value.end, mapping.entries[index + 1].key.start)
    elif index and any(earlier.name not in leaving for earlier in mapping.entries[:index]):
        gap = Span(mapping.entries[index - 1].value.end, entry.key.start)
    else:
        last = index + 1 == len(mapping.entries)
        gap = Span(entry.value.end, mapping.end - 1 if last else mapping.entries[index + 1].key.start)
    if "#" not in text[gap.start : gap.end]:
        return [Edit(*gap)]
    comma = re.match(r"(?:\s|#.*\n)*,", text[gap.start : gap.end])
    return [Edit(gap.start + comma.end() - 1, gap.start + comma.end())] if comma else []


def disable_entry(text: str, mapping: Node, entry: Entry, leaving: Collection[str] = ()) -> list[Edit]:
    """Turn an entry into a comment. In flow style, delete it."""
    if mapping.flow:
        return remove_entry(text, mapping, entry, leaving)
    return [comment_out(text, entry.key.start, entry.value)]


def comment_out(text: str, start: int, value: Node) -> Edit:
    """Everything from `start` to the end of `value`. A comment at a line's end gets its own line."""
    end, indent = after(text, value), " " * column(text, start)
    scalars = [Span(v.node.start, v.node.end) for v in walk(value) if v.node.kind is SCALAR]
    lines, position = [], start
    while position < end:
        stop = line_end(text, position)
        line = text[position:stop]
        signs = (position + sign.start() for sign in re.finditer(r"(?<!\S)#", line))
        cut = next((at for at in signs if not any(s.start <= at < s.end for s in scalars)), stop)
        if code := text[position:cut].rstrip():
            margin = "" if position == start else indent
            line = f"{margin}# {code.removeprefix(margin)}\n"
            if cut < stop:
                line += indent + text[cut:stop]
        lines.append(line)
        position = stop
    return Edit(start, end, "".join(lines), covers=True)


def hoist(text: str, mapping: Node, entry: Entry) -> list[Edit]:
    """Put the entries of `entry.value`, a mapping that is not empty, in the place of `entry`."""
    value = entry.value
    if value.kind is MAPPING and not (value.anchor or value.tag):
        edits = _hoist_flow(text, mapping, entry) if value.flow else _hoist_block(text, entry)
        if edits:
            return edits
    # A merge key says the same, and leaves anchors and comments where they are.
    return [Edit(entry.key.start, entry.key.end, MERGE)]


def _hoist_block(text: str, entry: Entry) -> list[Edit]:
    start, first = entry.key.start, entry.value.entries[0].key.start
    outer, inner = column(text, start), column(text, first)
    below = line_end(text, start)
    if inner <= outer:
        return []
    if comment := _COMMENT.search(text, start, below):
        key = Edit(start, comment.start())
    elif starts_line(text, start):
        key = Edit(line_start(text, start), below)
    elif "#" in text[start:first]:
        key = Edit(len(text[:start].rstrip(" ")), below - 1)
    else:
        key, below = Edit(start, first), first
    body = Span(below, after_comments(text, entry.value, inner))
    return [key, Edit(*body, (Dedented(body, outer, inner),))]


def _hoist_flow(text: str, mapping: Node, entry: Entry) -> list[Edit]:
    inner = entry.value.entries
    starts = [*(e.key.start for e in inner), entry.value.end]
    gaps = [Span(*gap) for gap in zip([entry.key.start, *(e.value.end for e in inner)], starts, strict=True)]
    if any("#" in text[gap.start : gap.end] for gap in gaps):
        return []
    if mapping.flow:
        return [Edit(*gaps[0]), Edit(*gaps[-1])]
    if any("\n" in text[e.key.start : e.value.end] or not text.startswith(": ", e.key.end) for e in inner):
        return []
    newline = ("\n", Margin(entry.key.start))
    return [Edit(*gaps[0]), *(Edit(*gap, newline) for gap in gaps[1:-1]), Edit(*gaps[-1])]


def _lines(text: str, start: int, end: int) -> Iterator[int]:
    while start < end:
        yield start
        start = line_end(text, start)


def own_lines(text: str, start: int, value: Node, floor: int) -> Span:
    """The lines from `start` to the end of `value`, with the comments right above, down to `floor`."""
    first = line_start(text, start)
    indent = len(text[first:start]) - len(text[first:start].lstrip(" "))
    while first > floor and text.startswith(" " * indent + "#", above := line_start(text, first - 1)):
        first = above
    return Span(first, after(text, value))


def move_to_sibling(
    text: str, parent: Node, holder: Entry, names: Collection[str], sibling: str
) -> list[Edit]:
    """Move some entries of `holder.value` under a new key of `parent`."""
    mapping = holder.value
    moving = [entry for entry in mapping.entries if entry.name in names]
    key = scalar_text(sibling)
    indent = Margin(holder.key.start)
    if mapping.flow:
        spans = [Span(entry.key.start, entry.value.end) for entry in moving]
        body = [piece for span in spans for piece in (", ", span)][1:]
        pieces: list[Piece] = [f"{key}: {{", *body, "}"]
        pieces = [", ", *pieces] if parent.flow else [indent, *pieces, "\n"]
    else:
        floors = [line_end(text, holder.key.start), *(after(text, e.value) for e in mapping.entries)]
        spans = [own_lines(text, e.key.start, e.value, floors[mapping.entries.index(e)]) for e in moving]
        pieces = [indent, f"{key}:\n", *spans]
    position = (
        mapping.end if parent.flow else after_comments(text, mapping, column(text, holder.key.start) + 1)
    )
    anchored = "&" in text and any(visit.node.anchor for entry in moving for visit in walk(entry.value))
    leads = anchored and not parent.flow and starts_line(text, holder.key.start)
    if leads:  # an anchor must stand before its aliases
        position = line_start(text, holder.key.start)
    return [
        *(Edit(*span) for span in spans),
        Edit(position, position, tuple(pieces), holder.key.start, leads),
    ]


def remove_commas(text: str, mapping: Node, names: Collection[str], leaving: Collection[str]) -> list[Edit]:
    """After entries have been moved out of a flow mapping."""
    moved = [entry for entry in mapping.entries if entry.name in names] if mapping.flow else []
    return [edit for entry in moved for edit in _remove_comma(text, mapping, entry, leaving)]


def nest(text: str, root: Node, name: str) -> list[Edit]:
    """Put a whole document under one key."""
    key = scalar_text(name)
    if root.flow:
        return [Edit(root.start, root.start, f"{key}: ")]
    first = line_start(text, root.entries[0].key.start)
    lines = _lines(text, first, after_comments(text, root, 1))
    indented = [Edit(at, at, "  ") for at in lines if text[at] not in "\r\n"]
    return [Edit(first, first, f"{key}:\n", owner=first + 1), *indented]


def insert_items(text: str, key: Node, listing: Node, index: int, items: list[str], owner: int) -> Edit:
    """Before the item at `index`. `owner` orders several insertions at one place."""
    children = listing.children
    if not listing.flow:
        position = after(text, children[index - 1]) if index else line_end(text, key.end)
        margin = " " * column(text, dash_of(text, children[0]))
        return Edit(position, position, "".join(f"{margin}- {item}\n" for item in items), owner=owner)
    if index:
        return Edit(children[index - 1].end, children[index - 1].end, ", " + ", ".join(items), owner=owner)
    if children:
        return Edit(children[0].start, children[0].start, ", ".join(items) + ", ", owner=owner)
    return Edit(listing.end - 1, listing.end - 1, ", ".join(items))
