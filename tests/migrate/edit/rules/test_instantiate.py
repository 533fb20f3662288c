import pytest

from tests.migrate.edit.rules.tools import outcome, run, started
from tests.migrate.tools import APP, CONFIG, main_app, migrate


def test_a_node_passed_to_instantiate_is_an_object(project):
    project.write({**CONFIG, "conf/extra/x.yaml": "steps:\n  - class: lib.Step\n    size: 1\n"})
    project.write({"app.py": APP + "    [hydra.utils.instantiate(step) for step in cfg.steps]\n"})
    assert migrate(project, "hydra-1.0") == []
    assert "- _target_: lib.Step\n    size: 1" in project.read("conf/extra/x.yaml")


def test_a_constructor_edits_its_list_in_a_package_run_both_ways(project):
    app = main_app(
        "'../conf', 'config', version_base=None",
        "print(hydra.utils.instantiate(cfg.net))",
        "def net(sizes):\n    sizes.insert(0, 1)\n    return sizes",
    )
    project.write(
        started(
            {
                "pkg/__init__.py": "",
                "pkg/app.py": app,
                "conf/config.yaml": "net: {_target_: __main__.net, sizes: [2]}\n",
            }
        )
    )
    assert migrate(project, "") == []
    assert (
        run(project, "1.4", script="pkg/app.py") == run(project, "1.4", "-m", script="pkg.app") == "[1, 2]\n"
    )


def test_one_module_serves_scripts_and_packages(project):
    build = "import hydra\ndef build(c): return hydra.utils.instantiate(c, size=(1, 2))\n"
    app = main_app(
        "'../conf', 'config', version_base=None",
        "print(build(cfg.net), hydra.utils.instantiate(cfg.net, a=(3,)))",
        "import sys\nsys.path.insert(0, '.')\nfrom pkg.deep.make import build",
    )
    files = {
        "pkg/__init__.py": "",
        "pkg/deep/__init__.py": "",
        "pkg/deep/make.py": build,
        "tools/app.py": app,
        "conf/config.yaml": "net: {_target_: builtins.dict}\n",
    }
    migrate(project.write(started(files)), "")
    assert list(project.root.rglob("hydra_compat.py")) == [project.root / "pkg/deep/hydra_compat.py"]
    assert run(project, "1.4", script="tools/app.py") == "{'size': [1, 2]} {'a': [3]}\n"


@pytest.mark.parametrize(
    ("before", "after", "findings"),
    [
        ('hydra.utils.instantiate(cfg.flat)', None, 0),
        ("hydra.utils.instantiate(cfg.flat, w=2, name='a')", None, 0),
        ('hydra.utils.instantiate(cfg.flat, params=model.parameters())', None, 0),
        ('hydra.utils.instantiate(cfg.flat, n=len(data), part=Part())', None, 0),
        ('hydra.utils.instantiate(cfg.net)', 'hydra_compat.instantiate(cfg.net)', 0),
        ('hydra.utils.instantiate(cfg.flat, x=find())', 'hydra_compat.instantiate(cfg.flat, x=find())', 0),
        ('hydra.utils.instantiate(cfg.flat, x=(1, 2))', 'hydra_compat.instantiate(cfg.flat, x=(1, 2))', 0),
        ("hydra.utils.instantiate(cfg.flat, x={'a': 1})", "hydra_compat.instantiate(cfg.flat, x={'a': 1})", 0),
        ("hydra.utils.instantiate(cfg.flat, x='${name}')", "hydra_compat.instantiate(cfg.flat, x='${name}')", 0),
        ('hydra.utils.instantiate(cfg.flat, **given)', 'hydra_compat.instantiate(cfg.flat, **given)', 0),
        ('hydra.utils.instantiate(cfg.flat, _partial_=True)', 'hydra_compat.instantiate(cfg.flat, _partial_=True)', 0),
        ('hydra.utils.instantiate(cfg.flat, x=Data())', 'hydra_compat.instantiate(cfg.flat, x=Data())', 0),
        ('hydra.utils.instantiate(cfg.flat, x=cfg)', 'hydra_compat.instantiate(cfg.flat, x=cfg)', 0),
        ('hydra.utils.instantiate(load())', 'hydra_compat.instantiate(load())', 0),
        ('build = hydra.utils.instantiate', 'build = hydra_compat.instantiate', 0),
        ('cfg.flat.w = (1, 2)\nhydra.utils.instantiate(cfg.flat)', 'cfg.flat.w = (1, 2)\nhydra_compat.instantiate(cfg.flat)', 0),
        ('try: hydra.utils.instantiate(cfg.flat)\nexcept ValueError: pass', 'try: hydra_compat.instantiate(cfg.flat)\nexcept ValueError: pass', 0),
        ('def build(): hydra.utils.instantiate(cfg.flat)\ntry: build()\nexcept ValueError: pass', None, 1),
        ('def build(): hydra.utils.instantiate(cfg.flat)\ntry: build()\nexcept Exception: pass', None, 0),
    ],
)  # fmt: skip
def test_edits_findings_and_near_misses(project, before, after, findings):
    assert outcome(
        project, "instantiate", before, above="class Part: pass\n@dataclass\nclass Data: pass"
    ) == (after or before, findings)


