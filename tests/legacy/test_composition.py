"""Trees of Hydra 1.3 compose to the same values once migrated, and through `legacy://`, on the installed Hydra.

On Hydra 1.3, the untouched tree must give those values too, which shows that they are the right ones.
"""

import pytest
from hydra import compose, initialize_config_dir
from hydra.core.config_store import ConfigStore
from omegaconf import OmegaConf

from cfgkit._compat.differences import HYDRA_1_4
from cfgkit.legacy.command_lines.translation import translate
from cfgkit.legacy.settings import CommandLine, Settings
from tests.legacy.tools import configs_of, listing, migrate_folders
from tests.starting import initialize_options

pytestmark = pytest.mark.filterwarnings("ignore:.*missing `_self_`")
DB = {"db/a.yaml": "name: a\n", "db/sql/c.yaml": "name: c\n", "db/sql/d.yaml": "name: d\n"}
GLOBAL = "# @package _global_\n"
# For each tree: its files, what each command line composes, and the rules that report.
TREES = {
    "slash": (
        {**DB, "config.yaml": listing("db: sql/c", "db@spare: sql/d.yaml"), "db/sql_c.yaml": "name: taken\n"},
        {
            "": {"db": {"name": "c"}, "spare": {"name": "d"}},
            "db=a db@spare=sql/c": {"db": {"name": "a"}, "spare": {"name": "c"}},
            "~db=sql/c": {"spare": {"name": "d"}},
        },
        [],
    ),
    "slash in an override, with a header": (
        {
            **DB,
            "config.yaml": listing("db: a"),
            "db/2020/01.yaml": "# @package __global__\nyear: 2020\n",
            "exp/e.yaml": GLOBAL + listing("override /db: 2020/01"),
        },
        {"+exp=e": {"year": 2020}, "+exp=e db=sql/d": {"db": {"name": "d"}}},
        [],
    ),
    "relative items of a slash option": (
        {
            "config.yaml": listing("db: sql/c"),
            "db/sql/c.yaml": listing("base", "sql/top", "pool: small", "override pool: big"),
            "db/base.yaml": "port: 1\n",
            "db/sql/base.yaml": "port: 2\n",
            "db/sql/top.yaml": GLOBAL + "top: 1\n",
            "db/pool/small.yaml": "size: 1\n",
            "db/pool/big.yaml": "size: 9\n",
        },
        {
            "": {"db": {"port": 1, "pool": {"size": 9}}, "top": 1},
            "db=sql/c db/pool=small": {"db": {"port": 1, "pool": {"size": 1}}, "top": 1},
        },
        [],
    ),
    "slash options that cannot be included": (
        {
            "config.yaml": listing("db: sql/c", "sizes: set/small"),
            "db/sql/c.yaml": listing("pool: small"),
            "db/pool/small.yaml": GLOBAL + "size: 1\n",
            "sizes/set/small.yaml": "- 8\n",
        },
        {"": {"size": 1, "db": {}, "sizes": [8]}},
        ["slash-options", "slash-options"],
    ),
    "interpolated slash": (
        {
            **DB,
            "config.yaml": listing("db: sql/c", "tuned: ${db}/small", "optional extra: ${db}"),
            "tuned/base.yaml": "base: 1\n",
            "tuned/a/small.yaml": listing("base"),
            "tuned/sql/c/small.yaml": "size: 2\n",
            "tuned/sql/d/small.yaml": "size: 3\n",
            "extra/sql/c.yaml": "k: c\n",
            "extra/sql/d.yaml": "k: d\n",
        },
        {
            "": {"db": {"name": "c"}, "tuned": {"size": 2}, "extra": {"k": "c"}},
            "db=a": {"db": {"name": "a"}, "tuned": {"base": 1}},
            "db=sql/d": {"db": {"name": "d"}, "tuned": {"size": 3}, "extra": {"k": "d"}},
        },
        [],
    ),
    "parent paths": (
        {
            "config.yaml": listing("db: a", "cache: ../pool/small"),
            "common.yaml": "port: 1\n",
            "db/a.yaml": listing("../common@_here_", "../pool@inner: small", "../top/x"),
            "cache/none.yaml": "",
            "pool/small.yaml": "size: 1\n",
            "top/x.yaml": GLOBAL + "x: 1\n",
        },
        {"": {"db": {"port": 1, "inner": {"size": 1}}, "x": 1, "cache": {"size": 1}}},
        [],
    ),
    "keywords and two overrides": (
        {
            **DB,
            "config.yaml": listing("db: a", "db@x._group_: a"),
            "db/b.yaml": "name: b\n",
            "exp/e.yaml": GLOBAL + listing("override optional /db: b", "override /db: sql/c"),
        },
        {"+exp=e": {"db": {"name": "b"}, "x": {"db": {"name": "a"}}}},
        [],
    ),
}


