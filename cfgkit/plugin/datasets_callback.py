"""`hydra/callbacks=[datasets]`: check the dataset sections at launch and before each job."""

import logging
from collections.abc import Sequence
from typing import Any

from omegaconf import DictConfig

from cfgkit.datasets.expand import expand_datasets
from cfgkit.datasets.lookups import select_section
from cfgkit.datasets.sections import find_sections
from cfgkit.errors import CfgkitError, printable
from cfgkit.plugin.launch_check import ChecksTheLaunch
from cfgkit.plugin.stopping import Stop

log = logging.getLogger("cfgkit")


class DatasetsCallback(ChecksTheLaunch):
    def __init__(self, sections: Sequence[str] | str | None = None) -> None:
        self.sections = [sections] if isinstance(sections, str) else sections

    def on_job_start(self, config: DictConfig, **kwargs: Any) -> None:
        problems = []
        found = dict(find_sections(config)) if self.sections is None else {}
        for key in self.sections or found:
            try:
                section = found[key] if key in found else select_section(config, key)
                datasets = expand_datasets(section)
            except CfgkitError as error:
                problems.append(str(error))
                continue
            log.info("%s", printable(f"{key}: {datasets}"))
        if problems:
            raise Stop(*dict.fromkeys(problems))
