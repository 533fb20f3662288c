import pytest

from cfgkit import CfgkitError
from cfgkit.runs.record.outcomes import reported_number
from tests.runs.tools import RUN, record_in, run_app

REPORT = """
import pickle
run = pickle.loads(pickle.dumps(cfgkit.current_run()))
run.report(loss=3, **{"val/acc": 0.5})
run.report(loss=2)
child = multiprocessing.get_context("fork").Process(target=lambda: run.report(loss=99))
child.start(); child.join()
os.kill(os.getpid(), 9)
"""


def test_reported_numbers_survive_a_kill_and_a_resume(app, cli):
    directory = run_app(app, then=REPORT, code=-9)["dir"]
    assert [(run["status"], run["result"]) for run in cli.rows()] == [("killed", {"loss": 2, "val/acc": 0.5})]
    run_app(app, RUN + "resume=auto", then="cfgkit.current_run().report(loss=0.25)")
    assert (record_in(directory)["result"], record_in(f"{directory}/attempts/1")["result"]["loss"]) == (1, 2)
    assert "1 loss=0.25 val/acc=0.5" in cli("list") and cli.rows("--result", "loss")[0]["result.loss"] == 0.25


def test_what_counts_as_a_number():
    class Tensor:
        def __init__(self, *shape):
            self.shape, self.item = shape, lambda: 0.5

    values = [Tensor(), Tensor(1), True, 10**400, float("nan")]
    assert [reported_number("k", value) for value in values] == [0.5, 0.5, 1, 10**400, None]
    for value in ("1", None, [1], Tensor(2)):
        with pytest.raises(CfgkitError, match=r"k: report\(\) takes numbers"):
            reported_number("k", value)
