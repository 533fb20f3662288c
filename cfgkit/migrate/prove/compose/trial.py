"""Without the old Hydra: does each migrated primary config at least compose with the installed one?"""

import os
import sys

from cfgkit.errors import Finding
from cfgkit.hydras_plugins import plugin_with
from cfgkit.migrate.decide.project import Project
from cfgkit.migrate.prove.compose.bench import Bench, Leeway, Seen
from cfgkit.migrate.prove.compose.blame import place_of
from cfgkit.migrate.prove.compose.cases import Case, Cases, typed_cases
from cfgkit.migrate.prove.compose.choosing import is_started
from cfgkit.migrate.prove.compose.mirror import Side
from cfgkit.migrate.prove.secrets import Secrets
from cfgkit.releases import Trait


def secrets_of(project: Project) -> Secrets:
    documents = (each for configs in project.configs.values() for each in configs.tree.documents.values())
    return Secrets(os.environ.items(), [each.root.data for each in documents if each.root])


def case_finding(case: Case, problem: str, remedy: str, secrets: Secrets) -> Finding:
    return Finding(*place_of(case, None), "", "compose", secrets.command(f"`{case}` {problem}"), remedy)


def has_unseen_configs(project: Project) -> bool:
    return any(not store.is_known for store in project.stores) or bool(
        project.program.codebase.mentioning("SearchPathPlugin", "hydra_zen")
    )


def lacks_code(seen: Seen, project: Project) -> bool:
    """Whether the config may be missing only since the project's code and plugins are not loaded here."""
    if seen["key"].startswith(("hydra.launcher.", "hydra.sweeper.")):
        return True
    missing = seen["missing"] or ""
    return bool(missing) and (missing.startswith("hydra/") or has_unseen_configs(project))


class Trial:
    def __init__(self, project: Project, bench: Bench) -> None:
        self._project, self._bench = project, bench
        self.uncomposed: list[Case] = []
        self.missing_plugins: set[str] = set()  # packages that those need
        self.findings: list[Finding] = []
        self.differences: list[Finding] = []  # these stop a write
        tries = []
        for configs in project.configs.values():
            cases, lines = Cases(configs), configs.tree.settings.command_lines
            typed = [
                case for line in lines for case in typed_cases(configs, line.arguments, line.primary, [])
            ]
            for primary in cases.primaries:
                tries.append([*cases.fillings(primary), *[c for c in typed if c.primary is primary][:3]])
        errors = bench.each(lambda cases: self._error(cases, Side.NEW), tries)
        self.composed = errors.count(None)
        for cases_of_primary, error in zip(tries, errors, strict=True):
            if error:
                self._judge(cases_of_primary, error)

    def _error(self, cases: list[Case], side: Side) -> Seen | None:
        """That of the first, if none composes."""
        errors = []
        for case in cases:
            errors.append(self._bench.observe(sys.executable, side, case, Leeway(False), values=False))
            if "error" not in errors[-1]:
                return None
        return errors[0]

    def _judge(self, cases: list[Case], seen: Seen) -> None:
        project, case = self._project, cases[0]
        # Files from before 1.1 may compose as they are, but mean something else. And with rules left
        # out, a failure is to be expected.
        is_comparable = case.configs.tree.release.has(Trait.NESTED_DEFAULTS) and not project.skip
        if not lacks_code(seen, project) and is_comparable and self._error(cases, Side.OLD) is None:
            problem = f"composed before, and now fails: {seen['error']}"
            self.differences.append(case_finding(case, problem, "mend that first", secrets_of(project)))
        elif not lacks_code(seen, project) and is_started(case, project):
            problem, remedy = (
                f"does not compose: {seen['error']}",
                "mend it; --write shows whether it ever did",
            )
            self.findings.append(case_finding(case, problem, remedy, secrets_of(project)))
        else:
            self.uncomposed.append(case)
            if plugin := plugin_with(seen["missing"]):
                self.missing_plugins.add(plugin.package)
