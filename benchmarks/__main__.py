"""Print each ratio beside its target: `python -m benchmarks [PART OF A NAME ...]`."""

import contextlib
import copy
import io
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path

import hydra
from omegaconf import OmegaConf

import cfgkit
from benchmarks import checkpoint, inputs, oversized, python_code, validation
from benchmarks.timing import Work, peak_bytes, ratio
from cfgkit.cli import main as command
from cfgkit.legacy.settings import Settings
from cfgkit.migrate.decide.project import MigrateOptions, Project
from cfgkit.migrate.edit.plan import Plan
from cfgkit.plumbing.garbage_collection import collector_paused

_scratch = tempfile.TemporaryDirectory()
# Distributions, and the modules that they are imported as.
_LIBRARIES = {
    "torch": "torch",
    "numpy": "numpy",
    "scipy": "scipy",
    "scikit-learn": "sklearn",
    "matplotlib": "matplotlib",
    "lightning": "lightning",
    "torchmetrics": "torchmetrics",
    "PyYAML": "yaml",
    "rich": "rich",
    "wrapt": "wrapt",
}


def folder() -> Path:
    return Path(tempfile.mkdtemp(dir=_scratch.name))


@cache
def python(with_cfgkit: bool) -> list[str]:
    return inputs.environment(folder(), with_cfgkit)


def process(arguments: list[str], cwd: Path) -> Work:
    return partial(subprocess.run, arguments, cwd=cwd, check=True, capture_output=True)


def app(tree: dict[str, str]) -> Path:
    return inputs.write(
        folder(), {"app.py": inputs.APP, **{f"conf/{name}": text for name, text in tree.items()}}
    )


def idle() -> float:
    root = app({"config.yaml": "lr: 1\n"})
    return ratio(process([*python(True), "app.py"], root), process([*python(False), "app.py"], root), 41)


def idle_with_a_trainer() -> float | None:
    if find_spec("lightning") is None:
        return None
    root = app({"config.yaml": "lr: 1\n"})
    inputs.write(root, {"app.py": inputs.APP.replace("return 1", "import lightning; lightning.Trainer()")})
    return ratio(process([*python(True), "app.py"], root), process([*python(False), "app.py"], root), 11)


def preflight() -> float:
    options = {f"net/n{n}.yaml": f"_target_: fractions.Fraction\nnumerator: {n}\n" for n in range(10)}
    root = app({"config.yaml": "defaults: [net: n0, _self_]\nseed: 0\nname: s${seed}\n", **options})
    inputs.write(root, {"app.py": inputs.APP.replace('"cfgkit.*"', '"cfgkit.*", "fractions.*"')})
    sweep = [*python(True), "app.py", "-m", "net=glob(*)", "seed=range(100)"]
    only = ["hydra/callbacks=[preflight]", "hydra.callbacks.preflight.only=true"]
    return ratio(process([*sweep, *only], root), process(sweep, root), 1)


def ring(count: int) -> Work:
    return collector_paused()(python_code.ring_of_functions(folder(), count))


def legacy(rounds: int, *arguments: str) -> float:
    old, new = app({**inputs.old_tree(100), ".cfgkit.yaml": "from: hydra-0.11\n"}), app(inputs.old_tree(100))
    process([*python(True), "-m", "cfgkit", "migrate", "conf", "--from", "hydra-0.11", "--write"], new)()
    live = process([*python(True), "app.py", *arguments], old)
    return ratio(live, process([*python(False), "app.py", *arguments], new), rounds)


def callbacks() -> float:
    root = app({"config.yaml": OmegaConf.to_yaml(inputs.dataset_root(3, 100))})
    git = ["git", "-c", "user.name=benchmark", "-c", "user.email=benchmark@example.invalid"]
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Start"]):
        process([*git, *arguments], root)()
    # In the config, as an app has them: parsing a command line is Hydra's time, not ours.
    selection = "defaults:\n  - _self_\n  - override hydra/output: cfgkit\n"
    selection += "  - override hydra/callbacks: [datasets, versions]\n"
    selection += "hydra:\n  callbacks:\n    versions:\n      require: [omegaconf>=2, PyYAML, python>=3.10]\n"
    inputs.write(root, {"conf/all.yaml": selection + (root / "conf/config.yaml").read_text()})
    return ratio(*(process([*python(True), "app.py", "-cn", name], root) for name in ("all", "config")), 41)


def planning(files: int, keys: int = 20) -> Work:
    root = inputs.write(folder(), inputs.old_tree(files, keys))
    return collector_paused()(lambda: Plan(Project(root, MigrateOptions(Settings("hydra-0.11")))))


def upgrading() -> float:
    config = OmegaConf.create(inputs.old_config(10_000))
    return ratio(lambda: cfgkit.upgrade(config), lambda: copy.deepcopy(config), 7)


def expanding(datasets: int, nodes: int) -> Work:
    section = OmegaConf.create(inputs.dataset_root(datasets, nodes)).model.validation_ds
    return lambda: [item.config.path for item in cfgkit.expand_datasets(section)]


