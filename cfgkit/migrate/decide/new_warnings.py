"""The warnings that the newest Hydra will print for a migrated project, each with its way out."""

from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

from cfgkit.migrate.decide.project import Project
from cfgkit.migrate.read.python.module import argument
from cfgkit.plumbing.wording import listed
from cfgkit.releases import NEWEST


def new_warnings(project: Project, shown: Callable[[Path], str]) -> Iterator[str]:
    codebase, start = project.program.codebase, f"Hydra {NEWEST} will warn about"
    if not project.target.is_only:
        names = ["version_base"] if project.apps else []
        for word, name in (
            ("instantiate", "instantiate"),
            ("register_new_resolver", "register_new_resolver"),
        ):
            names += [name] if codebase.mentioning(word) else []
        if names:
            yield (
                f"{start} {listed(names)}. "
                f"--to {NEWEST}-only silences that, but the project then runs on nothing older."
            )
    matched = {match.store.call for match in project.schema_matches} if project.target.is_only else set()
    stores = [s for s in project.stores if not argument(s.call, "replace") and s.call not in matched]
    counts = Counter((store.module.path, path) for store in stores for path in store.paths)
    # A launcher's worker, and a test, import an app's own file a second time.
    again = {app.module.path for app in project.apps} | {file for (file, _), n in counts.items() if n > 1}
    files = sorted(
        {shown(store.module.path) for store in stores if store.module.path in again or not store.is_known}
    )
    if files:
        yield (
            f"{start} ConfigStore.store when a name is stored twice, as it may be in {listed(files)}. "
            "Pass replace=True once you have left Hydra 1.3 behind."
        )
    if codebase.mentioning("legacy_register_resolver", "OmegaConf.register_resolver("):
        yield f"{start} legacy_register_resolver, whose resolvers get their arguments as text."
