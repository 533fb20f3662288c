"""The release and mode of each app, and of each config folder."""

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

from cfgkit.errors import CfgkitError
from cfgkit.legacy import dialects
from cfgkit.legacy.settings import MARKER, Settings
from cfgkit.migrate.decide.detection import clues
from cfgkit.migrate.decide.detection.weighing import Verdict, allowed_by_code, weigh
from cfgkit.migrate.read.folders import Folders
from cfgkit.migrate.read.python.apps import App
from cfgkit.migrate.read.scripts.pins import Pin
from cfgkit.releases import RELEASE_OF_DIALECT, Era, Release, Trait

_MOST_NAMED = 5


def oldest(eras: Sequence[Era]) -> Era:
    return Era(min(era.release for era in eras), any(era.in_1_1_mode for era in eras))


class Eras:
    """It also sets each app's `era`."""

    def __init__(
        self,
        root: Path,
        apps: Sequence[App],
        folders: Folders,
        markers: Mapping[Path, Settings],
        pins: Sequence[Pin],
        given: str,
    ) -> None:
        """`given` is the dialect of `--from`, or empty."""
        self._root, self._folders, self._markers, self._pins = root, folders, markers, pins
        self._given = RELEASE_OF_DIALECT.get(given)
        self._config_clues = cache(
            lambda folder: clues.from_configs(folders.scans[folder].documents.values(), root)
        )
        # A folder that no app uses is judged by itself.
        self.verdicts: dict[App | Path, Verdict] = {app: self._judge(app, app.folders) for app in apps}
        self.verdicts |= {f: self._judge(None, [f]) for f in folders.scans if not folders.users(f)}
        for app in apps:
            self._agree_with_neighbours(app)
        self._refuse_doubts()
        for app in apps:
            app.era = Era(
                self._release(app), not self._release(app).has(Trait.ONE_MODE) and _is_in_1_1_mode(app)
            )

    def _release(self, subject: App | Path) -> Release:
        release = self.verdicts[subject].release
        assert release is not None
        return release

    def of_folder(self, folder: Path) -> Era:
        marker, users = self._markers[folder], self._folders.users(folder)
        era = oldest([app.era for app in users]) if users else Era(self._release(folder), marker.in_1_1_mode)
        return era._replace(release=RELEASE_OF_DIALECT.get(marker.dialect, era.release))

    def name(self, subject: App | Path) -> str:
        if isinstance(subject, App):
            return subject.place(self._root)
        return subject.relative_to(self._root).as_posix()

    def _judge(self, app: App | None, folders: list[Path]) -> Verdict:
        folders = [folder for folder in folders if folder in self._folders.scans]
        for folder in folders:
            dialect = self._markers[folder].dialect
            if dialect in dialects.OTHER_FORMATS and self._given is None:
                remedy = "pass --from; for a format other than Hydra's, use cfgkit convert"
                raise CfgkitError(f"{MARKER} says {dialect}", remedy, file=folder)
            if dialect in RELEASE_OF_DIALECT and folder == folders[0]:
                return Verdict(RELEASE_OF_DIALECT[dialect], [f"{MARKER} says so"])
        found = list(clues.from_code(app, self._root)) if app else []
        if self._given is not None and self._given in allowed_by_code(found):
            return Verdict(self._given, ["--from says so"])
        found += clues.from_pins(self._pins, app.module.path.parent if app else folders[0], self._root)
        found += [clue for folder in folders for clue in self._config_clues(folder)]
        documents = (d for folder in folders for d in self._folders.scans[folder].documents.values())
        verdict = weigh(found, has_defaults=any(document.defaults for document in documents))
        if self._given is None:
            return verdict
        # The user has answered, so there is no asking again: take the nearest release that the code allows.
        nearest = min(allowed_by_code(found), key=lambda release: abs(release - (self._given or 0)))
        reasons = [f"its code cannot run on Hydra {self._given}, so --from is not for it", *verdict.reasons]
        return Verdict(nearest if verdict.release is None else verdict.release, reasons, verdict.is_known)

    def _agree_with_neighbours(self, app: App) -> None:
        """An app in doubt ran on the same Hydra as the others that use its configs."""
        verdict = self.verdicts[app]
        if verdict.is_known or verdict.is_mixed:
            return
        others = [other for folder in app.folders for other in self._folders.users(folder)]
        known = {self.verdicts[other].release: other for other in others if self.verdicts[other].is_known}
        allowed = allowed_by_code(list(clues.from_code(app, self._root)))
        if len(known) == 1 and known.keys() <= allowed:
            [(release, other)] = known.items()
            self.verdicts[app] = Verdict(release, [f"it shares its configs with {self.name(other)}"])

    def _refuse_doubts(self) -> None:
        doubts = [(subject, verdict) for subject, verdict in self.verdicts.items() if verdict.release is None]
        lines = []
        for subject, verdict in doubts[:_MOST_NAMED]:
            doubt = (
                "the evidence for its Hydra release is mixed"
                if verdict.is_mixed
                else "cannot tell its Hydra release"
            )
            lines += [f"{self.name(subject)}: {doubt}", *(f"  {reason}" for reason in verdict.reasons)]
        if len(doubts) > _MOST_NAMED:
            lines.append(f"and {len(doubts) - _MOST_NAMED} more")
        if doubts:
            lines.append(f"Say which one it ran on: --from {' | '.join(dialects.HYDRA)}")
            lines.append(f"Or write `from: hydra-1.0`, or your release, in {MARKER} in its config folder.")
            raise CfgkitError("\n".join(lines))


def _is_in_1_1_mode(app: App) -> bool:
    base = app.values.get("version_base")
    return (
        base.value == "1.1" if base else not (app.uses_hydra_options or "execution_whitelist" in app.options)
    )
