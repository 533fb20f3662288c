"""The command lines of a file, whatever its kind."""

import re
from collections.abc import Iterator
from functools import lru_cache

from cfgkit.errors import CfgkitError
from cfgkit.migrate.read.files.kinds import Kind
from cfgkit.migrate.read.files.notebook import Language, Notebook
from cfgkit.migrate.read.files.text_file import TextFile
from cfgkit.migrate.read.scripts.documents import markdown_snippets, python_snippets, rst_snippets
from cfgkit.migrate.read.scripts.launch_yaml import Script, argument_list, yaml_scripts
from cfgkit.migrate.read.scripts.splitting import script_commands, split_commands, with_arrays
from cfgkit.migrate.read.scripts.words import Host, Snippet, Word, snippet_at
from cfgkit.syntax import yaml_nodes
from cfgkit.syntax.edits import Span

_MAKE_LINE = re.compile(r"(?m)^[ \t@+-]*(?P<code>(?:\\\n|.)+)")
_DOCKER_LINE = re.compile(
    r"(?im)^[ \t]*(?P<instruction>RUN|CMD|ENTRYPOINT)[ \t]+(?:--\S+\s+)*"
    r"(?P<code><<-?['\"]?(?P<end>\w+)[\s\S]*?\n(?P=end)$|(?:\\[ \t]*\n(?:[ \t]*(?:#.*)?\n)*|.)+)"
)
_IPYTHON_LINE = re.compile(r"(?m)^[ \t]*(?:[\w, ]+= *)?(?:!+|%(?=cd |run |pip ))(?P<code>(?:\\\n|.)+)")


def commands_in(source: TextFile) -> Iterator[list[Word]]:
    return (command for script in scripts_in(source) for command in script)


@lru_cache(maxsize=1)  # a document's variables are looked up while its commands are read
def scripts_in(source: TextFile) -> list[Script]:
    """The commands in groups. A `cd` counts for the rest of its group."""
    if source.kind is Kind.YAML:
        scripts = yaml_scripts(source.text)
    elif source.kind is Kind.DOCKER:
        scripts = _docker_scripts(source.text)
    elif source.kind is Kind.SHELL:
        scripts = iter([with_arrays(source.text, script_commands(source.text))])
    elif source.notebook:
        scripts = _notebook_scripts(source.notebook)
    else:
        scripts = (list(split_commands(snippet)) for snippet in _snippets(source.kind, source.text))
    return [[command for command in script if command] for script in scripts]


def _snippets(kind: Kind, text: str) -> Iterator[Snippet]:
    if kind is Kind.WINDOWS:
        whole = snippet_at(text, Span(0, len(text)), Host.WINDOWS).blanking(
            r"(?im)[`^][ \t]*\n|^[ \t]*(?:rem\b|::).*|^[ \t]*@"
        )
        yield whole._replace(text=whole.text.replace("\\", "/"))
    elif kind is Kind.MAKE:
        yield from (
            snippet_at(text, Span(*line.span("code")), Host.MAKE) for line in _MAKE_LINE.finditer(text)
        )
    elif kind is Kind.MARKDOWN:
        yield from markdown_snippets(text, Span(0, len(text)))
    elif kind is Kind.RST:
        yield from rst_snippets(text)
    elif kind is Kind.PYTHON:
        yield from python_snippets(text)


def _docker_scripts(text: str) -> Iterator[Script]:
    lists: dict[str, yaml_nodes.Node] = {}
    for line in _DOCKER_LINE.finditer(text):
        code = snippet_at(text, Span(*line.span("code"))).blanking(r"(?<=\n)[ \t]*#.*\n|(?<=\n)[ \t]*\n")
        array, instruction = _json_array(code), line["instruction"].upper()
        if array is None:
            yield list(split_commands(code))
        elif instruction == "RUN":
            yield argument_list(text, [array])
        else:
            if instruction in lists:  # a later stage of the build starts
                yield argument_list(text, _entrypoint_then_cmd(lists))
                lists = {}
            lists[instruction] = array
    yield argument_list(text, _entrypoint_then_cmd(lists))


def _entrypoint_then_cmd(lists: dict[str, yaml_nodes.Node]) -> list[yaml_nodes.Node]:
    return [lists[name] for name in ("ENTRYPOINT", "CMD") if name in lists]


def _json_array(code: Snippet) -> yaml_nodes.Node | None:
    if not re.match(r'\[[\s\\]*"', code.text):
        return None
    try:  # JSON is YAML, and blank lines in front keep the positions
        return yaml_nodes.parse("\n" * code.positions[0] + code.blanking(r"\\[ \t]*\n").text, "")
    except (CfgkitError, UnicodeError):
        return None


def _notebook_scripts(notebook: Notebook) -> Iterator[Script]:
    text = notebook.text
    lines = [
        snippet_at(text, Span(*line.span("code")), Host.IPYTHON)
        for span in notebook.spans(Language.PYTHON, Language.UNREAD_PYTHON)
        for line in _IPYTHON_LINE.finditer(text, *span)
        if notebook.python[line.start("code") : line.end()] != line["code"]  # else it is inside a string
    ]
    yield [command for line in lines for command in split_commands(line)]
    snippets = [snippet_at(text, span) for span in notebook.spans(Language.SHELL)]
    snippets += [each for span in notebook.spans(Language.MARKDOWN) for each in markdown_snippets(text, span)]
    yield from (list(split_commands(snippet)) for snippet in snippets)
