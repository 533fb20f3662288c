import shlex

import pytest

from cfgkit.legacy.command_lines.translation import translate
from cfgkit.legacy.settings import Settings
from tests.legacy.tools import configs_of, listing, migrate_folders

FILES = {
    "config.yaml": listing("db: sql/c") + "a: 1\nnet: {cls: a.B, params: {inner: null}}\nopt: {cls: a.C}\n",
    "db/sql/c.yaml": "port: 1\n",
    "db/2019.yaml": "",
    "db/b.yml": "",
    "exp/one.yaml": "# @package _global_\nhydra: {launcher: {nodes: 2}}\n",
    "exp/two.yaml": "",
    "exp/three.yaml": "",
}


def translated(project, release, line):
    settings = Settings(f"hydra-{release}", primary=("config",))
    return translate(shlex.split(line), configs_of([project.root], settings)[0].tree, ["config"])


def test_new_spellings_are_final(project):
    lines = {
        "a=yes a=[1,off] a=010 a= a=0,1 a=inf a=tRue a=1e3 a=x-1 'a=(b c'": (
            """a=true a=[1,false] a=8 a=null 'a="0,1"' 'a="inf"' 'a="tRue"' a=1e3 a=x-1 'a="(b c"'"""
        ),
        "-m a=on,off db=2019 new=no": """-m a=true,false 'db="2019"' +new=false""",
        "db=b.yml db=null": "db=b ~db",
        "db=sql/c port=2 net.params.inner=2": "db=sql/c port=2 net.inner=2",
        "port=2": "port=2",
    }
    project.write(FILES)
    for old, new in lines.items():
        assert translated(project, "0.11", old) == [(word, "") for word in shlex.split(new)]
    migrate_folders([project.root], Settings("hydra-0.11", primary=("config",)))
    for release in ("0.11", "1.3"):
        for new in lines.values():
            assert translated(project, release, new) == [(word, "") for word in shlex.split(new)]


@pytest.mark.parametrize(
    ("release", "line", "doubt"),
    [
        ("0.11", "$FLAGS a=1,2", "unless this line sweeps"),
        ("0.11", "a=$A,$B", "in quotes"),
        ("0.11", "a=.inf", "read it as YAML"),
        ("1.0", "net.params.inner=${opt}", "+net._recursive_=false"),
        ("1.1", "a=${env:A}", "oc.env"),
        ("1.3", "-m a=range(0,0.9,0.3)", "gave 4 values, and gives 3"),
        ("1.3", "-m a=range(0.1,0.35,step=0.1)", "gave 0.30000000000000004"),
        ("1.3", "-m a=sort(range(0,5,2),reverse=true)", "not in the range"),
        ("1.3", "-m +exp=one,two", "exp/one"),
        ("1.3", "-m ~a", "~a=VALUE"),
        ("1.3", "-m db=glob(*)", "sql_c"),
        ("1.3", "db=../exp/two", "`..`"),
        ("1.3", "hydra.sweeper.search_space.a.low=1", "hydra.sweeper.params"),
        ("1.3", "--experimental-rerun=a.pickle", "folder"),
    ],
)
def test_doubts(project, release, line, doubt):
    *others, last = translated(project.write(FILES), release, line)
    assert doubt in last.doubt and not any(each.doubt for each in others)


def test_a_deletion_outside_a_sweep_needs_no_value(project):
    assert translated(project.write(FILES), "1.3", "~a ~a=null") == [("~a", ""), ("~a", "")]


def test_an_append_that_repeats_an_option_with_a_slash_follows_its_new_name(project):
    project.write({**FILES, "db/sql/d.yaml": ""})
    assert translated(project, "1.3", "+db=sql/c +db=sql/d") == [("+db=sql_c", ""), ("+db=sql/d", "")]


def test_a_modern_line_stays(project):
    line = "-m a=yes new=1 db=sql/c db=null +exp=two,three +exp=one a=range(0,1,0.25) a=range($N) -cn config"
    assert translated(project.write(FILES), "1.3", line) == [(word, "") for word in line.split()]
    assert translated(project, "1.3", "hydra.job.chdir=null") == [("hydra.job.chdir=false", "")]