def composed(folder, lines):
    with initialize_config_dir(config_dir=str(folder), **initialize_options()):
        return [OmegaConf.to_container(compose("config", list(line))) for line in lines]


@pytest.mark.parametrize("name", TREES)
def test_the_same_values(project, name):
    files, cases, reported = TREES[name]
    root, lines, expected = project.write(files).root, [line.split() for line in cases], list(cases.values())
    if not HYDRA_1_4:
        assert composed(root, lines) == expected
    settings = Settings("hydra-1.3", primary=("config",))
    (configs,) = configs_of([root], settings)
    lines = [[argument.new for argument in translate(line, configs.tree, ["config"])] for line in lines]
    project.write({".cfgkit.yaml": "from: hydra-1.3\nversion_base: null\n"})
    assert composed(root, lines) == expected
    (root / ".cfgkit.yaml").unlink()
    assert [finding.rule for finding in migrate_folders([root], settings)] == reported
    assert composed(root, lines) == expected


def test_a_parent_path_on_a_command_line(project):
    root = project.write({**DB, "config.yaml": listing("db: a"), "spare/c.yaml": "name: spare\n"}).root
    settings = Settings("hydra-1.3", command_lines=(CommandLine("config", ("db=../spare/c",)),))
    assert translate(["db=../spare/c"], configs_of([root], settings)[0].tree, ["config"]) == [
        ("db=spare_c", "")
    ]
    assert migrate_folders([root], settings) == []
    assert composed(root, [["db=spare_c"]]) == [{"db": {"name": "spare"}}]


def test_a_slash_option_in_another_folder_of_the_search_path(project, monkeypatch):
    monkeypatch.chdir(project.root)
    files = {
        "conf/entry/config.yaml": listing("env: maze/small") + "hydra: {searchpath: ['file://conf']}\n",
        "conf/env/maze/small.yaml": listing("base") + "size: 5\n",
        "conf/env/maze/large.yaml": "size: 50\n",
        "conf/env/base.yaml": "walls: 1\n",
    }
    entry, lines = project.write(files).root / "conf/entry", [[], ["env=maze/large"]]
    expected = [{"env": {"walls": 1, "size": 5}}, {"env": {"size": 50}}]
    project.write({"conf/entry/.cfgkit.yaml": 'from: hydra-1.2\nversion_base: "1.2"\n'})
    assert composed(entry, lines) == expected
    (entry / ".cfgkit.yaml").unlink()
    assert migrate_folders([entry, entry.parent], Settings("hydra-1.2", primary=("config",))) == []
    assert composed(entry, lines) == expected


@pytest.mark.parametrize("dialect", ["hydra-0.11", "hydra-1.0"])
def test_slash_options_before_1_1(project, dialect):
    option = "db:\n  cls: a.B\n  params: {k: 1}\n"
    root = project.write({"config.yaml": listing("db: sql/c"), "db/sql/c.yaml": option}).root
    assert migrate_folders([root], Settings(dialect)) == []
    assert composed(root, [[], ["db=sql/c"]]) == [{"db": {"_target_": "a.B", "k": 1}}] * 2


@pytest.mark.parametrize(
    ("dialect", "items", "port"),
    [
        ("hydra-1.0", ["db: a"], 1),
        ("hydra-1.0", ["db: a", "_self_", "hydra/output: default"], 1),
        ("hydra-1.1", ["_self_", "db: a"], 1),
        ("hydra-1.1", ["db: a", "_self_"], 7),
        ("hydra-1.1", ["hydra/output: default", "db: a"], 7),
        ("hydra-1.3", ["db: a", "override hydra/output: default"], 7),
    ],
)
def test_a_schema_is_merged_where_its_file_was(project, monkeypatch, dialect, items, port):
    store = ConfigStore.instance()
    monkeypatch.setattr(store, "repo", dict(store.repo))
    store.store("config_schema", {"db": {"port": 7}, "lr": 0, "seed": 3})
    store.store("a_schema", {"port": 0, "user": "me"}, group="db")
    files = {"config.yaml": listing(*items) + "lr: 1\n", "db/a.yaml": "# @package db\n# The usual.\nport: 1"}
    schemas = (("config", "config_schema"), ("db/a", "a_schema"))
    assert migrate_folders([project.write(files).root], Settings(dialect, schemas=schemas)) == []
    assert composed(project.root, [[]]) == [{"db": {"port": port, "user": "me"}, "lr": 1, "seed": 3}]
