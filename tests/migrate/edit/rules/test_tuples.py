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
        ('cfg.size = (8,) * n', 'cfg.size = list((8,) * n)', 0),
        ('cfg.size = (1,) + env.shape', 'cfg.size = list((1,) + env.shape)', 0),
        ('cfg.size = [(n, n) for n in x]', 'cfg.size = [[n, n] for n in x]', 0),
        ("setattr(cfg, 'size', (1, 2))", "setattr(cfg, 'size', [1, 2])", 0),
        ("cfg.net.update({'size': (1, 2)}, b=(3,))", "cfg.net.update({'size': [1, 2]}, b=[3,])", 0),
        ("cfg.net.setdefault('size', (1, 2))", "cfg.net.setdefault('size', [1, 2])", 0),
        ("from hydra.core.config_store import ConfigStore\nConfigStore.instance().store('a', {'b': (1, 2)})", "from hydra.core.config_store import ConfigStore\nConfigStore.instance().store('a', {'b': [1, 2]})", 0),
        ('cfg.size = list(zip(a, b))', None, 1),
        ("parser.add_argument('--size', default=(1, 2))\nOmegaConf.create(vars(args))", None, 1),
        ('@dataclass\nclass A:\n    b: tuple = (1, 2)\nOmegaConf.create(asdict(A()))', None, 1),
        ('@dataclass\nclass A:\n    b: Any = (1, 2)\nOmegaConf.structured(A)', None, 1),
        ("parser.add_argument('--size', default=[1, 2])\nOmegaConf.create(vars(args))", None, 0),
        ("cfg.size = '%s %s' % (1, 2)", None, 0),
        ('cfg.size = (1 + n) * 2', None, 0),
        ('other.append((cfg, 1))', None, 0),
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
