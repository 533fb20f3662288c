"""An app: a call that starts Hydra, with its config folders and primary configs."""

import ast
from dataclasses import dataclass, field
from pathlib import Path

from cfgkit.legacy.scan.document import without_suffix
from cfgkit.migrate.read.python.constants import Constant, Options, is_chosen_config
from cfgkit.migrate.read.python.module import Function, Module, argument, expression_in, last_name
from cfgkit.migrate.read.python.program import Program
from cfgkit.releases import OLDEST_TARGET, Era, Trait
from cfgkit.syntax.files import YAML_SUFFIXES

MAIN = "main"
FOREIGN = "foreign"  # a decorator with Hydra's options, in which no call of `hydra.main` can be seen
COMPOSE = ("hydra.compose", "hydra.experimental.compose", "hydra.compose.compose")
_UNTIL_DETECTED = Era(OLDEST_TARGET)


@dataclass(eq=False)
class App:
    module: Module
    call: ast.Call  # the decorator, or the call of `initialize`
    kind: str
    start: tuple[Module, ast.Call]  # the call of Hydra itself, which may stand in a wrapper
    options: Options  # the arguments of that call
    values: dict[str, Constant]  # and what they hold for this app
    function: Function | None  # the task function
    folder: Path | None = None  # None where it has none, or only running the code would tell
    wanted_folder: Path | None = None  # what its code names, where that is absent or outside the project
    primaries: tuple[str, ...] = ()
    other_folders: list[Path] = field(default_factory=list)  # the rest of its search path
    era: Era = _UNTIL_DETECTED

    @property
    def runs_jobs(self) -> bool:
        return self.kind in (MAIN, FOREIGN)

    @property
    def changed_directory(self) -> bool:
        """Whether its jobs ran in their output directory, unless a config said otherwise."""
        return self.runs_jobs and not self.era.behaviour.has(Trait.JOBS_STAY)

    @property
    def location_name(self) -> str | None:
        """The argument that says where the configs are."""
        return next(
            (name for name in ("config_path", "config_dir", "config_module") if name in self.options), None
        )

    @property
    def location(self) -> object:
        return self.values[self.location_name].value if self.location_name else None

    @property
    def config_file(self) -> str | None:
        """The location, where it names a file as in Hydra 0.11."""
        location = str(self.location) if isinstance(self.location, str | Path) else ""
        return location if location.endswith(YAML_SUFFIXES) else None

    @property
    def strict(self) -> ast.expr | None:
        return strict_argument(self.start[1], first=1)

    @property
    def folders(self) -> list[Path]:
        return [*filter(None, [self.folder]), *self.other_folders]

    @property
    def uses_hydra_options(self) -> bool:
        spreads = (each.value for each in self.start[1].keywords if each.arg is None)
        return any(isinstance(each, ast.Call) and last_name(each.func) == "hydra_options" for each in spreads)

    @property
    def options_call(self) -> tuple[Module, ast.Call]:
        """Where one more option goes: with the app's own, if a wrapper hands those on with `**`."""
        hands_on = (
            any(each.arg is None for each in self.start[1].keywords)
            and self.call in self.module.index.parents
        )
        return (self.module, self.call) if hands_on else self.start

    @property
    def line(self) -> int:
        return self.module.source.line_in_file(self.call.lineno)

    def place(self, root: Path) -> str:
        return f"{self.module.path.relative_to(root).as_posix()}:{self.line}"


def strict_argument(call: ast.Call, first: int) -> ast.expr | None:
    """Its position changed between releases, but no other argument was a boolean."""
    flags = (a for a in call.args[first:] if isinstance(a, ast.Constant) and isinstance(a.value, bool))
    return argument(call, "strict") or next(flags, None)


def composed_names(program: Program, module: Module, call: ast.Call) -> list[str]:
    name = argument(call, "config_name", 0) or argument(call, "config_file")
    values = (each.value for each in program.constants.of(expression_in(module, name)))
    return [
        without_suffix(value) for value in values if isinstance(value, str) and not is_chosen_config(value)
    ]


def package_folder(root: Path, near: Path, package: str) -> Path | None:
    bases = [base for base in (near, *near.parents, root / "src") if base.is_relative_to(root.parent)]
    folders = (base / package.replace(".", "/") for base in bases)
    return next((folder for folder in folders if folder.is_dir()), None)
