import pytest

from tests.migrate.edit.rules.tools import outcome


@pytest.mark.parametrize(
    ("before", "after", "findings"),
    [
        ('cfg.size = (3, 4)', 'cfg.size = [3, 4]', 0),
        ('cfg.size = 3, 4', 'cfg.size = [3, 4]', 0),
        ('cfg.size = (1), (2)', 'cfg.size = [(1), (2)]', 0),
        ('cfg.size = ()', 'cfg.size = []', 0),
        ("cfg.size = {'a': [(1, 2)]}", "cfg.size = {'a': [[1, 2]]}", 0),
        ('cfg.size = dict(a=(1,))', 'cfg.size = dict(a=[1,])', 0),
        ('pair = (1, 2)\ncfg.size = pair', 'pair = (1, 2)\ncfg.size = list(pair)', 0),
        ('cfg.size = tuple(x)', 'cfg.size = list(tuple(x))', 0),
        ('import numpy\ncfg.size = numpy.zeros(3).shape[1:]', 'import numpy\ncfg.size = list(numpy.zeros(3).shape[1:])', 0),
        ("OmegaConf.update(cfg, 'size', (1, 2))", "OmegaConf.update(cfg, 'size', [1, 2])", 0),
        ("OmegaConf.merge(cfg, {'size': (1, 2)})", "OmegaConf.merge(cfg, {'size': [1, 2]})", 0),
        ('cfg.size = args.shape', None, 1),
        ('pair = (1, 2) if x else None\ncfg.size = pair', None, 1),
        ("d = {'a': (1, 2)}\nOmegaConf.create(d)", None, 1),
        ('c = cfg if x else other()\nc.size = (1, 2)', None, 1),
        ('other.size = (3, 4)', None, 0),
        ('cfg.size, cfg.name = 3, 4', None, 0),
        ('cfg.size = [3, 4]', None, 0),
        ('cfg.size = cfg.net.shape', None, 0),
        ('def tuple(x): return x\ncfg.size = tuple(1)', None, 0),
        ("plain = OmegaConf.to_container(cfg)\nplain['size'] = (1, 2)", None, 0),
    ],
)  # fmt: skip
def test_edits_findings_and_near_misses(project, before, after, findings):
    assert outcome(project, "tuples", before) == (after or before, findings)
