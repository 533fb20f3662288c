"""Questions about a defaults list that several rules ask."""

from collections import Counter

from cfgkit.legacy.scan.document import Default, Document
from cfgkit.legacy.scan.layout import Layout
from cfgkit.releases import Trait


def live_defaults(document: Document, layout: Layout) -> list[Default]:
    """The items that the old release read."""
    if not document.defaults or (not layout.release.has(Trait.NESTED_DEFAULTS) and document.has_new_list):
        return []
    return [] if layout.ignores_defaults(document) else document.defaults


def repeated_defaults(document: Document, layout: Layout) -> list[Default]:
    """The items that must become config names, since today a group can be listed once."""
    listed = [d for d in live_defaults(document, layout) if d.group and not d.selects_hydras_own]
    if not listed or layout.release.has(Trait.NESTED_DEFAULTS):
        return []
    counts = Counter((default.group, default.package) for default in listed)
    repeated = [default for default in listed if counts[default.group, default.package] > 1]
    if not layout.release.has(Trait.STRICT_CONFIGS):
        # Its command line replaced the last, which can stay a group.
        last = {default.group: default for default in repeated}
        return [default for default in repeated if default is not last[default.group]]
    return repeated


def single_defaults(document: Document, layout: Layout) -> list[Default]:
    if not document.defaults:
        return []
    repeated = {id(default) for default in repeated_defaults(document, layout)}
    return [default for default in live_defaults(document, layout) if id(default) not in repeated]
