"""Imports point one way, and the public names are the documented ones."""

import ast
import re
from collections import Counter
from graphlib import TopologicalSorter
from pathlib import Path

import cfgkit
from cfgkit.plugin import resolvers

PACKAGE = Path(cfgkit.__file__).parent
# A part may import only from the rows above its own.
ROWS = [
    {"errors", "releases", "_compat", "conf"},
    {"plumbing", "booleans", "step_logs", "hydras_plugins"},
    {"syntax"},
    {"requirements"},
    {"legacy", "datasets", "runs", "objects"},
    {"formats", "preflight"},
    {"migrate"},
    {"cli", "plugin", "lightning", "huggingface", "nemo"},
    {"__main__", "__init__", "lightning_entry"},
]
ROW_OF = {part: index for index, row in enumerate(ROWS) for part in row}


def modules():
    for file in PACKAGE.rglob("*.py"):
        yield (
            file,
            file.relative_to(PACKAGE).parts[0].removesuffix(".py"),
            list(ast.walk(ast.parse(file.read_bytes()))),
        )


def imported_parts(nodes):
    for node in nodes:
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            names = [(prefix + alias.name).split(".") for alias in node.names]
            yield from (
                name[1] for name in names if name[0] == "cfgkit" and name[1:] not in ([], ["__version__"])
            )


def test_imports_point_one_way():
    upward = [
        (str(file), other)
        for file, part, nodes in modules()
        for other in imported_parts(nodes)
        if other != part and ROW_OF[other] >= ROW_OF[part]
    ]
    assert upward == []


def test_no_modules_import_each_other_in_a_circle():
    """Imports inside functions, and those for type checking alone, count too."""
    imports = {
        ".".join(file.relative_to(PACKAGE.parent).with_suffix("").parts): nodes
        for file, _, nodes in modules()
    }
    for name, nodes in imports.items():
        named = [
            (node.module, alias.name)
            for node in nodes
            if isinstance(node, ast.ImportFrom)
            for alias in node.names
        ]
        imports[name] = {each for module, alias in named for each in (module, f"{module}.{alias}")}
    assert "cfgkit.errors" in imports["cfgkit.legacy.engine"]
    TopologicalSorter(imports).prepare()  # raises, and names the circle


def test_no_two_classes_share_a_name():
    names = Counter(
        node.name for _, _, nodes in modules() for node in nodes if isinstance(node, ast.ClassDef)
    )
    assert [name for name, count in names.items() if count > 1 and not name.startswith("_")] == []


def test_the_map_has_every_folder():
    page = (Path(__file__).parents[1] / "CONTRIBUTING.md").read_text(encoding="utf-8")
    folders = {file.parent.name for file, _, _ in modules() if file.parent != PACKAGE}
    assert [name for name in folders if f"{name}/`" not in page] == []


def test_features_neither_print_nor_exit():
    for file, part, nodes in modules():
        if part not in ("cli", "plugin", "__main__") and not {"probe", "progress.py"} & set(file.parts):
            calls = {ast.unparse(node.func) for node in nodes if isinstance(node, ast.Call)}
            assert not calls & {"print", "sys.exit", "SystemExit"}, file


def test_importing_cfgkit_loads_nothing_else(project):
    loaded = project.python("-c", "import sys, cfgkit; print(*sys.modules)").stdout.split()
    assert [name for name in loaded if re.match(r"cfgkit\.|hydra|omegaconf|torch|rich|wrapt", name)] == []


def test_the_reference_has_every_public_name_resolver_and_preset(monkeypatch):
    reference = (Path(__file__).parents[1] / "docs" / "reference.md").read_text(encoding="utf-8")
    names = [f"`{name}" for name in cfgkit.__all__ if getattr(cfgkit, name)]
    monkeypatch.setattr(resolvers, "register_resolver", lambda name, _: names.append(f"${{{name}:"))
    resolvers.register_resolvers()
    names += [
        f"hydra/{file.parent.name}={'[' * (file.parent.name == 'callbacks')}{file.stem}"
        for file in PACKAGE.glob("conf/hydra/*/*.yaml")
    ]
    assert [name for name in names if name not in reference] == []
