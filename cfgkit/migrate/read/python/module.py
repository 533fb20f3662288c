"""One parsed Python file: positions in its text, and where its names are bound and used."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from cfgkit.errors import CfgkitError, Finding
from cfgkit.migrate.changes import Patch
from cfgkit.migrate.read.files.text_file import TextFile
from cfgkit.migrate.read.python.index import Import, Index, imports_in, statements_in
from cfgkit.syntax.edits import Edit, Piece, Span
from cfgkit.syntax.python_code import parse_quietly

Function = ast.FunctionDef | ast.AsyncFunctionDef
Located = ast.expr | ast.stmt | ast.keyword | ast.alias | ast.arg | ast.ExceptHandler
_LONGEST_QUOTE = 80
_IN_A_STAR = {
    "omegaconf": ("OmegaConf", "DictConfig", "ListConfig", "open_dict"),
    "hydra.utils": ("instantiate", "call"),
}
_IMPORT = re.compile(
    r"""(?:^|[;:]) [ \t]* (?: from\b (?P<package>(?:[\w. \t]|\\\n)+?) )? \bimport\b (?:[ \t]|\\\n)*
        (?P<names> \( (?:[^)#]|\#.*\n)* \) | (?:\\\n|[^\n;])* )""",
    re.MULTILINE | re.VERBOSE,
)


class Module:
    """Most files never meet a config, so even the parse waits until it is asked for."""

    def __init__(self, source: TextFile) -> None:
        self.source, self.path, self.text = source, source.path, source.text
        self.error: CfgkitError | None = None  # such a file counts as empty

    @cached_property
    def tree(self) -> ast.Module:
        try:
            return parse_quietly(self.source.python or "")
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            problem = f"not valid Python ({getattr(error, 'msg', None) or type(error).__name__})"
            line = self.source.line_in_file(getattr(error, "lineno", None) or 1)
            self.error = CfgkitError(problem, "correct it, or migrate it by hand", file=self.path, line=line)
            return ast.Module([], [])

    @property
    def is_parsed(self) -> bool:
        return "tree" in vars(self)

    @cached_property
    def import_lines(self) -> str:
        """Found without a parse, so a line in a string may be among them."""
        lines, position, last = [], 0, self.text.rfind("import")  # most of a file lies after that
        while position <= last and (found := _IMPORT.search(self.text, position)):
            package = re.sub(r"[\s\\]", "", found["package"] or "")
            names = re.sub(r"#.*|[\\()]", "", found["names"]).split()
            lines.append(" ".join([*(["from", package] if package else []), "import", *names]))
            position = found.end()
        return "\n".join(lines)

    @cached_property
    def loads(self) -> list[str]:
        """The dotted names that its imports may load."""
        found = []
        for line in self.import_lines.splitlines():
            before, _, names = f" {line}".partition(" import ")
            package = before.removeprefix(" from ")
            start = package if package.endswith(".") or not package else f"{package}."
            found += [start + name.split()[0] for name in names.split(",") if name.strip()]
        return found

    @cached_property
    def possible_bases(self) -> set[str]:
        """The words in its classes' headings, and those that it imports under another name."""
        headings = " ".join(re.findall(r"class \w+ *\(([^:]*)", self.text))
        return {*re.findall(r"\w+", headings), *re.findall(r"\b(\w+) as ", self.import_lines)}

    @cached_property
    def statements(self) -> list[ast.stmt]:
        return statements_in(self.tree)

    @cached_property
    def classes(self) -> list[ast.ClassDef]:
        return [node for node in self.statements if isinstance(node, ast.ClassDef)]

    @cached_property
    def all_imports(self) -> list[Import]:
        return list(imports_in(self.statements))

    @cached_property
    def imports(self) -> dict[str, list[Import]]:
        """By the name that each import binds."""
        found = defaultdict(list)
        for each in self.all_imports:
            found[each.name].append(each)
        return dict(found)

    @cached_property
    def index(self) -> Index:
        return Index(self.tree)

    def parent(self, node: ast.AST) -> ast.AST:
        return self.index.parents[node]

    def ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        parents = self.index.parents
        while node in parents:
            node = parents[node]
            yield node

    def statement_of(self, node: ast.AST) -> ast.stmt:
        return next(each for each in (node, *self.ancestors(node)) if isinstance(each, ast.stmt))

    def call_of(self, function: ast.AST) -> ast.Call | None:
        """The call, if the node is what gets called."""
        parent = self.parent(function)
        return parent if isinstance(parent, ast.Call) and parent.func is function else None

    def call_taking(self, value: ast.AST) -> ast.Call | None:
        """The call, if the node is one of its arguments."""
        parent = self.parent(value)
        if isinstance(parent, ast.keyword):
            parent = self.parent(parent)
        return parent if isinstance(parent, ast.Call) and parent.func is not value else None

    def call_using(self, value: ast.AST) -> ast.Call | None:
        """The call, if the node is one of its arguments, or the object whose method it calls."""
        parent = self.parent(value)
        return self.call_of(parent) if isinstance(parent, ast.Attribute) else self.call_taking(value)

    def qualified(self, node: ast.AST) -> str:
        """`hydra.main` for `hydra.main`, and for `main` after `from hydra import main`."""
        if isinstance(node, ast.Attribute):
            base = self.qualified(node.value)
            return f"{base}.{node.attr}" if base else ""
        if not isinstance(node, ast.Name):
            return ""
        if node.id in self.imports:
            return self.imports[node.id][-1].target if self.index.is_imported(node) else ""
        return self.from_a_star(node.id) if "*" in self.imports and not self.index.scope_of(node) else ""

    def from_a_star(self, name: str) -> str:
        """The dotted name, if a star import from Hydra or OmegaConf brings it."""
        packages = (each.target.removesuffix(".*") for each in self.imports.get("*", ()))
        return next((f"{each}.{name}" for each in packages if name in _IN_A_STAR.get(each, ())), "")

    def calls_to(self, *names: str) -> list[ast.Call]:
        if not any(map(self._may_call, names)):
            return []
        spellings = {spelled for name in names for spelled in self._spellings(name) if spelled in self.text}
        if not spellings:
            return []
        last_names = {spelled.rpartition(".")[2] for spelled in spellings}
        calls = (call for call in self.index.calls if last_name(call.func) in last_names)
        return [call for call in calls if self.qualified(call.func) in names]

    def _may_call(self, name: str) -> bool:
        """Spares most files their parse."""
        package, _, last = name.rpartition(".")
        top = name.partition(".")[0]
        if top not in self.import_lines:
            return False
        owner = package.rpartition(".")[2]
        signs = (last, "*", f"{owner} as ")
        lines = (line for line in self.import_lines.splitlines() if top in line)
        return f"{owner}.{last}" in self.text or any(sign in line for line in lines for sign in signs)

    def _spellings(self, name: str) -> Iterator[str]:
        """How this file's imports let it write a dotted name."""
        for each in self.all_imports:
            if f"{name}.".startswith(f"{each.target}."):
                yield each.name + name.removeprefix(each.target)
            elif each.name == "*" and name.startswith(each.target[:-1]):
                yield name.removeprefix(each.target[:-1])

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer(r"\r\n?|\n", self.text)), len(self.text)]

    def _position(self, line: int, utf8_column: int) -> int:
        line = min(line, len(self._line_starts) - 1)
        start, end = self._line_starts[line - 1 : line + 1]
        return start + len(self.text[start:end].encode()[:utf8_column].decode(errors="ignore"))

    def span(self, node: Located) -> Span:
        end = self._position(node.end_lineno or node.lineno, node.end_col_offset or 0)
        return Span(self._position(node.lineno, node.col_offset), end)

    def code(self, node: Located) -> str:
        return self.text[slice(*self.span(node))]

    def quote(self, node: Located) -> str:
        """The code on one line, for a message."""
        code = " ".join(self.code(node).split())
        return f"`{code}`" if len(code) <= _LONGEST_QUOTE else f"`{code[:_LONGEST_QUOTE]}…`"

    def is_placed(self, node: ast.expr) -> bool:
        """Before Python 3.12, positions inside some f-strings are wrong."""
        try:
            return ast.unparse(ast.parse(f"({self.code(node)})", mode="eval")) == ast.unparse(node)
        except (SyntaxError, RecursionError):
            return False

    def edit(
        self, start: int, end: int, new: str | tuple[Piece, ...] = "", owner: int | None = None
    ) -> Patch:
        return Patch(self.source, Edit(start, end, new, owner))

    def replace(self, node: Located, new: str) -> Patch:
        return self.edit(*self.span(node), new)

    def wrap(self, node: ast.expr, before: str, after: str) -> list[Patch]:
        start, end = self.span(node)
        # The owners keep this text outside that of any wrapped node within.
        return [self.edit(start, start, before, owner=end), self.edit(end, end, after, owner=start)]

    def finding(self, node: Located, problem: str, remedy: str, key: str = "") -> Finding:
        return Finding(str(self.path), self.source.line_in_file(node.lineno), key, "", problem, remedy)


class Expression(NamedTuple):
    module: Module
    node: ast.expr


def expression_in(module: Module, node: ast.expr | None) -> Expression | None:
    return Expression(module, node) if node else None


def argument(call: ast.Call, name: str, position: int | None = None) -> ast.expr | None:
    if position is not None and position < len(call.args):
        return call.args[position]
    return next((keyword.value for keyword in call.keywords if keyword.arg == name), None)


def last_name(node: ast.AST) -> str:
    """`c` for `a.b.c`, and for `c`."""
    if isinstance(node, ast.Attribute):
        return node.attr
    return node.id if isinstance(node, ast.Name) else ""


def literal_text(node: ast.AST | None) -> str | None:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else None


def is_constant(node: ast.AST | None, value: object) -> bool:
    return isinstance(node, ast.Constant) and node.value is value
