"""What needs a real Hydra job: its untouched config, and spawned workers."""

APP = """
import multiprocessing, os
import cfgkit, hydra
from omegaconf import OmegaConf

def show(cfg):
    found = cfg.models == str(cfgkit.current_run().models), cfg.flag, list(cfg.names)
    print("worker", *found, flush=True)

@hydra.main(config_path=".", config_name="config", **cfgkit.hydra_options())
def main(cfg):
    worker = multiprocessing.get_context("spawn").Process(target=show, args=(cfg,))
    worker.start()
    worker.join()
    OmegaConf.resolve(cfg)
    print("early", [item.config.path for item in cfgkit.expand_datasets(cfg.model.test_ds)])
    print("bare", [item.config.path for item in cfgkit.expand_datasets(cfg.model.validation_ds)])
    print("found", cfgkit.expand_datasets(cfg.found).names, all(map(os.path.exists, cfg.found.files)))
    print("folds", [(item.config.column, item.config.file) for item in cfgkit.expand_datasets(cfg.folds)])

if __name__ == "__main__":
    main()
"""
CONFIG = """
defaults: [_self_, override hydra/callbacks: [datasets], override hydra/output: cfgkit]
hydra: {job: {chdir: true}}
early: {ds_item: [a, b], path: '${.ds_item}'}
model:
  _target_: app.Model
  validation_ds: {ds_item: [a, b], path: '${.ds_item}'}
  test_ds: ${cfgkit.datasets:early}
folds: {ds_item: [0], column: 'out[0]', file: 'fold${.ds_item}.csv'}
files: {paths: [x.csv, y.csv]}
found: {files: '${cfgkit.glob:*.csv}'}
names: ${cfgkit.dataset_names:files}
models: ${cfgkit.dir:models}
flag: ${cfgkit.bool:yes}
"""
WITHOUT_A_RUN = """
import cfgkit, multiprocessing, sys

def show(cfg):
    print(cfg.flag, flush=True)

if __name__ == "__main__":
    assert "omegaconf" not in sys.modules
    from omegaconf import OmegaConf
    for method in ("spawn", "forkserver"):
        worker = multiprocessing.get_context(method).Process(target=show, args=(OmegaConf.create({"flag": "${cfgkit.bool:yes}"}),))
        worker.start()
        worker.join()
"""


def test_a_job_with_a_spawned_worker(project):
    project.write({"app.py": APP, "config.yaml": CONFIG, "x.csv": "", "y.csv": ""})
    done = project.python("-W", "error", "app.py")
    assert done.stdout.splitlines()[-5:] == [
        "worker True True ['x', 'y']",
        "early ['a', 'b']",
        "bare ['a', 'b']",
        "found ['x', 'y'] True",
        "folds [('out[0]', 'fold0.csv')]",
    ], done.stderr
    assert "[WARNING]" not in done.stdout


def test_workers_have_the_resolvers_without_a_run(project):
    done = project.write({"app.py": WITHOUT_A_RUN}).python("app.py")
    assert done.stdout.split() == ["True", "True"], done.stderr
