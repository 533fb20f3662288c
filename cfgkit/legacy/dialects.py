"""What `--from`, `.cfgkit.yaml` and `dialect=` can name: a Hydra release, or another format."""

from cfgkit.releases import RELEASE_OF_DIALECT

HYDRA = tuple(RELEASE_OF_DIALECT)
OTHER_FORMATS = ("paddleseg", "template-json", "returnn")
ALL = (*HYDRA, *OTHER_FORMATS)
