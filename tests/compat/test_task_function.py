APP = """
import hydra, cfgkit
from hydra.experimental.callback import Callback
from cfgkit._compat.task_function import current_task_function, wrap_task_of_next_sweep

class Hooks(Callback):
    def on_multirun_start(self, config, **kwargs):
        print("task:", current_task_function().__name__)
        if config.wrap:
            wrap_task_of_next_sweep(lambda task: lambda cfg: print("wrapped", task.__name__))

@hydra.main(**cfgkit.hydra_options("__main__.*"))
def train(cfg):
    print("plain")

import sys
for wrap in ("true", "false"):
    sys.argv[1:] = ["-m", f"+wrap={wrap}", "+hydra.callbacks.x._target_=__main__.Hooks"]
    train()
"""


def test_a_hook_finds_the_task_and_wraps_it_for_one_sweep(project):
    lines = project.write({"app.py": APP}).python("app.py").stdout.splitlines()
    assert [line for line in lines if "HYDRA" not in line] == [
        "task: train",
        "wrapped train",
        "task: train",
        "plain",
    ]
