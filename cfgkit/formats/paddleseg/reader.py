"""PaddleSeg's YAML: `_base_` and `_inherited_`."""

from pathlib import Path
from typing import Any

import yaml

from cfgkit.errors import CfgkitError
from cfgkit.formats.reading.chains import FileChain
from cfgkit.formats.reading.trees import Branch, Leaf, grow, origin_of, plain
from cfgkit.syntax import yaml_nodes
from cfgkit.syntax.yaml_nodes import KeyPath

SUFFIXES = (".yml", ".yaml")
BASE, INHERITED = "_base_", "_inherited_"
_TAG = "tag:yaml.org,2002:"


class _Loader(yaml.CSafeLoader):
    """PyYAML's values, not OmegaConf's: `1e-4` is text, and the last of two keys counts."""


for _tag, _like in (("timestamp", "str"), ("python/tuple", "seq")):
    _Loader.add_constructor(_TAG + _tag, _Loader.yaml_constructors[_TAG + _like])


def read(file: Path, chain: FileChain) -> Branch:
    with chain.reading(file) as text:
        tree = _parse(text, file)
        if BASE in tree:
            node = tree.pop(BASE)
            names, asker = plain(node), origin_of(node)
            for name in names if isinstance(names, list) else [names]:
                if not isinstance(name, str):
                    raise asker.error("is no path", "give a file, or a list of files", BASE)
                tree = _lay_over(tree, read(chain.beside(name, asker), chain), ())
        return tree


def _parse(text: str, file: Path) -> Branch:
    root = yaml_nodes.parse(text, str(file))  # first, as it holds the file to the limits
    try:
        data: Any = yaml.load(text, _Loader) if root else {}
    except yaml.YAMLError as error:
        raise yaml_nodes.yaml_error(error, str(file)) from None
    except (ValueError, LookupError) as error:  # such as `!!int x`
        raise CfgkitError(f"has an invalid value ({error})", "correct it", file=file) from None
    return grow(data, file, root.line_of if root else lambda _: 1)


def _lay_over(own: Branch, base: Branch | Leaf, path: KeyPath) -> Branch:
    if INHERITED in own and not plain(own[INHERITED]):
        return Branch(own.origin, ((key, each) for key, each in own.items() if key != INHERITED))
    if not isinstance(base, Branch):
        problem = f"is a mapping, and cannot be merged with the value at {base.file}:{base.line()}"
        raise own.origin.error(problem, f"add `{INHERITED}: false` to replace that", ".".join(path))
    merged = Branch(own.origin, base)
    for key, each in own.items():
        merged[key] = (
            _lay_over(each, base[key], (*path, str(key)))
            if isinstance(each, Branch) and key in base
            else each
        )
    return merged
