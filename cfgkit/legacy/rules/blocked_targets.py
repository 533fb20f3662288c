"""Reports a `_target_` or a logging setting that Hydra 1.4 refuses for safety."""

from collections.abc import Iterator

from cfgkit.legacy.blocked import is_blocked
from cfgkit.legacy.model.sites import TARGET, Site
from cfgkit.legacy.model.tree import Tree
from cfgkit.legacy.rule import Output, rule
from cfgkit.legacy.scan.document import Document
from cfgkit.releases import Release, upgrade_note

_LOOKUPS = ("hydra.utils.get_class", "hydra.utils.get_method", "hydra.utils.get_object")
_LOGGING = (("hydra", "job_logging"), ("hydra", "hydra_logging"))


@rule(changed_in=Release.V1_4, upstream=upgrade_note("1.3_to_1.4/instantiate_target_whitelist.md"))
def apply(document: Document, tree: Tree) -> Iterator[Output]:
    for path, site in tree.model.sites.by_layer.get(document.layers[0], {}).items():
        if site.class_key or TARGET in site.data:
            keys = [site.class_key or TARGET]
            if site.data[keys[0]] in _LOOKUPS:
                keys.append("path")
        elif path[:2] in _LOGGING:
            keys = ["()", "class"]
            yield from _style(document, site)
        else:
            continue
        for key in keys:
            if isinstance(name := site.data.get(key), str) and is_blocked(name):
                problem = f"Hydra 1.4 refuses to run `{name}` from a config"
                remedy = "name a function of your own here, which calls it"
                if name == "logging.Formatter" and path[:2] in _LOGGING:
                    remedy = "remove this line, as that is the default formatter"
                yield document.finding((*path, key), problem, remedy, path)


def _style(document: Document, site: Site) -> Iterator[Output]:
    if site.data.get("style") == "{":
        problem = "Hydra 1.4 refuses the logging style `{`"
        remedy = "remove `style`, and write `%(message)s` for `{message}` in the format"
        yield document.finding((*site.path, "style"), problem, remedy, site.path)
