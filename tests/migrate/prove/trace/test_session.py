"""Real programs on real releases. The migrations are written by hand, so no rule has a part in these tests."""

import os
import subprocess
import sys
import textwrap
import time
from pathlib import Path

import pytest

from cfgkit import CfgkitError
from cfgkit._compat import hydra_compat
from cfgkit.migrate.changes import FileChange
from cfgkit.migrate.prove.trace.options import RunOptions
from cfgkit.migrate.prove.trace.session import RunSession
from cfgkit.migrate.prove.trace.tracer.nodes import ELSEWHERE
from tests.migrate.prove.interpreters import stock_python
from tests.migrate.tools import snapshot

OLD_APP = """
import copy, multiprocessing, os, pickle, time
import hydra
from omegaconf import OmegaConf

class Net:
    def __init__(self, *args, **kwargs):
        self.depth = kwargs["body"].depth

def worker(cfg):
    return cfg.net.get("name", "unnamed")

@hydra.main(OLD_ARGUMENTS)
def main(cfg):
    hydra.utils.instantiate(cfg.net, "first")
    spec = copy.deepcopy(cfg.net) or {}
    width = max(
        spec.params.width,
        1,
    )
    loose = OmegaConf.create({"net": {"width": 1}})
    print(cfg.pretty(), cfg, loose.net.width, getattr(loose, "nope", None), "seed" in cfg.keys())
    cfg.seed = os.getpid()
    print(cfg.seed, cfg.stamp, [size for size in cfg.sizes], cfg.sizes[:1], len(pickle.dumps(cfg)))
    child = multiprocessing.get_context("fork").Process(target=worker, args=(cfg,))
    child.start()
    child.join()
    if width > 100:
        print(cfg.net.params.width)

main()
"""
OLD_CONFIG = """
seed: 1
stamp: ${now:%H-%M-%S}
sizes: [1, 2]
tag: w${net.params.width}
net:
  name: small
  class: __main__.Net
  params: {width: 4, body: {depth: 2}}
"""
NEW_CONFIG = """
seed: 1
stamp: ${now:%H-%M-%S}
sizes: [1, 2]
tag: w${net.width}
net: {_target_: __main__.Net, _recursive_: false, width: 4, body: {depth: 2}}
net_meta: {name: small}
hydra: {job: {chdir: true}}
"""
HELPER = Path(hydra_compat.__file__).read_text()
REWRITES = {
    "import hydra\n": "import hydra\nimport hydra_compat\n# TODO(cfgkit): this shifts the lines\n",
    "hydra.utils.instantiate": "hydra_compat.instantiate",
    ".params.width": ".width",
    "cfg.pretty()": "OmegaConf.to_yaml(cfg)",
    "cfg.net.get": "cfg.net_meta.get",
}
NEW_ARGUMENTS = 'config_path="conf", config_name="config", version_base="1.3"'
PLAIN = 'from omegaconf import OmegaConf\ncfg = OmegaConf.load("c.yaml")\n'


def changed(project, files):
    paths = {
        project.root / name: textwrap.dedent(text).removeprefix("\n").encode() for name, text in files.items()
    }
    return [
        FileChange(path, path, path.read_bytes() if path.exists() else None, new, ())
        for path, new in paths.items()
    ]


def told(proof):
    return [(os.path.basename(each.file), each.line, each.problem) for each in proof.differences]


