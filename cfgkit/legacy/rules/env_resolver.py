"""`${env:…}` becomes `${oc.env:…}`, inside `oc.decode` where the default shows a number or a boolean.

The old resolver turned `4` into a number. `oc.env` gives text, and `oc.decode` refuses paths such as `~/x`.
"""

import re
from collections.abc import Iterator

from cfgkit.legacy import old_arguments
from cfgkit.legacy.model.tree import Tree
from cfgkit.legacy.rule import Change, Output, rule
from cfgkit.legacy.scan.document import Document
from cfgkit.releases import OMEGACONF_NEWS, Release, Trait

_CALL = re.compile(r"(?<!\\)\$\{\s*(env):(?:([^${},]*)(?:,([^${}]*))?\})?")
# The last word says what a variable holds: DATA_DIR is a path, and DATA_FRACTION is not.
_TEXT_NAME = re.compile(
    r"(HOME|DIR|ROOT|PATH|PWD|FOLDER|NAME|URL|URI"
    r"|(^|_)(USER|HOST|FILE|TOKEN|KEY|SECRET|DATA|DATASETS?|PROJECT|ENTITY|SCRATCH))$",
    re.IGNORECASE,
)
_NUMBER_NAME = re.compile(r"(^|_)(NUM|N|COUNT|SIZE|PORT|ID|SEED|RANK|WORKERS)(_|$)", re.IGNORECASE)
# These often hold several numbers, as in 0,1. That was text, and `oc.decode` refuses it.
_LIST_NAME = re.compile(r"^(?!(NUM|N|MAX)_)(.*_)?(GPUS|DEVICES|IDS|LIST)$", re.IGNORECASE)


@rule(changed_in=Release.V1_2, upstream=OMEGACONF_NEWS, only_with="env")
def apply(document: Document, tree: Tree) -> Iterator[Output]:
    for path, node, _, _ in document.interpolated:
        for call in _CALL.finditer(node.data):
            name, default = (call[2] or "").strip(), call[3]
            is_whole = call.start() == 0 and (call.end() == len(node.data) or call[2] is None)
            shows_a_number = default is not None and _is_number_or_boolean(default.strip())
            if is_whole and default and shows_a_number and not _LIST_NAME.search(name):
                number = re.sub(r"^([-+]?)0+(?=\d)", r"\1", default.strip())  # today's 007 is text
                yield Change(node, *call.span(), f"${{oc.decode:${{oc.env:{name},{number}}}}}")
                continue
            yield Change(node, *call.span(1), "oc.env")
            if default is not None and not tree.release.has(Trait.TYPED_RESOLVERS):
                yield from old_arguments.quote(node, call.start(3), default)
            if is_whole and (shows_a_number or _may_be_a_number(name, (default or "").strip())):
                name = name or "NAME"
                problem = f"`{name}` was read as a number or a boolean if it looked like one, and is now text"
                remedy = f"write ${{oc.decode:${{oc.env:{name}}}}} if it always holds one"
                yield document.finding(node, problem, remedy, path)


def _may_be_a_number(name: str, default: str) -> bool:
    if _NUMBER_NAME.search(name):
        return True
    return default in ("", "null") and not _TEXT_NAME.search(name)


def _is_number_or_boolean(text: str) -> bool:
    try:
        float(text)
    except ValueError:
        return text.lower() in ("true", "false")
    return True
