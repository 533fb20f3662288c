"""Command lines in W&B sweeps, CI workflows, Compose files and the like."""

import re
from collections.abc import Iterator

from cfgkit.errors import CfgkitError
from cfgkit.migrate.read.scripts.splitting import holds_a_command, split_commands
from cfgkit.migrate.read.scripts.words import SWEPT, Form, Host, Snippet, Word, snippet_at
from cfgkit.syntax import yaml_nodes
from cfgkit.syntax.edits import Span, line_end
from cfgkit.syntax.yaml_nodes import MAPPING, SCALAR, SEQUENCE, Node

Script = list[list[Word]]  # commands that run one after the other in one shell

_SCRIPT_KEYS = {"run", "script", "before_script", "after_script", "bash", "cmd", "commands", "setup"}
_ARGUMENT_KEYS = ("entrypoint", "command", "args")  # a list here is one command; together, in this order
_DOCUMENT = re.compile(r"(?ms)(?:\A|^---).*?(?=^---|\Z)")


def yaml_scripts(text: str) -> Iterator[Script]:
    for document in _DOCUMENT.finditer(text):
        try:  # blank lines in front keep the positions
            root = yaml_nodes.parse("\n" * document.start() + document[0], "")
        except (CfgkitError, UnicodeError):  # a template, as Helm's are
            yield list(split_commands(snippet_at(text, Span(*document.span()), Host.OUTER_SHELL)))
            continue
        if root and root.entry("parameters") and (root.entry("program") or root.entry("command")):
            yield [_sweep_command(root)]
        elif root:
            for visit in yaml_nodes.walk(root):
                if visit.node.kind is MAPPING:
                    yield from _scripts_of(text, visit.node)


def _scripts_of(text: str, mapping: Node) -> Iterator[Script]:
    for entry in mapping.entries:
        if entry.name in _SCRIPT_KEYS or (entry.name in _ARGUMENT_KEYS and entry.value.kind is SCALAR):
            lines = _scalars(entry.value) if entry.value.kind is SEQUENCE else [entry.value]
            snippets = [_snippet(text, line) for line in lines if line.kind is SCALAR and line.data]
            yield [command for snippet in snippets for command in split_commands(snippet)]
    lists = [each.value for key in _ARGUMENT_KEYS if (each := mapping.entry(key))]
    yield argument_list(text, [each for each in lists if each.kind is SEQUENCE])


def argument_list(text: str, lists: list[Node]) -> Script:
    """The command that these lists make up, and those that it hands to a shell."""
    words = [word for each in lists for word in _items(each)]
    scripts = [item for each in lists for item in _scalars(each) if holds_a_command(item.data)]
    inner = [command for script in scripts for command in split_commands(_snippet(text, script))]
    return [words, *inner] if words else []


def _scalars(sequence: Node) -> list[Node]:
    return [item for item in sequence.children if item.kind is SCALAR and item.data]


def _items(sequence: Node) -> list[Word]:
    form = Form.FLOW_ITEM if sequence.flow else Form.BLOCK_ITEM
    items = [item for item in _scalars(sequence) if item.style not in ("|", ">")]
    return [Word(item.start, item.end, item.data, form=form) for item in items]


def _snippet(text: str, scalar: Node) -> Snippet:
    if scalar.style in ("|", ">"):
        snippet = snippet_at(text, Span(min(line_end(text, scalar.start), scalar.end), scalar.end))
    elif scalar.style:
        host = Host.DOUBLE_QUOTED if scalar.style == '"' else Host.YAML_SINGLE_QUOTED
        snippet = snippet_at(text, Span(text.index(scalar.style, scalar.start) + 1, scalar.end - 1), host)
    else:
        snippet = snippet_at(text, Span(scalar.start, scalar.end), Host.YAML_PLAIN)
    if scalar.style == "|":
        return snippet
    return snippet.blanking(r"(?<!\n)\\?\n(?!\n)")  # YAML folds these line ends into spaces


def _sweep_command(sweep: Node) -> list[Word]:
    program, command, parameters = (sweep.entry(key) for key in ("program", "command", "parameters"))
    entries = parameters.value.entries if parameters else ()
    swept = [Word(e.key.start, e.key.end, e.name + SWEPT, form=Form.SWEEP_KEY) for e in entries]
    name = str(program.value.data) if program else ""
    if program and not (command and command.value.kind is SEQUENCE):
        return [Word(program.value.start, program.value.end, name, form=Form.SCALAR), *swept]
    macros = {"${env}": "env", "${interpreter}": "python", "${program}": name}
    words: list[Word] = []
    for word in _items(command.value) if command and command.value.kind is SEQUENCE else ():
        if word.value.startswith("${args"):
            words, swept = words + swept, []
        else:
            words.append(word._replace(value=macros.get(word.value, word.value)))
    return words + swept
