"""A dataclass instance as a field's default, which Python 3.11 refuses, becomes a `default_factory`."""

import ast
import re
from collections.abc import Iterator

from cfgkit.legacy.rule import rule
from cfgkit.migrate.changes import Patch
from cfgkit.migrate.edit import python_text
from cfgkit.migrate.edit.call_arguments import NewArgument
from cfgkit.migrate.edit.scope import CodeOutput, Scope
from cfgkit.migrate.read.python.classes import Unnamed, decorator, own_fields
from cfgkit.migrate.read.python.codebase import Definition
from cfgkit.migrate.read.python.module import Module, argument, last_name
from cfgkit.migrate.read.python.program import Program
from cfgkit.releases import Release, upgrade_note

_MAKE_CONFIGS = [
    f"omegaconf.{name}" for name in ("DictConfig", "ListConfig", "OmegaConf.create", "OmegaConf.structured")
]
_READS_DEFAULTS = re.compile(
    r"(?s)(__dataclass_fields__|\bfields\().*\.default\b|\.default\b.*(__dataclass_fields__|\bfields\()"
)


@rule(changed_in=Release.V1_4, upstream=upgrade_note("1.3_to_1.4/breaking_changes.md"))
def apply(scope: Scope) -> Iterator[CodeOutput]:
    program = scope.project.program
    # `default_factory` leaves `field.default` empty, which breaks code that reads it.
    reads_defaults = any(
        _READS_DEFAULTS.search(module.text) for module in program.codebase.mentioning(".default")
    )
    for module in scope.modules("dataclass"):
        if not any(map(_DEFAULT_OBJECT.search, _DATACLASS.findall(module.text))):
            continue
        classes = (node for node in module.classes if decorator(node, "dataclass"))
        for owner, field in ((cls, field) for cls in classes for field in own_fields(cls).values()):
            maker = field.value.func if isinstance(field.value, ast.Call) else None
            in_field = maker is not None and "field" in (
                last_name(maker),
                module.qualified(maker).rpartition(".")[2],
            )
            default = (
                argument(field.value, "default")
                if in_field and isinstance(field.value, ast.Call)
                else field.value
            )
            cls = _unhashable_class(program, module, default, field.annotation) if default else None
            is_config = isinstance(default, ast.Call) and module.qualified(default.func) in _MAKE_CONFIGS
            if not (cls or is_config) or default is None or "ClassVar" in ast.unparse(field.annotation):
                continue
            if cls is None:  # configs no longer have a hash either
                yield from _use_factory(module, owner, default, in_field)
            elif (
                program.classes.class_of(module, default) is Unnamed.UNKNOWN  # it may be a `field` itself
                or reads_defaults
                or _needs_the_class_body(program, module, owner, field, default)
            ):
                yield from _make_hashable(cls)
            else:
                yield from _use_factory(module, owner, default, in_field)


# These two spare most files their parse. A class ends at the next definition that is not indented.
_DATACLASS = re.compile(r"(?s)@[\w.]*dataclass\b.*?\bclass .*?(?=\n(?:class|def) |\n@|\Z)")
_DEFAULT_OBJECT = re.compile(
    r"(?m)^[ \t]+\w+ *:[^=\n]*(?:\n[^=\n]*)?= *\(?\s*(?!True|False|None|MISSING)[A-Za-z_]"
)


def _names(node: ast.expr) -> list[ast.Name]:
    return [each for each in ast.walk(node) if isinstance(each, ast.Name)]


def _needs_the_class_body(
    program: Program, module: Module, owner: ast.ClassDef, field: ast.AnnAssign, default: ast.expr
) -> bool:
    """A lambda cannot see the class's other names, and a factory leaves the class without the attribute."""
    if any(owner in module.index.bindings(each.id) for each in _names(default)):
        return True
    name = last_name(field.target)
    is_read = f"cls.{name}" in module.code(owner)
    return is_read or any(f"{owner.name}.{name}" in each.text for each in program.codebase.naming(owner.name))


def _unhashable_class(program: Program, module: Module, value: ast.expr, kind: ast.expr) -> Definition | None:
    """The dataclass whose decorator takes the hash from this default. `kind` is the field's annotation."""
    if not isinstance(value, ast.Call | ast.Name | ast.Attribute) or last_name(value) == "MISSING":
        return None
    if isinstance(value, ast.Call) and re.fullmatch("II|SI|.*field.*", last_name(value.func)):
        return None
    if program.codebase.definition(module, value):  # the class itself
        return None
    cls = program.classes.class_of(module, value)
    is_a_member = isinstance(value, ast.Attribute) and last_name(value.value) == last_name(kind)  # of an enum
    if cls is Unnamed.UNKNOWN and not is_a_member:  # such as a function's result
        is_optional = isinstance(kind, ast.Subscript) and last_name(kind.value) == "Optional"
        cls = program.classes.class_of(module, getattr(kind, "slice", kind) if is_optional else kind)
    for each in program.classes.lineage(cls) if isinstance(cls, Definition) else ():
        if program.classes.own_method(each, "__hash__"):
            return None
        if marked := decorator(each.node, "dataclass"):
            options = {k.arg: getattr(k.value, "value", None) for k in getattr(marked, "keywords", ())}
            return (
                None
                if options.get("frozen") or options.get("unsafe_hash") or options.get("eq") is False
                else each
            )
    return None


def _make_hashable(cls: Definition) -> Iterator[CodeOutput]:
    marked = decorator(cls.node, "dataclass")
    if isinstance(marked, ast.Call):
        yield NewArgument(cls.module, marked, "unsafe_hash=True")
    elif marked:
        end = cls.module.span(marked).end
        yield cls.module.edit(end, end, "(unsafe_hash=True)")


def _use_factory(module: Module, owner: ast.ClassDef, default: ast.expr, in_field: bool) -> Iterator[Patch]:
    is_bare = isinstance(default, ast.Call) and not (default.args or default.keywords)
    start, end = module.span(default)
    maker = "" if is_bare else "lambda: "
    if in_field:
        keyword = module.parent(default)
        assert isinstance(keyword, ast.keyword)
        yield module.edit(module.span(keyword).start, start, f"default_factory={maker}")
    else:
        bound = module.index.bindings("field")
        is_taken = owner in bound or any(
            not isinstance(each, ast.alias) for each in bound.get(module.tree, ())
        )
        name, importing = python_text.imported(module, "dataclasses", "field")
        if is_taken or (importing and "field" in module.imports):
            name, importing = "dataclasses.field", [python_text.new_import(module, "import dataclasses")]
        yield from (*importing, *module.wrap(default, f"{name}(default_factory={maker}", ")"))
    if is_bare and isinstance(default, ast.Call):
        yield module.edit(module.span(default.func).end, end)
