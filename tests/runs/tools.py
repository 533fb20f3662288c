"""An app that ends as it is told to."""

import json
import subprocess
import time

APP = """
import gc; gc.disable()  # a tenth of the time of a short process
import json, logging, multiprocessing, os, pathlib, signal, subprocess, sys, time
import hydra, cfgkit

def wait():
    pathlib.Path(f"waiting-{os.getpid()}").touch()
    while not os.path.exists("go"):
        time.sleep(0.01)

def helper():
    cfgkit.current_run().attach("eval")
    logging.info("helper sees lr %s", cfgkit.current_run().config.lr)

@hydra.main(config_path=".", config_name="config", **cfgkit.hydra_options("hydra_plugins.*"))
def main(cfg):
    run = cfgkit.current_run()
    logging.info("hello with lr %s", cfg.lr)
    seen = {key: str(getattr(run, key)) for key in ("dir", "models", "log", "web", "name")}
    seen.update(resumed=run.resumed, out=cfg.out, lr=run.config.lr)
    print(f"SEEN {json.dumps(seen)}" + os.linesep, end="", flush=True)  # one write, as jobs may run at once
    exec(os.environ.get("THEN", ""), {**globals(), "cfg": cfg})
    return cfg.lr

if __name__ == "__main__":
    main()
"""
CONFIG = """
defaults: [_self_, override hydra/output: cfgkit]
lr: 1
seed: 0
data: x
out: ${cfgkit.dir:models}
"""
RUN = "hydra.callbacks.run."


def make_app(project, more=""):
    return project.write({"app.py": APP, "config.yaml": CONFIG + more})


def seen_in(output):
    return [json.loads(line[5:]) for line in output.splitlines() if line.startswith("SEEN ")]


def run_app(project, *arguments, then="", env=None, **options):
    """What the one job saw."""
    done = project.python("app.py", *arguments, env={"THEN": then, **(env or {})}, **options)
    [seen] = seen_in(done.stdout)
    return seen


def record_in(directory):
    with open(f"{directory}/run.json", encoding="utf-8") as stream:
        return json.load(stream)


def start_waiting(project, *arguments, then="wait()", env=None):
    """A job that waits for a file named `go`, and its directory."""
    process = project.start("app.py", *arguments, env={"THEN": then, **(env or {})})
    deadline = time.monotonic() + 120
    while not (project.root / f"waiting-{process.pid}").exists():
        assert process.poll() is None and time.monotonic() < deadline, process.communicate()[0]
        time.sleep(0.02)
    records = project.root.glob("outputs/**/run.json")
    return process, next(
        (path.parent for path in records if record_in(path.parent)["pid"] == process.pid), None
    )


def listed(project, *arguments):
    return json.loads(project.cfgkit("runs", "list", *arguments, "--format", "json").stdout)


def doomed_in(output):
    """The runs that `prune` lists for deletion."""
    return [line.removeprefix("delete  ") for line in output.splitlines() if line.startswith("delete  ")]


def git(project, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    return subprocess.check_output(["git", *identity, *arguments], cwd=project.root, text=True).strip()
