import pytest

from tests.migrate.edit.rules.tools import outcome


@pytest.mark.parametrize(
    ("before", "after", "findings"),
    [
        ("import torch\ntorch.load(path)['cfg']", None, 1),
        ("import torch\ntorch.save({'job': cfg}, path)\ntorch.load(path)", None, 1),
        ('import torch\nclass Job:\n    def __init__(self, c): self.c = c\njob = Job(cfg)\ntorch.save(job, path)\ntorch.load(path)', None, 1),
        ("OmegaConf.load(run + '/.hydra/config.yaml')", None, 1),
        ('import torch\ntorch.load(weights)', None, 0),
        ('import torch  # pickle.dump(cfg)\ntorch.load(weights)', None, 0),
    ],
)  # fmt: skip
def test_edits_findings_and_near_misses(project, before, after, findings):
    assert outcome(project, "saved-configs", before, "1.0") == (after or before, findings)
