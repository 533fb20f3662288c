import json
import os

import pytest
from hydra import compose, initialize_config_dir, initialize_config_module
from omegaconf import OmegaConf

from cfgkit import CfgkitError
from cfgkit.legacy.scan.folder import Scan
from tests.starting import initialize_options

APP = """
    import json, os
    import cfgkit, hydra

    @hydra.main(config_path="conf", config_name="config", **cfgkit.hydra_options("builtins.*"))
    def main(cfg):
        print(json.dumps([hydra.utils.instantiate(cfg.agent), cfg.label, os.path.basename(os.getcwd())]))

    main()
"""
TREE = {
    "conf/.cfgkit.yaml": "from: hydra-0.11\n",
    "conf/config.yaml": "defaults:\n  - agent: a\nlabel: ${agent.name}\nhydra:\n  run:\n    dir: here\n",
    "conf/agent/a.yaml": "agent:\n  name: first\n  class: builtins.dict\n  params:\n    lr: 1\n",
    "conf/agent/b.yml": "agent:\n  name: second\n  class: builtins.dict\n  params:\n    lr: 5\n",
    "conf/agent/broken.yaml": "a: 1\nb: [\n",
}


@pytest.fixture
def old(project):
    return project.write({**TREE, "app.py": APP})


def composed(project, *overrides, name="config"):
    with initialize_config_dir(config_dir=str(project.root / "conf"), **initialize_options()):
        return compose(name, list(overrides))


def test_a_run_without_a_warning(old):
    done = old.python("-W", "error", "app.py", "agent.lr=2")
    assert (json.loads(done.stdout), done.stderr) == ([{"lr": 2}, "first", "here"], "")
    assert old.read("conf/agent/a.yaml") == TREE["conf/agent/a.yaml"]


def test_a_sweep_shows_each_finding_once(old):
    old.write({"conf/config.yaml": TREE["conf/config.yaml"] + "data:\n  class: a.B\n  size: 1\n"})
    done = old.python("app.py", "-m", "agent=a,b")
    jobs = [json.loads(line) for line in done.stdout.splitlines() if line.startswith("[{")]
    assert jobs == [[{"lr": 1}, "first", "0"], [{"lr": 5}, "second", "1"]]
    assert done.stderr.count("config.yaml:8: objects:") == 1


def test_cfg_help_and_config_path(old):
    (old.root / "conf").rename(old.root / "elsewhere")
    (old.root / "elsewhere/.cfgkit.yaml").unlink()
    options = {"env": {"CFGKIT_LEGACY": "hydra-0.11"}}
    assert (
        "_target_: builtins.dict"
        in old.python("app.py", "--config-path", "elsewhere", "--cfg", "job", **options).stdout
    )
    assert (
        "agent: a, b, broken"
        in old.python("app.py", "--config-path", "elsewhere", "--help", **options).stdout
    )


def test_an_old_override_stops_the_run_with_the_new_spelling(unmeasured, old):
    done = old.python("app.py", "+agent.params.lr=2", code=1)
    assert "write +agent.lr=2" in done.stderr and "Traceback" not in done.stderr
    assert not (old.root / "here").exists()


@pytest.mark.parametrize(
    ("override", "advice"),
    [
        ("agent.params.lr=2", "write agent.lr=2"),
        ("++agent.params.new=2", r"write \+\+agent.new=2"),
        ("~agent.params.lr", "~agent.lr"),
        ("+agent.name=x", r"write \+agent_meta.name=x"),
        ("label=off", "used to give false"),
        ("label=010", "used to give 8"),
        ("agent.class=a.B", "write agent._target_=a.B"),
        ("+agent={params:{lr:2}}", "one override for each key"),
        ("label=${agent.params.lr}", r"label=\$\{agent.lr\}"),
    ],
)
def test_overrides_through_moved_keys(old, override, advice):
    with pytest.raises(CfgkitError, match=advice):
        composed(old, override)


def test_todays_overrides_pass(old):
    config = composed(old, "+agent.new=1", "++agent.name=argument", "agent_meta.name=x")
    assert (config.agent.new, config.agent.name, config.label) == (1, "argument", "x")


def test_an_old_override_under_a_typed_package(old):
    old.write(
        {
            "conf/.cfgkit.yaml": "from: hydra-1.0\n",
            "conf/db/a.yaml": "# @package _group_\ntarget: a.B\nparams: {n: 5}\n",
        }
    )
    with pytest.raises(CfgkitError, match=r"write \+spare.n=9"):
        composed(old, "+db@spare=a", "+spare.params.n=9")
    assert composed(old, "+db@spare=a", "spare.n=9", "label='off'").spare.n == 9


