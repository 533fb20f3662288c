"""`--verify`: compose with the old Hydra and with the installed one, and compare every value."""

import re
import sys
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from cfgkit.errors import CfgkitError, Finding
from cfgkit.legacy.model.primaries import Role, role_of
from cfgkit.legacy.scan.document import Document
from cfgkit.migrate.configs import Configs
from cfgkit.migrate.project import Project
from cfgkit.migrate.proof.compose.bench import Bench, Seen, Side
from cfgkit.migrate.proof.compose.cases import Case, Cases, typed_cases
from cfgkit.migrate.proof.compose.comparison import Comparison
from cfgkit.migrate.proof.compose.trial import case_finding, is_started, lacks_code
from cfgkit.migrate.proof.plugins import package_with
from cfgkit.migrate.scripts.flags import CONFIG_NAME, flag_value
from cfgkit.migrate.scripts.shell import is_literal
from cfgkit.releases import Release
from cfgkit.syntax.yaml_nodes import KeyPath


class Verification:
    def __init__(
        self,
        project: Project,
        bench: Bench,
        old_pythons: Mapping[Configs, str],
        extra: Sequence[Sequence[str]],
    ) -> None:
        """`extra` are the command lines of `--verify-with`."""
        self._project, self._bench = project, bench
        self.compared = self.identical = self.typed = 0
        self.old_errors: dict[Case, str] = {}  # of the cases that did not compose before
        self.unreadable_keys: Counter[str] = Counter()  # how often each raised before
        self.first_error = ""  # why a case did not compose before
        self.findings: list[Finding] = []
        self.differences: list[Finding] = []  # these stop a write
        self._extra_errors: dict[tuple[str, ...], str | None] = {}
        for python in dict.fromkeys(old_pythons.values()):
            self._verify(
                python, [configs for configs in old_pythons if old_pythons[configs] == python], extra
            )
        for arguments in map(tuple, extra):
            if error := self._extra_errors.get(arguments, "there is no primary config"):
                problem = (
                    f"--verify-with `{' '.join(arguments)}` did not compose before the migration: {error}"
                )
                raise CfgkitError(problem, "give it overrides that the old app takes")

    def _verify(self, python: str, folders: list[Configs], extra: Sequence[Sequence[str]]) -> None:
        cases = {configs: Cases(configs) for configs in folders}
        fillings = [each.fillings(primary) for each in cases.values() for primary in each.primaries]
        tried = [case for own in fillings for case in own]
        before = dict(zip(tried, self._bench.observe(python, Side.OLD, tried), strict=True))
        bases = [next((case for case in own if "error" not in before[case]), own[0]) for own in fillings]
        typed = {case: None for configs in folders for case in self._scripted(configs)}
        asked = {
            case: tuple(arguments)
            for arguments in extra
            for configs in folders
            for case in typed_cases(
                configs,
                arguments,
                flag_value(arguments, CONFIG_NAME).text,
                self._started(cases[configs], configs),
            )
        }
        varied = (case for base in bases for case in cases[base.configs].variations(base))
        every = list(dict.fromkeys([*bases, *typed, *asked, *varied]))
        olds = dict(zip(every, self._bench.observe(python, Side.OLD, every, values=True), strict=True))
        composed = [case for case in every if "error" not in olds[case]]
        self.old_errors.update({case: olds[case]["error"] for case in every if "error" in olds[case]})
        self.typed += sum(case in typed or case in asked for case in composed)
        for case, new in zip(
            composed, self._bench.observe(sys.executable, Side.NEW, composed, values=True), strict=True
        ):
            self._compare(case, olds[case], new)
        for case, arguments in asked.items():
            if self._extra_errors.get(arguments, "") is not None:
                self._extra_errors[arguments] = olds[case].get("error")
        for base in (base for base in bases if not any(case.primary is base.primary for case in composed)):
            self.first_error = self.first_error or f"`{base}`: {olds[base]['error']}"
            if is_started(base, self._project) and not lacks_code(olds[base], self._project):
                problem = f"did not compose before either: {olds[base]['error']}"
                self.findings.append(case_finding(base, problem, "mend it, or delete it"))

    def _started(self, cases: Cases, configs: Configs) -> list[Document]:
        named = self._project.folders.primaries[configs.root]
        return [each for each in cases.primaries if each.config_path in named] or cases.primaries

    def _scripted(self, configs: Configs) -> Iterator[Case]:
        for app in self._project.folders.users(configs.root):
            for launch in self._project.launches_of(app):
                if self._project.configs_of(app, launch) is configs:
                    # What the shell computes is unknown here, and the rest of the line still says something.
                    words = [word.value for word in launch.arguments if is_literal(launch.source, word)]
                    name = launch.config_name or next(iter(app.primaries), None)
                    yield from typed_cases(configs, words, name, [])

    def _compare(self, case: Case, old: Seen, new: Seen) -> None:
        comparison = Comparison(partial(_is_left, case.configs))
        if "error" in new and _lacks_a_plugin(new):
            problem = f"the installed Hydra has no `{new['missing']}`, which `{case}` needs"
            remedy = "install the project's Hydra plugins beside cfgkit too"
            package = package_with(new["missing"])
            raise CfgkitError(problem, f"{remedy}: pip install {package}" if package else remedy)
        if "error" in new:
            problems = [f"now fails: {new['error']}"]
        else:
            self._settle_chdir(case, old["values"]["hydra"]["job"], new["values"]["hydra"]["job"])
            problems = list(comparison.differences(old["values"], new["values"]))
        self.compared += 1
        self.identical += not problems
        self.unreadable_keys.update(comparison.unreadable)
        remedy = "the migration would change this: mend the config, or leave the node with --keep"
        self.differences += [case_finding(case, problem, remedy) for problem in problems]

    def _settle_chdir(self, case: Case, old: dict[str, object], new: dict[str, object]) -> None:
        """Where no file sets it, the app's mode decided. It means nothing to `compose`."""
        project, folder = self._project, case.configs.root
        users = project.folders.primaries[folder].get(case.primary.config_path) or project.folders.users(
            folder
        )
        modes = {app.changed_directory for app in users if app.runs_jobs}
        if not users:
            modes = {case.configs.tree.behaviour < Release.V1_2}
        if len(modes) == 1 and role_of(case.primary, case.configs.tree) is Role.PRIMARY:
            old["chdir"], new["chdir"] = (
                modes.pop() if old["chdir"] is None else old["chdir"],
                bool(new["chdir"]),
            )
        else:
            old["chdir"] = new["chdir"]


def _lacks_a_plugin(seen: Seen) -> bool:
    return bool(re.fullmatch(r"hydra/(launcher/\w+|sweeper/\w+|\w+_logging/colorlog)", seen["missing"] or ""))


def _is_left(configs: Configs, path: KeyPath) -> bool:
    found = (site for each in configs.sites.resolve(path, {}) for site in configs.sites.at(each, {}))
    return configs.tree.converts_objects and any(not site.is_object for site in found)
