"""The command lines that start a Hydra app, with the config folders that they name."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from cfgkit.legacy.command_lines.flags import CONFIG_DIR, CONFIG_NAME, CONFIG_PATH, flag_value
from cfgkit.migrate.read.files.kinds import Kind
from cfgkit.migrate.read.files.text_file import TextFile
from cfgkit.migrate.read.python.program import Program
from cfgkit.migrate.read.scripts.commands import scripts_in
from cfgkit.migrate.read.scripts.launch_yaml import Script
from cfgkit.migrate.read.scripts.path_lookup import PathReader
from cfgkit.migrate.read.scripts.programs import Programs
from cfgkit.migrate.read.scripts.python_commands import python_scripts
from cfgkit.migrate.read.scripts.splitting import holds_a_command
from cfgkit.migrate.read.scripts.words import Word

_DOTTED_OVERRIDE = re.compile(r"(?<![\w.-])[+~]*[A-Za-z_]\w*\.[\w.]+=(?!=)")
_OVERRIDE = re.compile(r"[+~]*[a-z_][\w/@.]*=(?!=|.*,$)|--config-(dir|path|name)\b")
_TAKES_NO_OVERRIDES = re.compile(
    r"export|local|readonly|declare|alias|then|else|do|echo|printf|grep|sed|awk|dd|make|conda|mamba|pip"
)
_ASSIGNMENT = re.compile(r"=(?<=\w=)")
_SEARCH_PATH = re.compile(r"\+*hydra\.searchpath=")


class Launch(NamedTuple):
    source: TextFile
    program: Path | None  # None: the command has words like overrides, but starts no known app
    last_program_word: Word
    arguments: list[Word]
    config_name: str | None
    config_path: Path | None
    config_dirs: tuple[Path, ...]


def find_launches(
    sources: Sequence[TextFile], root: Path, programs: Collection[Path], code: Program | None = None
) -> list[Launch]:
    known = Programs(sources, programs)
    worth_reading = (source for source in sources if _may_launch(source, known))
    launches = [
        launch for source in worth_reading for launch in _launches_in(source, scripts_in(source), root, known)
    ]
    for module in code.codebase.modules if code else ():
        if code and known.may_be_started_in(module.text):
            started = _launches_in(module.source, python_scripts(module, code), root, known)
            launches += [launch for launch in started if launch.program]
    return launches


def _may_launch(source: TextFile, programs: Programs) -> bool:
    if source.kind in (Kind.REQUIREMENTS, Kind.LOCK):
        return False
    if source.kind is Kind.YAML or programs.may_be_named_in(source.text):
        return True
    # Python is full of assignments that are no overrides.
    return "--config-" in source.text or (
        source.kind is not Kind.PYTHON and bool(_ASSIGNMENT.search(source.text))
    )


def _launches_in(
    source: TextFile, scripts: Iterable[Script], root: Path, programs: Programs
) -> Iterator[Launch]:
    paths = PathReader(source, root)
    for script in scripts:
        paths.working_folder = None
        subshell_end, folder_outside = None, None
        for words in script:
            if subshell_end is not None and words[0].start > subshell_end:
                paths.working_folder, subshell_end = folder_outside, None
            if words[0].value in ("cd", "pushd", "popd"):
                if subshell_end is None:
                    subshell_end, folder_outside = _end_of_subshell(source.text, words), paths.working_folder
                paths.working_folder = paths.folder(words[-1].value) if len(words) > 1 else None
            elif started := programs.started_by(words, paths):
                program, index = started
                yield _launch(source, program, words[index], words[index + 1 :], paths)
            elif (first := _first_override(words)) is not None:
                yield _launch(source, None, words[max(first - 1, 0)], words[first:], paths)


def _end_of_subshell(text: str, cd: list[Word]) -> int | None:
    """Where a `cd` stops counting, if it stands right after a bracket or a quote."""
    opener = text[max(cd[0].start - 20, 0) : cd[0].start].rstrip()[-1:]
    if opener == "(":
        return text.find(")", cd[-1].end)
    if opener and text[cd[0].start - 1] in "'\"":
        return text.find(opener, cd[-1].end)
    return None


def _first_override(words: list[Word]) -> int | None:
    """Its index. A plain `name=value` counts only after a program, as before one it sets a variable."""
    if not any("=" in word.value or "--config-" in word.value for word in words):
        return None
    follows_a_program = False
    for index, word in enumerate(words):
        if holds_a_command(word.value):
            continue
        if _DOTTED_OVERRIDE.search(word.value) or (follows_a_program and _OVERRIDE.match(word.value)):
            return index
        if "=" not in word.value and not _TAKES_NO_OVERRIDES.fullmatch(words[0].value):
            follows_a_program = True
    return None


def _launch(
    source: TextFile, program: Path | None, last: Word, arguments: list[Word], paths: PathReader
) -> Launch:
    values = [word.value for word in arguments]
    name = flag_value(values, CONFIG_NAME).text
    written_path = flag_value(values, CONFIG_PATH).text
    config_path = None
    if written_path and written_path.startswith("pkg://"):
        config_path = paths.folder(written_path.removeprefix("pkg://").replace(".", "/"))
    elif written_path:
        config_path = paths.folder(written_path.removeprefix("file://"), program.parent if program else None)
    written_dirs = [flag_value(values, CONFIG_DIR).text]
    for value in filter(_SEARCH_PATH.match, values):
        written_dirs += re.findall(r"""file://([^,\]'"]+)""", value)
    folders = dict.fromkeys(folder for each in written_dirs if each and (folder := paths.folder(each)))
    return Launch(source, program, last, arguments, paths.expand(name) or None, config_path, tuple(folders))