@pytest.mark.parametrize(
    ("folder", "start"),
    [("tools", ["tools/app.py"]), ("tools", ["-m", "tools.app"]), ("space/part", ["-m", "space.part.app"])],
)
def test_the_module_imports_in_a_folder_that_is_no_package(project, folder, start):
    up = "../" * (folder.count("/") + 1)
    app = main_app(f"'{up}conf', 'config', '1.3'", "print(hydra.utils.instantiate(cfg.net, a=(3,)))")
    migrate(
        project.write(
            started({f"{folder}/app.py": app, "conf/config.yaml": "net: {_target_: builtins.dict}\n"})
        ),
        "",
    )
    assert run(project, "1.4", *start[:-1], script=start[-1]) == "{'a': [3]}\n"


def test_no_import_is_left_unused_and_no_line_misaligned(project):
    app = main_app(
        "'conf', 'config', '1.3'",
        "net = instantiate(cfg.net,\n                  a=(1,))",
        "from hydra.utils import instantiate",
    )
    migrate(project.write({"app.py": app, "conf/config.yaml": "net: {_target_: a.B}\n"}), "")
    first, second = project.read("app.py").splitlines()[-2:]
    assert "import instantiate" not in project.read("app.py") and first.index("cfg.net") == second.index("a=")


def test_a_resolvers_list_and_tuple_stay_plain(project):
    above = "from omegaconf import OmegaConf\nOmegaConf.register_new_resolver('pair', lambda: (1, 2))\nOmegaConf.register_new_resolver('both', lambda: [1, 2])"
    app = main_app(
        "'conf', 'config', '1.3'",
        "print([type(each) for each in hydra.utils.instantiate(cfg.net).values()])",
        above,
    )
    project.write(
        started(
            {
                "app.py": app,
                "conf/config.yaml": "net: {_target_: builtins.dict, a: '${pair:}', b: '${both:}'}\n",
            }
        )
    )
    before = run(project, "1.3")
    migrate(project, "")
    assert "hydra_compat" in project.read("app.py") and run(project, "1.4") == before


@pytest.mark.parametrize(
    ("typed", "is_replaced"),
    [("'flat.w=[1,2]'", True), ("+flat.options.a=1", True), ("flat.w=2 +flat.a=1 'size=[1]'", False)],
)
def test_a_command_line_that_gives_a_list_or_a_mapping(project, typed, is_replaced):
    files = {"run.sh": f"python app.py {typed}\n"}
    after, _ = outcome(project, "instantiate", "hydra.utils.instantiate(cfg.flat)", files=files)
    assert ("hydra_compat" in after) == is_replaced


@pytest.mark.parametrize(
    ("above", "name"), [("from hydra.utils import *", "instantiate"), ("import tools", "tools.instantiate")]
)
def test_a_star_import(project, above, name):
    files = {"tools.py": "from hydra.utils import *\n"}
    found = outcome(project, "instantiate", f"{name}(cfg.net)", above=above, files=files)
    assert found == ("hydra_compat.instantiate(cfg.net)", 0)


@pytest.mark.parametrize(("node", "findings"), [("net", 1), ("flat", 0)])
def test_a_mock_that_the_edit_would_bypass(project, node, findings):
    files = {"test_app.py": "from unittest import mock\nmock.patch('hydra.utils.instantiate')\n"}
    assert outcome(project, "instantiate", f"hydra.utils.instantiate(cfg.{node})", files=files)[1] == findings