@pytest.mark.parametrize(
    ("release", "arguments"),
    [("0.11.3", 'config_path="conf/config.yaml"'), ("1.0.7", 'config_path="conf", config_name="config"')],
)
def test_a_right_migration_passes_and_a_wrong_one_is_told(project, release, arguments):
    project.write({"app.py": OLD_APP.replace("OLD_ARGUMENTS", arguments), "conf/config.yaml": OLD_CONFIG})
    before, app = snapshot(project.root), project.root / "app.py"
    new_app = OLD_APP.replace("OLD_ARGUMENTS", NEW_ARGUMENTS)
    for old, new in REWRITES.items():
        new_app = new_app.replace(old, new)
    right = {"app.py": new_app, "conf/config.yaml": NEW_CONFIG, "hydra_compat.py": HELPER}
    command = "PYTHONPATH=. python app.py -m net.params.width=8"
    with RunSession(project.root, [command], stock_python(release), RunOptions(sys.executable)) as session:
        evidence = session.run_old()
        assert evidence.keys_read(app, 17, 17) == {("net", "params"), ("net", "params", "width")}
        assert evidence.keys_read(app, 7, 7) == {("net", "params", "body", "depth")}
        assert evidence.keys_read(app, 10, 10) == {("net",), ("net", "name")}
        assert (ELSEWHERE, "net", "width") in evidence.keys_read(app, 21, 21)
        assert [evidence.ran(app, line) for line in (18, 26, 28)] == [True, True, False]
        commands = [command.replace(".params", "")]
        if release == "0.11.3":
            proof = session.run_new(changed(project, right), commands)
            assert told(proof) == [] and not proof.was_cut_short
            assert (proof.calls_compared, proof.edited_lines, proof.edited_lines_run) == (1, 7, 6)
            assert proof.reads_compared > 12
        else:
            config = NEW_CONFIG.replace("depth: 2", "depth: 2.0").replace("true", "false")
            wrong = {**right, "conf/config.yaml": config, "app.py": new_app.replace("net_meta", "net")}
            found = told(session.run_new(changed(project, wrong), commands))
            assert found[0][2].startswith("the working directory was './multirun/") and found[0][2].endswith(
                "now '.'"
            )
            assert found[1:] == [
                ("app.py", 14, "the argument `body.depth` of Net was 2, and is now 2.0"),
                ("app.py", 10, "`net.name` was 'small', and is now 'unnamed'"),
            ]
    assert snapshot(project.root) == before


def test_sweep_jobs_in_other_processes_and_a_failure(project):
    app = f"import hydra\n@hydra.main({NEW_ARGUMENTS})\ndef main(cfg):\n    assert cfg.rate * cfg.scale < 9\nmain()\n"
    project.write({"app.py": app, "conf/config.yaml": "rate: 1\nscale: 1\n"})
    command = "python app.py -m rate=1,2 hydra/launcher=joblib hydra.launcher.n_jobs=2"
    with RunSession(project.root, [command], stock_python("1.3"), RunOptions(stock_python("1.4"))) as session:
        assert session.run_old().keys_read(project.root / "app.py", 4, 4) == {("rate",), ("scale",)}
        changes = changed(project, {"app.py": "# one\n# two\n" + app.replace("< 9", "< 0")})
        [(file, line, problem)] = told(session.run_new(changes, ["python app.py -m rate=1,2"]))
    assert (file, line) == ("app.py", 4) and "worked, and now fails: AssertionError" in problem


def test_cfgkit_on_the_new_side_hides_nothing_and_secrets_stay_out(project, monkeypatch):
    app = """
    import os, hydra
    os.environ["FROM_A_FILE"] = "loaded-at-run-time"
    @hydra.main(config_path="conf", config_name="config")
    def main(cfg):
        hydra.utils.instantiate(cfg.db)
    main()
    """
    config = (
        "db:\n  _target_: builtins.dict\n  _args_: [[]]\n  url: ${oc.env:DB_PASSWORD}@${oc.env:FROM_A_FILE}\n"
    )
    project.write({"app.py": app, "conf/config.yaml": config, "conf/.cfgkit.yaml": "from: hydra-1.1\n"})
    monkeypatch.setenv("DB_PASSWORD", "s3cr3t")
    command = "CFGKIT_LEGACY=hydra-1.1 python app.py"
    with RunSession(project.root, [command], stock_python("1.1.2"), RunOptions(sys.executable)) as session:
        changes = changed(
            project,
            {
                "app.py": app.replace('"config"', '"config", version_base="1.3"'),
                "conf/config.yaml": config.replace("@", ":"),
            },
        )
        directory, argument = told(session.run_new(changes, [command]))
    assert "the working directory" in directory[2]
    assert (
        argument[2]
        == "the argument `url` of builtins.dict was '<$DB_PASSWORD>@<$FROM_A_FILE>', and is now '<$DB_PASSWORD>:<$FROM_A_FILE>'"
    )


