"""Without the old Hydra: does each migrated primary config at least compose?"""

import sys

from cfgkit.errors import Finding
from cfgkit.migrate.project import Project
from cfgkit.migrate.proof.compose.bench import Bench, Seen, Side
from cfgkit.migrate.proof.compose.cases import Case, Cases, typed_cases
from cfgkit.migrate.proof.plugins import package_with
from cfgkit.releases import Release


def case_finding(case: Case, problem: str, remedy: str) -> Finding:
    return Finding(case.primary.shown_as, 1, "", "compose", f"`{case}` {problem}", remedy)


def is_started(case: Case, project: Project) -> bool:
    """Whether an app starts with this primary config. In a folder with no app, any may be started."""
    folder = case.configs.root
    return not project.folders.users(folder) or case.primary.config_path in project.folders.primaries[folder]


def lacks_code(seen: Seen, project: Project) -> bool:
    """Whether the config may be missing only since the project's code and plugins are not loaded here."""
    if seen["key"].startswith(("hydra.launcher.", "hydra.sweeper.")):
        return True
    missing = seen["missing"] or ""
    has_other_sources = any(
        not store.is_known for store in project.stores
    ) or project.program.codebase.mentioning("SearchPathPlugin")
    return bool(missing) and (missing.startswith("hydra/") or bool(has_other_sources))


class Trial:
    def __init__(self, project: Project, bench: Bench) -> None:
        self.composed = 0
        self.uncomposed: list[Case] = []
        self.missing_plugins: set[str] = set()  # packages that those need
        self.findings: list[Finding] = []
        self.differences: list[Finding] = []  # these stop a write
        tries = []
        for configs in project.configs.values():
            cases = Cases(configs)
            lines = configs.tree.settings.command_lines
            typed = [
                case for line in lines for case in typed_cases(configs, line.arguments, line.primary, [])
            ]
            tries += [
                [*cases.fillings(each), *[c for c in typed if c.primary is each][:3]]
                for each in cases.primaries
            ]
        firsts = bench.observe(sys.executable, Side.NEW, [each[0] for each in tries])
        failed = [(each, seen) for each, seen in zip(tries, firsts, strict=True) if "error" in seen]
        works_now = _composing(bench, Side.NEW, [case for each, _ in failed for case in each[1:]])
        failed = [(each, seen) for each, seen in failed if works_now.isdisjoint(each)]
        # Files from before 1.1 may compose as they are, but mean something else. And with rules left
        # out, a failure is to be expected.
        recent = [case for each, _ in failed for case in each if case.configs.tree.release >= Release.V1_1]
        worked = set() if project.skip else _composing(bench, Side.OLD, recent)
        self.composed = len(tries) - len(failed)
        for each, seen in failed:
            if not worked.isdisjoint(each) and not lacks_code(seen, project):
                self.differences.append(
                    case_finding(
                        each[0], f"composed before, and now fails: {seen['error']}", "mend that first"
                    )
                )
            elif is_started(each[0], project) and not lacks_code(seen, project) and not _is_told(seen):
                remedy = "mend it, or show with --verify whether it ever did"
                self.findings.append(case_finding(each[0], f"does not compose: {seen['error']}", remedy))
            else:
                self.uncomposed.append(each[0])
                self.missing_plugins.update(filter(None, [package_with(seen["missing"])]))


def _is_told(seen: Seen) -> bool:
    """The rule `node-limit` reports that, at the file that is too large."""
    return "OMEGACONF_MAX_YAML_EXPANDED_NODES" in seen["error"]


def _composing(bench: Bench, side: Side, cases: list[Case]) -> set[Case]:
    seen = bench.observe(sys.executable, side, cases)
    return {case for case, each in zip(cases, seen, strict=True) if "error" not in each}
