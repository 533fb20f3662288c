import pytest

from tests.migrate.edit.rules.tools import outcome


@pytest.mark.parametrize(
    ("before", "after", "findings"),
    [
        ('from hydra.experimental.callback import Callback\nclass C(Callback):\n    def on_job_end(self): exit(0)', None, 1),
        ('from hydra.experimental.callback import Callback\nclass C(Callback):\n    def on_job_end(self): pass', None, 0),
        ('from hydra.experimental.callback import Callback\nclass C(Callback):\n    def on_job_start(self): exit(0)', None, 0),
        ('from hydra.plugins.sweeper import Sweeper\nclass S(Sweeper): pass', None, 1),
        ('class S(Sweeper): pass', None, 0),
        ('from hydra.experimental.callback import Callback\nclass C(Callback):\n    def on_multirun_end(self): pass', None, 1),
    ],
)  # fmt: skip
def test_edits_findings_and_near_misses(project, before, after, findings):
    assert outcome(project, "plugins", before) == (after or before, findings)
