"""What `--from`, `.cfgkit.yaml` and `dialect=` can name: a Hydra release, or another format."""

from cfgkit.errors import CfgkitError
from cfgkit.releases import RELEASE_OF_DIALECT

HYDRA = tuple(RELEASE_OF_DIALECT)
OTHER_FORMATS = ("paddleseg", "template-json", "returnn")
ALL = (*HYDRA, *OTHER_FORMATS)


def check(
    dialect: object, allowed: tuple[str, ...], file: str | None = None, line: int | None = None
) -> None:
    if dialect not in allowed:
        raise CfgkitError(
            f"unknown dialect {dialect!r}", f"use one of {', '.join(allowed)}", file=file, line=line
        )
