"""Which of the project's Hydra apps a command starts."""

import re
from collections.abc import Collection, Sequence
from pathlib import Path

from cfgkit.migrate.read.files.kinds import Kind
from cfgkit.migrate.read.files.text_file import TextFile
from cfgkit.migrate.read.scripts.path_lookup import PathReader
from cfgkit.migrate.read.scripts.words import Word
from cfgkit.migrate.read.scripts.wrappers import called_modules, may_be_a_wrapper

# Commands that run the program that follows their own options.
_STARTER = re.compile(
    r"""(.*/)?( i?python[\d.]*(\.exe)? | py | call | %\w*PY\w*%
              | torchrun | accelerate | deepspeed | horovodrun | fabric | srun
              | mpirun | mpiexec | uv | poetry | pdm | pipenv | pixi | hatch | run | coverage | xvfb-run
              | nohup | time | timeout | env | exec | sudo | nice | taskset | numactl | sbatch | bsub )
      | \$[({]?(\w*PY\w*|\w*py\w*|\w*RUN\w*|\w*LAUNCH\w*)[)}]?""",
    re.VERBOSE,
)
_BEFORE_A_COMMAND = ("do", "then", "else", "if", "while", "until", "!", "{", "$")
_RUNS_NOTHING = ("echo", "printf", "which", "grep")
# `python -m` with one of these runs the program that follows.
_STARTER_MODULES = re.compile(
    r"(torch|torch_xla|accelerate|deepspeed|debugpy|i?pdb|cProfile|coverage|mpi4py|scalene)(\..*)?"
)
_PROJECT_FILES = ("setup.py", "setup.cfg", "pyproject.toml")
_ENTRY_POINT = re.compile(r"""([\w.-]+)["']? *= *["']?([\w.]+) *: *[A-Za-z_]""")


class Programs:
    def __init__(self, sources: Sequence[TextFile], programs: Collection[Path]) -> None:
        self._app_of = {program: program for program in programs}  # wrappers are added below
        self._console_scripts: dict[str, Path] = {}
        modules = {path.parent.name if path.stem == "__init__" else path.stem for path in programs}
        for source in (each for each in sources if each.kind is Kind.PYTHON):
            if may_be_a_wrapper(source.text, modules) and source.path not in self._app_of:
                files = [file for module in called_modules(source.text) for file in _module_files(module)]
                if app := _only_one_ending_in(files, programs):
                    self._app_of[source.path] = app
        for source in (source for source in sources if source.path.name in _PROJECT_FILES):
            for name, module in _ENTRY_POINT.findall(source.text):
                bases = (source.path.parent, source.path.parent / "src")
                for path in (base / file for base in bases for file in _module_files(module)):
                    if path in self._app_of:
                        self._console_scripts[name] = self._app_of[path]
        self._file_names = {path.name for path in self._app_of}
        self._names = {path.parent.name if path.stem == "__main__" else path.stem for path in self._app_of}
        self._names.update(self._console_scripts)

    def may_be_named_in(self, text: str) -> bool:
        return any(name in text for name in self._names)

    def may_be_started_in(self, code: str) -> bool:
        """Spares most Python files their parse."""
        by_module = re.search(r"""-m["']?,?\s""", code) is not None and self.may_be_named_in(code)
        return by_module or any(name in code for name in self._file_names)

    def started_by(self, words: list[Word], paths: PathReader) -> tuple[Path, int] | None:
        """The app, and the index of the word that names it."""
        if words[0].value in _RUNS_NOTHING:
            return None
        has_starter, is_first, previous = False, True, ""
        for index, word in enumerate(words):
            for value in _expanded(word.value, paths):
                name = value.rpartition("/")[2]
                is_module = previous in ("-m", "--module") and not _STARTER_MODULES.fullmatch(value)
                if has_starter and is_module and (app := self._app(_module_files(value, "__main__"), paths)):
                    return app, index
                if has_starter and is_module and re.fullmatch(r"[A-Za-z_][\w.]*", value):
                    return None
                if (has_starter or is_first) and "=" not in value:
                    if name in self._console_scripts:
                        return self._console_scripts[name], index
                    if name.endswith(".py") or name in self._file_names:
                        app = self._app([value], paths)
                        return (app, index) if app else None
                has_starter = has_starter or bool(_STARTER.fullmatch(value))
                is_first = is_first and ("=" in value or value in _BEFORE_A_COMMAND)
                previous = value
        return None

    def _app(self, names: list[str], paths: PathReader) -> Path | None:
        if not any(name.rpartition("/")[2] in self._file_names for name in names):
            return None
        for name in names:
            if file := paths.file(name):
                return self._app_of.get(file)
        # It is installed, or is started from a folder that the script does not name.
        tails = [re.sub(r"^(.*[$)}>][^/]*/|(\.\.?/)+)", "", name) for name in names]
        file = _only_one_ending_in(tails, self._app_of)
        return self._app_of[file] if file else None


def _only_one_ending_in(tails: list[str], files: Collection[Path]) -> Path | None:
    endings = tuple(f"/{tail}" for tail in tails)
    matches = [file for file in files if file.as_posix().endswith(endings)] if tails else []
    return matches[0] if len(matches) == 1 else None


def _module_files(module: str, in_a_package: str = "__init__") -> list[str]:
    stem = module.replace(".", "/")
    return [f"{stem}.py", f"{stem}/{in_a_package}.py"]


def _expanded(value: str, paths: PathReader) -> list[str]:
    """A variable may hold several words, as in TRAIN="python train.py"."""
    if value.startswith("$") and re.fullmatch(r"\$[({]?\w+[)}]?", value):
        return re.findall(r"(?:\$\(.*\)|\S)+", paths.expand(value))
    return [value]