def test_editable_installs_lead_to_the_copy_and_sitecustomize_still_runs(project, tmp_path, monkeypatch):
    finder = f"""
    import importlib.util, sys
    class Finder:
        def find_spec(self, name, path=None, target=None):
            if name == "by_finder":
                return importlib.util.spec_from_file_location(name, {str(project.root / "flat/__init__.py")!r})
    sys.meta_path.append(Finder())
    sys.path.append({str(project.root / "src")!r})
    """
    (tmp_path / "sitecustomize.py").write_text(textwrap.dedent(finder))
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    files = {
        "src/by_path.py": PLAIN + "cfg.a",
        "flat/__init__.py": "from . import inner",
        "flat/inner.py": PLAIN + "cfg.a",
    }
    project.write({**files, "c.yaml": "a: 1\nb: 2\n"})
    command, python = "python -c 'import by_path, by_finder'", stock_python("0.11.3")
    with RunSession(project.root, [command], python, RunOptions(python)) as session:
        for name in ("src/by_path.py", "flat/inner.py"):
            found = told(session.run_new(changed(project, {name: PLAIN + "cfg.b"}), [command]))
            assert found == [(os.path.basename(name), 3, "only the original program comes to `a` (1)")]


def test_the_limit_ends_every_process_and_the_log_stays_small(project, tmp_path, monkeypatch):
    script = f"""{PLAIN}
import fcntl, os, time
for step in range(3000):
    cfg.step = step
    cfg.step, cfg.a
if not os.fork():
    os.setsid()
    os.execvp("python", ["python", "wait.py"])
time.sleep(600)
"""
    wait = f"import fcntl, os, time\nheld = open({str(tmp_path / 'held')!r}, 'w')\nfcntl.flock(held, fcntl.LOCK_EX)\nos.mkdir('waiting')\ntime.sleep(600)"
    project.write({"train.py": script, "wait.py": wait, "c.yaml": "a: 1\nstep: 0\n"})
    python = stock_python("0.11.3")
    with RunSession(
        project.root, ["python train.py"], python, RunOptions(python, 0.05, [tmp_path])
    ) as session:
        # The time is up when the program is at its end, however busy the machine is.
        real_wait, waiting = subprocess.Popen.wait, session._shell.copy.path / "waiting"

        def wait_for_the_program(process, timeout=None):
            while timeout and not waiting.exists() and process.poll() is None:
                time.sleep(0.05)
            return real_wait(process, timeout)

        monkeypatch.setattr(subprocess.Popen, "wait", wait_for_the_program)
        proof = session.run_new([], ["python train.py"])  # a survivor would hold the lock, and stall this
    assert told(proof) == [] and proof.was_cut_short and 100 < proof.reads_compared < 110


@pytest.mark.parametrize(
    ("command", "limit", "message"),
    [
        ("python -c 'raise OSError(\"no GPU\")'", None, "fails before the migration.*OSError: no GPU"),
        ("python -c 'import omegaconf'", None, "read no config before"),
        ("sleep 600", 0.1, "read no config within the time limit"),
        (
            "python -c 'import omegaconf, absent'; echo done",
            None,
            "fails before the migration.*ModuleNotFoundError",
        ),
        ("bash absolute.sh", None, "app.py: `bash absolute.sh` ran this file itself"),
        ("{python} app.py", None, "used the same Hydra"),
    ],
)
def test_a_run_that_proves_nothing_is_refused(project, command, limit, message):
    python = stock_python("0.11.3")
    project.write(
        {
            "app.py": f"import hydra\n{PLAIN}cfg.a",
            "c.yaml": "a: 1",
            "absolute.sh": f"cd '{project.root.parent}' && python '{project.root.name}/app.py'",
        }
    )
    commands = [command.format(python=python)]
    with (
        pytest.raises(CfgkitError, match=message),
        RunSession(project.root, commands, python, RunOptions(sys.executable, limit)) as session,
    ):
        session.run_new([], commands)


def test_an_interpreter_that_is_not_there(project):
    with pytest.raises(CfgkitError, match="python0: is no program"):
        RunSession(project.root, [], "python0", RunOptions(sys.executable))
