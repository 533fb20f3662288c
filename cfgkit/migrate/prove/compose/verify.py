"""The proof by composing: the old Hydra on the original files, and the newest on the migrated ones."""

import copy
import sys
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from cfgkit.errors import CfgkitError, Finding
from cfgkit.hydras_plugins import plugin_with
from cfgkit.legacy.command_lines.flags import CONFIG_NAME, flag_value
from cfgkit.legacy.scan.document import Document
from cfgkit.migrate.decide.project import Project
from cfgkit.migrate.prove.compose import choosing
from cfgkit.migrate.prove.compose.bench import Bench, Leeway, Seen
from cfgkit.migrate.prove.compose.cases import Case, Cases, typed_cases, with_mandatory_group
from cfgkit.migrate.prove.compose.choosing import Question, is_started
from cfgkit.migrate.prove.compose.judging import Judgement
from cfgkit.migrate.prove.compose.mirror import Side
from cfgkit.migrate.prove.compose.stored_primaries import stored_primaries
from cfgkit.migrate.prove.compose.trial import case_finding, has_unseen_configs, lacks_code, secrets_of
from cfgkit.migrate.read.configs import Configs

_MOST_CHOICES = 6  # of mandatory groups, for one case


class Answer(NamedTuple):
    case: Case
    old: Seen
    news: Sequence[Seen] = ()  # none if the old Hydra failed
    leeway: Leeway = Leeway()


