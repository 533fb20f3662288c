"""The config in a `.nemo` archive, which is read without unpacking it."""

import io
import tarfile
import zlib
from pathlib import Path, PurePosixPath

from cfgkit.errors import CfgkitError
from cfgkit.formats.hydra_files import HydraConfigFile, parse_config
from cfgkit.formats.sections import mapping_at
from cfgkit.legacy.settings import Settings
from cfgkit.legacy.single.nemo_rules import convert_archived
from cfgkit.plumbing import limits
from cfgkit.plumbing.wording import first_line
from cfgkit.syntax.files import read_stream

_MEMBER = "model_config.yaml"


def read_archive(file: Path, settings: Settings, key: str | None) -> HydraConfigFile:
    name = f"{file}/{_MEMBER}"
    try:
        with tarfile.open(file) as archive:
            found = (m for m in archive if m.isfile() and PurePosixPath(m.name) == PurePosixPath(_MEMBER))
            if (member := next(found, None)) is None:
                raise CfgkitError(f"holds no {_MEMBER}", "give an archive that NeMo saved", file=file)
            if member.size > limits.FILE_BYTES:
                problem = f"larger than the limit of {limits.FILE_BYTES // 2**20} MiB for an archive's member"
                raise CfgkitError(problem, "keep bulk data out of configs", file=name)
            text = read_stream(archive.extractfile(member) or io.BytesIO(), name)[0]
    except (tarfile.TarError, OSError, EOFError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or first_line(error).rstrip(":")
        raise CfgkitError(
            f"cannot be read as an archive ({reason})", "check that it is whole", file=file
        ) from None
    config, findings, place = convert_archived(parse_config(text, name), settings)
    findings = [finding._replace(file=name) for finding in findings]
    return HydraConfigFile(None, mapping_at(config, place, key or "", file), findings)