def version_speedup() -> float | None:
    if not all(map(find_spec, _LIBRARIES.values())):
        return None

    def timed_inside(statement: str) -> Work:
        program = f"import time; start = time.perf_counter(); {statement}; print(time.perf_counter() - start)"
        return lambda: subprocess.check_output([sys.executable, "-c", program])

    checking = timed_inside(f"import cfgkit; cfgkit.require(*{[f'{name}>=0.1' for name in _LIBRARIES]})")
    importing = timed_inside(f"import {', '.join(_LIBRARIES.values())}")
    return ratio(importing, checking, 5, lambda work: float(work()))


@cache
def runs(count: int) -> Path:
    return inputs.recorded_runs(folder(), count)


def listing(count: int) -> Work:
    arguments = ["runs", "list", str(runs(count)), "--format", "json"]

    def work() -> None:
        with contextlib.redirect_stdout(io.StringIO()):
            command(arguments)

    return work


def listing_cost() -> float:
    records = list(runs(10_000).glob("*/*/run.json"))
    return ratio(listing(10_000), lambda: [json.loads(path.read_bytes()) for path in records], 5)


def slowest_refusal() -> float:
    times = []
    for make, limit in oversized.CASES.values():
        files = make()
        command_line = [*python(True), *oversized.capped_command(next(iter(files)))]
        root, start = inputs.write(folder(), files), time.perf_counter()
        done = subprocess.run(command_line, cwd=root, capture_output=True, text=True)
        times.append(time.perf_counter() - start)
        if limit not in done.stderr:
            raise SystemExit(f"The refusal does not name {limit!r}: {done.stderr}")
    return max(times)


def on_input(variable: str, measure: Callable[[Path], float | None]) -> float | None:
    """For other people's code, which is not in this repository."""
    return measure(Path(os.environ[variable])) if variable in os.environ else None


# Name, target, and whether the ratio must be at least the target.
ROWS: list[tuple[str, float, bool, Callable[[], float | None]]] = [
    ("idle plugin / not installed", 1.03, False, idle),
    ("idle with a Trainer / not installed", 1.03, False, idle_with_a_trainer),
    ("legacy:// run / stock run", 1.10, False, partial(legacy, 41)),
    ("legacy:// sweep / stock sweep", 0.9, False, partial(legacy, 3, "-m", "seed=range(50)")),
    ("preflight / running empty jobs", 0.5, False, preflight),
    (
        "migrate --check / django-upgrade",
        1.3,
        False,
        partial(on_input, "CFGKIT_BENCHMARK_PROJECT", python_code.against_django_upgrade),
    ),
    ("migrate, peak MB", 300, False, partial(on_input, "CFGKIT_BENCHMARK_LARGE", python_code.peak_megabytes)),
    ("10x functions in a ring: time", 15, False, lambda: ratio(ring(1000), ring(100), 5)),
    (
        "checkpoint config / torch.load",
        0.1,
        False,
        lambda: (found := checkpoint.measure()) and found.time_ratio,
    ),
    (
        "checkpoint config, peak MB",
        100,
        False,
        lambda: (found := checkpoint.measure()) and found.peak_megabytes,
    ),
    ("validation / plain Lightning", 1.1, False, validation.against_plain_lightning),
    ("three callbacks / none", 1.2, False, callbacks),
    ("upgrade() / deepcopy", 1.8, False, upgrading),
    (
        "datasets in a large / small root",
        1.5,
        False,
        lambda: ratio(expanding(100, 10_000), expanding(100, 100), 15),
    ),
    ("importing / checking versions", 50, True, version_speedup),
    ("runs list / parsing records", 3, False, listing_cost),
    ("slowest refusal, in seconds", 2, False, slowest_refusal),
]
for what, make, size in [
    ("files", planning, 100),
    ("keys", lambda keys: planning(11, keys), 300),
    ("methods", lambda count: collector_paused()(python_code.methods_of_one_name(folder(), count)), 60),
    ("datasets", lambda count: expanding(count, 100), 100),
    ("runs", listing, 1000),
]:
    ROWS += [
        (f"10x {what}: time", 12, False, lambda make=make, size=size: ratio(make(size * 10), make(size), 7)),
        (
            f"10x {what}: memory",
            12,
            False,
            lambda make=make, size=size: ratio(make(size * 10), make(size), 1, peak_bytes),
        ),
    ]


def main() -> int:
    # An installed package has its bytecode, so a checkout must get some too.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ["PYTHONPYCACHEPREFIX"] = str(folder())
    print(f"Python {sys.version.split()[0]}, Hydra {hydra.__version__}")
    missed = False
    for name, target, at_least, measure in ROWS:
        if sys.argv[1:] and not any(word in name for word in sys.argv[1:]):
            continue
        found = measure()
        if found is None:
            print(f"{name:36} not measured: docs/benchmarks.md says what it needs")
            continue
        holds = found >= target if at_least else found <= target
        missed |= not holds
        print(
            f"{name:36} {found:6.2f}  {'>=' if at_least else '<='} {target:<5} {'ok' if holds else 'MISSED'}",
            flush=True,
        )
    return int(missed)


if __name__ == "__main__":
    with _scratch:
        sys.exit(main())
