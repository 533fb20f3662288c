"""One parsed Python file: positions in its text, and what its names refer to."""

import ast
import re
import warnings
from collections.abc import Iterator
from functools import cached_property

from cfgkit.errors import CfgkitError, Finding
from cfgkit.migrate.sources import TextFile
from cfgkit.syntax.edits import Span

Function = ast.FunctionDef | ast.AsyncFunctionDef
Located = ast.expr | ast.stmt | ast.keyword | ast.alias


class Module:
    def __init__(self, source: TextFile) -> None:
        self.source, self.path, self.text = source, source.path, source.text
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # about the user's escapes, which are not our business
                self.tree = ast.parse(self.text)
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            problem = f"not valid Python ({getattr(error, 'msg', None) or type(error).__name__})"
            line = getattr(error, "lineno", None)
            raise CfgkitError(
                problem, "correct it, or migrate it by hand", file=self.path, line=line
            ) from None
        self.nodes = list(ast.walk(self.tree))
        self.parents = {child: node for node in self.nodes for child in ast.iter_child_nodes(node)}
        self.calls = [node for node in self.nodes if isinstance(node, ast.Call)]
        self.imports: dict[str, str] = {}
        for node in self.nodes:
            if isinstance(node, ast.Import):
                for alias in node.names:
                    top = alias.name.partition(".")[0]
                    self.imports[alias.asname or top] = alias.name if alias.asname else top
            elif isinstance(node, ast.ImportFrom):
                for alias in node.names:
                    self.imports[alias.asname or alias.name] = (
                        f"{'.' * node.level}{node.module or ''}.{alias.name}"
                    )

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

    def is_placed(self, node: ast.expr) -> bool:
        """Before Python 3.12, positions inside some f-strings are wrong."""
        try:
            return ast.unparse(ast.parse(f"({self.code(node)})", mode="eval")) == ast.unparse(node)
        except SyntaxError:
            return False

    def qualified(self, node: ast.AST) -> str:
        """`hydra.main` for `hydra.main`, and for `main` after `from hydra import main`."""
        if isinstance(node, ast.Attribute):
            base = self.qualified(node.value)
            return f"{base}.{node.attr}" if base else ""
        return self.imports.get(node.id, "") if isinstance(node, ast.Name) else ""

    def calls_to(self, *names: str) -> list[ast.Call]:
        return [call for call in self.calls if self.qualified(call.func) in names]

    def ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        while node in self.parents:
            node = self.parents[node]
            yield node

    def text_of(self, node: ast.expr | None) -> str | None:
        """A string literal, or a name that is set to one exactly once."""
        if isinstance(node, ast.Name):
            stores = [
                n
                for n in self.nodes
                if isinstance(n, ast.Name) and n.id == node.id and isinstance(n.ctx, ast.Store)
            ]
            statement = self.parents[stores[0]] if len(stores) == 1 else None
            node = statement.value if isinstance(statement, ast.Assign | ast.AnnAssign) else None
        return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else None

    def finding(self, node: Located, problem: str, remedy: str, key: str = "") -> Finding:
        return Finding(str(self.path), node.lineno, key, "", problem, remedy)


def argument(call: ast.Call, name: str, position: int | None = None) -> ast.expr | None:
    if position is not None and position < len(call.args):
        return call.args[position]
    return next((keyword.value for keyword in call.keywords if keyword.arg == name), None)
