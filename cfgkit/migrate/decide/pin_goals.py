"""What each file's pins have to allow once the project is migrated."""

from collections.abc import Iterator

from packaging.version import Version

from cfgkit.migrate.decide.project import Project
from cfgkit.migrate.read.files.text_file import TextFile
from cfgkit.migrate.read.scripts.pins import PYTHON, Goal, lowest_python
from cfgkit.releases import NEWEST, Target

_TOO_NEW_FOR_1_3 = Version("3.14")


def only_1_4_starts(project: Project) -> bool:
    """Hydra 1.3 crashes on the Pythons that the project allows."""
    top = [pin for pin in project.pins if pin.source.path.parent == project.root]
    file = project.root / ".python-version"
    chosen = file.read_text("utf-8-sig", "replace").strip().split(".") if file.is_file() else []
    is_chosen = (
        chosen[:1] == ["3"]
        and chosen[1:2] != []
        and chosen[1].isdecimal()
        and int(chosen[1]) >= _TOO_NEW_FOR_1_3.minor
    )
    return is_chosen or (lowest_python(top) or Version("3")) >= _TOO_NEW_FOR_1_3


def goals(project: Project, *, changes_configs: bool) -> Iterator[tuple[TextFile, Goal]]:
    is_on_1_4 = only_1_4_starts(project) or all(era.release >= NEWEST for era in project.all_eras)
    target = Target(f"{NEWEST}-only") if is_on_1_4 else project.target
    bases = (app.values.get("version_base") for app in project.apps)
    needs_1_3 = changes_configs or any(base is None or base.value not in (None, "1.3") for base in bases)
    users = [
        each.path for each in project.program.codebase.mentioning("hydra") if "hydra" in each.import_lines
    ]
    for source in dict.fromkeys(pin.source for pin in project.pins):
        names_hydra = any(pin.source is source and pin.package != PYTHON for pin in project.pins)
        is_a_package = source.path.name in ("setup.py", "setup.cfg", "pyproject.toml")
        uses_hydra = (
            names_hydra or not is_a_package or any(path.is_relative_to(source.path.parent) for path in users)
        )
        yield source, Goal(target, needs_1_3, uses_hydra)
