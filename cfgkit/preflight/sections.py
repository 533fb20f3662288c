"""A job's dataset sections, as far as they can be expanded before it runs."""

from collections.abc import Iterator, Sequence

from omegaconf import Container, DictConfig, ListConfig

from cfgkit._compat.omegaconf_internals import child_containers
from cfgkit.datasets.expand import expand_with
from cfgkit.datasets.lookups import select_section
from cfgkit.datasets.path_values import is_path, looks_like_path
from cfgkit.datasets.sections import find_sections
from cfgkit.datasets.values import peek
from cfgkit.errors import CfgkitError
from cfgkit.plumbing.launch_directory import launch_directory
from cfgkit.preflight.problems import Problem


class SectionCheck:
    def __init__(self, config: DictConfig, keys: Sequence[str] | str | None, left_alone: list[str]) -> None:
        """Without `keys`, it finds the sections. `left_alone` grows when a resolver is not called."""
        self.problems: list[Problem] = []
        self.expanded: dict[str, list[DictConfig]] = {}  # each section's datasets
        found = dict(find_sections(config)) if keys is None else {}
        for key in [keys] if isinstance(keys, str) else keys or found:
            before, section = len(left_alone), found.get(key)
            self.expanded[key] = []
            try:
                section = select_section(config, key) if section is None else section
                self.expanded[key] = [each.config for each in expand_with(section, config)]
            except CfgkitError as error:
                is_local = "no file fits" in error.problem or (section is not None and any(_absent(section)))
                if len(left_alone) == before:
                    self.problems.append(Problem(error.key or key, error.problem, error.remedy, is_local))


def _absent(section: Container) -> Iterator[bool]:
    """Whether a list is one of datasets can depend on its paths, and on the variables in them."""
    yield "oc.env:" in str(section) and any(peek(section, key) is None for key in _keys(section))
    for key in _keys(section):
        value = peek(section, key)
        for item in (
            (peek(value, index) for index in range(len(value))) if isinstance(value, ListConfig) else ()
        ):
            yield looks_like_path(item) and not is_path(item, launch_directory())
    for _, child in child_containers(section):
        yield from _absent(child)


def _keys(section: Container) -> list[object]:
    return list(section.keys()) if isinstance(section, DictConfig) else list(range(len(section)))  # type: ignore[arg-type]
