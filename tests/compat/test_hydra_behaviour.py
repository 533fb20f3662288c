"""What cfgkit assumes about Hydra and OmegaConf, so that a change upstream fails by name."""

import pytest
from hydra import compose, initialize_config_dir
from hydra._internal.core_plugins.file_config_source import FileConfigSource
from omegaconf import OmegaConf

from cfgkit._compat import differences
from cfgkit._compat.hydra_internals import current_composition
from cfgkit.legacy.scan.document import package_header
from tests.starting import initialize_options


def test_a_source_can_see_what_is_being_composed(project, monkeypatch):
    project.write({"config.yaml": "defaults: [_self_, part]\na: 1\n", "part.yaml": ""})
    seen, load = set(), OmegaConf.load

    def spy(stream):
        if str(project.root) in getattr(stream, "name", ""):
            seen.add(current_composition())
        return load(stream)

    monkeypatch.setattr(OmegaConf, "load", spy)
    with initialize_config_dir(config_dir=str(project.root), **initialize_options()):
        compose("config", ["a=2"])
    assert seen - {None} == {("config", ("a=2",), ())}
    assert current_composition() is None


@pytest.mark.parametrize(
    "text",
    ["# @package a\n", "\n #@package  a.b \n", "# x\n# @package a\n", "# @k v\n# @package a\n", "a: 1\n"],
)
def test_headers_are_read_as_hydra_reads_them(text):
    header = package_header(text)
    assert (header and header[1]) == FileConfigSource._get_header_dict(text)["package"]


def test_a_missing_value_no_longer_erases():
    assert OmegaConf.merge({"a": 1}, {"a": "???"}).a == 1


def test_only_omegaconf_2_4_limits_the_nodes_of_a_file():
    text = "a: [" + "0," * 10_000 + "]"
    if differences.OMEGACONF_2_4:
        with pytest.raises(Exception, match="10000"):
            OmegaConf.create(text)
    else:
        assert len(OmegaConf.create(text).a) == 10_000


def test_an_exit_from_a_job_can_be_seen(project):
    program = """
        import sys, hydra, cfgkit
        from cfgkit._compat import differences
        from cfgkit._compat import hydra_internals
        from hydra.experimental.callback import Callback

        class Watch(Callback):
            def on_job_start(self, config, **kwargs):
                if not differences.HYDRA_1_4:
                    hydra_internals.watch_job_exit(lambda error: print("watched", error.code))

            def on_job_end(self, config, job_return, **kwargs):
                print("hook", hydra_internals.returned_or_raised(job_return).code)

        hydra.main(**cfgkit.hydra_options("__main__.*"))(lambda cfg: sys.exit(3))()
    """
    done = project.write({"app.py": program}).python(
        "app.py", "+hydra.callbacks.w._target_=__main__.Watch", code=3
    )
    assert done.stdout == ("hook 3\n" if differences.HYDRA_1_4 else "watched 3\n")
