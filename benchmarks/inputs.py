"""Generated trees, configs, runs and Python environments."""

import json
import os
import subprocess
import sys
import sysconfig
from collections.abc import Mapping
from importlib import metadata
from pathlib import Path
from typing import Any

import cfgkit

APP = """\
import hydra

options = {"execution_whitelist": ["cfgkit.*"]} if hydra.__version__ >= "1.4" else {"version_base": "1.3"}

@hydra.main(config_path="conf", config_name="config", **options)
def main(cfg):
    return 1

main()
"""


def write(folder: Path, files: Mapping[str, str | bytes]) -> Path:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def old_option(name: str, keys: int) -> str:
    values = "".join(f"    key{index}: {index}  # a comment\n" for index in range(keys))
    inner = "    inner:\n      class: lib.Inner\n      params:\n        sizes: [1, 2, 3]\n"
    return f"{name}:\n  name: x\n  class: lib.Model\n  params:\n{values}    seed: ${{seed}}\n{inner}"


def old_tree(files: int, keys: int = 20) -> dict[str, str]:
    """Ten groups, each with an object that has a name, a nested object and `keys` parameters."""
    defaults = "".join(f"  - group{group}: option0\n" for group in range(10))
    tree = {"config.yaml": f"defaults:\n{defaults}seed: 0\nlabel: ${{group0.name}}_${{group1.params.key0}}\n"}
    for index in range(files - 1):
        tree[f"group{index % 10}/option{index // 10}.yaml"] = old_option(f"group{index % 10}", keys)
    return tree


def old_config(nodes: int) -> dict[str, Any]:
    def item(index: int) -> dict[str, Any]:
        return {
            "cls": "lib.Model",
            "params": {**{f"key{n}": n for n in range(6)}, "same": f"${{m{index}.params.key0}}"},
        }

    return {f"m{index}": item(index) for index in range(nodes // 10)}


def dataset_root(datasets: int, nodes: int) -> dict[str, Any]:
    section = {"ds_item": "splits", "splits": [f"split{n}" for n in range(datasets)], "batch": "${batch}"}
    filler = {f"part{index}": {f"key{n}": n for n in range(9)} for index in range(nodes // 10)}
    return {"batch": 8, "model": {"validation_ds": {**section, "path": "data/${.splits}.csv"}}, **filler}


def recorded_runs(folder: Path, count: int) -> Path:
    """Copies of one real run's record, in a hundred names."""
    write(folder, {"app.py": APP, "conf/config.yaml": "lr: 1\n"})
    subprocess.run(
        [sys.executable, "app.py", "hydra/output=cfgkit", "lr=2"], cwd=folder, check=True, capture_output=True
    )
    record = json.loads(next((folder / "outputs").rglob("run.json")).read_text())
    for index in range(count):
        name = f"name{index % 100}"
        text = json.dumps({**record, "name": name, "overrides": [f"lr={index}"], "result": index}, indent=2)
        run = write(folder / "runs" / name / f"2026-01-01_00-00-00_{index}", {"run.json": text})
        for kind in ("models", "log", "web", ".hydra"):
            (run / kind).mkdir()
    return folder / "runs"


def environment(folder: Path, with_cfgkit: bool) -> list[str]:
    """The command of a Python that has this one's packages, with or without cfgkit."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    source = Path(sysconfig.get_path("purelib"))
    site = Path(sysconfig.get_path("purelib", vars={"base": folder, "platbase": folder}))
    (site / "hydra_plugins").mkdir()
    for path in (*source.iterdir(), *source.glob("hydra_plugins/*")):
        if "cfgkit" not in path.name and path.name != "hydra_plugins":
            (site / path.relative_to(source)).symlink_to(path)
    if with_cfgkit:
        package = Path(cfgkit.__file__).parent
        (site / "cfgkit").symlink_to(package)
        (site / "hydra_plugins/cfgkit_plugin").symlink_to(package.parent / "hydra_plugins/cfgkit_plugin")
        record = next(file for file in metadata.files("hydra-cfgkit") or () if file.name == "METADATA")
        information = Path(record.locate()).parent
        (site / information.name).symlink_to(information)
    return [os.fspath(folder / "bin" / "python")]