def test_a_search_path_from_the_environment(old, monkeypatch, capsys):
    config = "defaults: [db: a, _self_]\nhere: ${oc.env:EXTRA}\nhydra: {searchpath: ['file://${%s}']}\n"
    old.write({"conf/.cfgkit.yaml": "from: hydra-1.1\n", "conf/config.yaml": config % "oc.env:EXTRA"})
    old.write({"extra/db/a.yaml": "# @package _group_._name_\nn: 1\n"})
    monkeypatch.setenv("EXTRA", str(old.root / "extra"))
    assert composed(old).db.a.n == 1
    composed(old.write({"conf/config.yaml": config % "here"}))
    assert "its files are not converted" in capsys.readouterr().err


def test_a_broken_file_matters_only_when_selected(old):
    assert composed(old, "agent=b.yml").agent.lr == 5
    with pytest.raises(CfgkitError, match=r"broken.yaml:3: invalid YAML"):
        composed(old, "agent=broken")


@pytest.mark.filterwarnings("ignore:.*missing `_self_`")
def test_nothing_changes_for_an_app_that_does_not_ask(old):
    (old.root / "conf/.cfgkit.yaml").unlink()
    assert composed(old).agent.agent.params.lr == 1


def test_an_idle_plugin_imports_no_feature(project):
    program = (
        "import sys, hydra\nwith hydra.initialize(config_path=None): hydra.compose()\nprint(*sys.modules)"
    )
    loaded = set(project.python("-c", program).stdout.split())
    assert not loaded & {"rich", "wrapt", "pygments"}
    plugin = {
        f"cfgkit.plugin.{name}" for name in ("search_path", "search_entries", "legacy_source", "resolvers")
    }
    assert {name for name in loaded if name.startswith("cfgkit.")} == {
        "cfgkit.plugin",
        "cfgkit._compat",
        "cfgkit._compat.differences",
        "cfgkit.conf",
        *plugin,
    }


def test_a_config_package(old, monkeypatch):
    old.write({"conf/__init__.py": ""})
    (old.root / "conf").rename(old.root / "old_settings")
    monkeypatch.syspath_prepend(old.root)
    with initialize_config_module("old_settings", **initialize_options()):
        assert compose("config").agent.lr == 1


def test_an_edit_between_two_compositions_is_seen(old):
    with initialize_config_dir(config_dir=str(old.root / "conf"), **initialize_options()):
        compose("config").agent.lr = 9
        assert compose("config").agent.lr == 1
        old.write({"conf/agent/a.yaml": TREE["conf/agent/a.yaml"].replace("lr: 1", "lr: 10")})
        assert compose("config").agent.lr == 10


def test_files_as_windows_saves_them(old):
    expected = OmegaConf.to_container(composed(old))
    old.write(
        {name: b"\xef\xbb\xbf" + text.rstrip().replace("\n", "\r\n").encode() for name, text in TREE.items()}
    )
    assert OmegaConf.to_container(composed(old)) == expected


@pytest.mark.parametrize(
    ("marker", "message"),
    [
        ("from: hydra-0.12\n", ".cfgkit.yaml:1: unknown dialect 'hydra-0.12'; use one of hydra-0.11"),
        ("from: hydra-1.0\nobject: [a]\n", ".cfgkit.yaml:2: object: unknown setting"),
        ("from: hydra-1.0\nkeep: {a: 1}\n", "keep: not a list"),
        ("keep: [a]\n", "names no dialect"),
        ("", "holds no settings"),
    ],
)
def test_a_wrong_marker(old, marker, message):
    with pytest.raises(CfgkitError, match=message):
        composed(old.write({"conf/.cfgkit.yaml": marker}))


def test_the_marker_decides_what_is_an_object(old):
    old.write({"conf/.cfgkit.yaml": "from: hydra-0.11\nkeep: [agent]\n"})
    assert composed(old).agent.params.lr == 1


def test_config_dir_is_reported_as_unconverted(old):
    old.write({"more/extra/x.yaml": "k: 1\n"})
    assert (
        "hydra.searchpath=[legacy://" in old.python("app.py", "--config-dir", "more", "--cfg", "job").stderr
    )


def test_the_scan_knows_folders_by_their_contents(old, monkeypatch):
    groups = ["data/a.yaml", "env/a.yaml", "outputs/a.yaml", "venv/a.yaml"]
    others = ["py/pyvenv.cfg", "py/lib/a.yaml", "runs/1/.hydra/config.yaml", "runs/1/a.yaml", ".git/a.yaml"]
    images = [f"data/images/{folder}/{index}.png" for folder in range(30) for index in range(100)]
    old.write({f"conf/{name}": "k: 1\n" for name in (*groups, *others, *images, "data/images/z/late.yaml")})
    (old.root / "conf/loop").symlink_to(".")
    listed, scandir = [], os.scandir
    monkeypatch.setattr(os, "scandir", lambda path: listed.append(path) or scandir(path))
    assert set(Scan(old.root / "conf", quick=True).documents) == {
        "config.yaml",
        "agent/a.yaml",
        "agent/b.yml",
        *groups,
    }
    assert sum("images" in str(path) for path in listed) < 25
    assert composed(old, "+data/images/z=late").k == 1
