import shutil
from pathlib import Path

import pytest

from tests.conftest import Project
from tests.formats.checkpoints.tools import old_python

MODEL_BEFORE_1_1 = """
model:
  name: small
  class: nets.Net
  params:
    width: ${width}
    twice: ${model.params.width}
    head: {class: nets.Head, params: {p: 0.5}}
tag: ${model.name}-${model.params.width}
"""
MODEL_SINCE_1_1 = """
model:
  _target_: nets.Net
  _recursive_: false
  width: ${width}
  twice: ${model.width}
  head: {_target_: nets.Head, p: 0.5}
model_meta: {name: small}
tag: ${model_meta.name}-${model.width}
"""
ENV_BEFORE_1_2 = "workers: ${env:CKPT_WORKERS,4}\nhome: ${env:CKPT_HOME}/é\n"
ENV_SINCE_1_2 = "workers: ${oc.decode:${oc.env:CKPT_WORKERS,4}}\nhome: ${oc.env:CKPT_HOME}/é\n"
REST = """
width: 8
seed: ???
started: ${now:%H%M%S%f}
data: {batch: 32, same: '${data.batch}', wide: '${width}', sizes: [1, {a: null}]}
"""


@pytest.fixture(scope="session")
def saved_by(tmp_path_factory):
    """The folder in which a real release has run `saving_app.py`."""
    folders = {}

    def folder(release):
        if release not in folders:
            python, project = old_python(release), Project(tmp_path_factory.mktemp("saved") / "my run")
            model = MODEL_BEFORE_1_1 if release < "1.1" else MODEL_SINCE_1_1
            env = ENV_BEFORE_1_2 if release < "1.2" else ENV_SINCE_1_2
            if release == "0.11.3":  # OmegaConf 1.4 has no default after the comma
                env = env.replace(",4", "")
            project.write({"config.yaml": model + env + REST})
            shutil.copy(Path(__file__).with_name("saving_app.py"), project.root)
            variables = {"CKPT_HOME": "/h", "CKPT_WORKERS": "2"}
            project.python("saving_app.py", "hydra.run.dir=run", python=python, env=variables)
            folders[release] = project.root
        return folders[release]

    return folder