class Verification:
    def __init__(
        self,
        project: Project,
        bench: Bench,
        old_pythons: Mapping[Configs, str],
        new_pythons: Sequence[str],
        extra: Sequence[Sequence[str]],
    ) -> None:
        """`extra` are the lines of `--verify-with`. Only the first of `new_pythons` gets every case."""
        self._project, self._bench, self._secrets = project, bench, secrets_of(project)
        self._old_pythons, self._new_pythons = old_pythons, new_pythons
        self.compared = self.identical = self.typed = self.with_stand_ins = 0
        self.old_errors: dict[str, str] = {}  # of the command lines that did not compose before
        self.unreadable_keys: Counter[str] = Counter()  # how often each raised before
        self.findings: list[Finding] = []
        self.differences: list[Finding] = []  # these stop a write
        self._has_worked: set[object] = set()  # primary configs
        cases = {configs: Cases(configs, stored_primaries(configs, project)) for configs in old_pythons}
        firsts = self._ask(
            [own.fillings(each) for own in cases.values() for each in own.primaries], is_base=True
        )
        self._ask_the_rest(cases, firsts, extra)
        for case, old, *_ in (each for each in firsts if each.case.primary not in self._has_worked):
            if is_started(case, project) and not lacks_code(old, project) and not self._is_migrated(case):
                problem = f"did not compose before either: {old['error']}"
                self.findings.append(case_finding(case, problem, "mend it, or delete it", self._secrets))

    def _is_migrated(self, case: Case) -> bool:
        """As in a second run with the same `--from`: the files need no edit, and compose on the new Hydra."""
        if self._bench.changes_configs:
            return False
        return "error" not in self._bench.observe(self._new_pythons[0], Side.NEW, case, Leeway())

    def _ask_the_rest(
        self, cases: Mapping[Configs, Cases], firsts: list[Answer], extra: Sequence[Sequence[str]]
    ) -> None:
        typed: list[Question] = []
        needed: list[Question] = []
        further: list[Question] = []
        for configs, own in cases.items():
            mine = [each for each in firsts if each.case.configs is configs]
            typed += choosing.scripted(configs, [each.case for each in mine], self._project)
            bases = [each.case for each in mine if each.news] or [each.case for each in mine]
            once, again = choosing.each_option(own, bases, self._project)
            needed, further = needed + once, further + again
        further = choosing.few_enough(further, len(needed))
        self._ask([*typed, *needed, *further], reported=len(typed) + len(needed))
        for arguments in extra:
            name = flag_value(arguments, CONFIG_NAME).text
            asked = [
                c for each in cases for c in typed_cases(each, arguments, name, self._started(cases, each))
            ]
            answers = self._ask([[case] for case in asked], reported=0)
            self.typed += sum(bool(each.news) for each in answers)
            if not any(each.news for each in answers):
                error = answers[0].old["error"] if answers else "there is no primary config"
                problem = (
                    f"--verify-with `{' '.join(arguments)}` did not compose before the migration: {error}"
                )
                raise CfgkitError(self._secrets.command(problem), "give it overrides that the old app takes")

    def _started(self, cases: Mapping[Configs, Cases], configs: Configs) -> list[Document]:
        named = self._project.folders.primaries[configs.root]
        return [each for each in cases[configs].primaries if each.config_path in named] or cases[
            configs
        ].primaries

    def _ask(
        self, questions: list[Question], *, is_base: bool = False, reported: int = sys.maxsize
    ) -> list[Answer]:
        """A failure on the old Hydra is told for the first `reported`. The rest were only guesses."""
        answers = self._bench.each(lambda question: self._answer(question, is_base), questions)
        # A file with several apps has a case for each, and the line is meant for one.
        served = {each.case.typed_at for each in answers if each.news} - {None}
        for index, answer in enumerate(answers):
            if answer.news:
                self._judge(answer)
            elif index < reported and answer.case.typed_at not in served:
                command = self._secrets.command(str(answer.case))
                self.old_errors[command] = self._secrets.text(answer.old["error"])
        return answers

    def _answer(self, question: Question, is_base: bool) -> Answer:
        failures = []
        for case in question:
            old, leeway = self._observe_old(case, is_base)
            for _ in range(_MOST_CHOICES):
                if not (filled := with_mandatory_group(case, old.get("error", ""))):
                    break
                case = filled
                old, leeway = self._observe_old(case, is_base)
            if "error" not in old:
                pythons = self._new_pythons if is_base or case.typed_at else self._new_pythons[:1]
                news = [self._bench.observe(each, Side.NEW, case, leeway, saves=is_base) for each in pythons]
                return Answer(case, old, news, leeway)
            failures.append(Answer(case, old))
        return failures[0]

    def _observe_old(self, case: Case, is_base: bool) -> tuple[Seen, Leeway]:
        """With the schemas as they were read, or else with the files by themselves."""
        python, project = self._old_pythons[case.configs], self._project
        old: Seen = {}
        for with_schemas in (True, False) if project.stores else (True,):
            is_lenient = has_unseen_configs(project) or not with_schemas
            leeway = Leeway(with_schemas)
            old = self._bench.observe(python, Side.OLD, case, leeway, saves=is_base, is_lenient=is_lenient)
            if "error" in old and not is_lenient and (old["missing"] or "").startswith("hydra/"):
                old = self._bench.observe(python, Side.OLD, case, leeway, saves=is_base, is_lenient=True)
            if "error" not in old:
                return old, Leeway(with_schemas, old.get("stand_ins", ()), old.get("added", ()))
            if is_lenient and (old["missing"] or "You must specify" in old["error"]):
                break  # no schema is at fault
        return old, Leeway()

    def _judge(self, answer: Answer) -> None:
        case, is_identical = answer.case, True
        for new in answer.news:
            if "error" in new and (plugin := plugin_with(new["missing"])):
                problem = f"the new Hydra has no `{new['missing']}`, which the configs need"
                raise CfgkitError(problem, f"pip install {plugin.package}")
            judgement = Judgement(self._project, self._secrets, case, copy.deepcopy(answer.old), new)
            self.differences += judgement.differences
            self.findings += judgement.findings
            is_identical &= not judgement.differences
        self._has_worked.add(case.primary)
        self.compared += 1
        self.identical += is_identical
        self.typed += case.typed_at is not None
        self.with_stand_ins += bool(
            answer.leeway.stand_ins or answer.leeway.added or not answer.leeway.with_schemas
        )
        self.unreadable_keys.update(judgement.unreadable)
