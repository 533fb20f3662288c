"""Which of cfgkit's checking callbacks a config has switched on."""

from collections.abc import Iterator

from omegaconf import DictConfig

from cfgkit._compat.omegaconf_internals import child_containers, node_at


def settings_of(config: DictConfig, name: str) -> DictConfig | None:
    return next(every_settings_of(config, name), None)


def every_settings_of(config: DictConfig, name: str) -> Iterator[DictConfig]:
    """It is known by its class, as a user may list it under further keys."""
    callbacks = node_at(config, ("hydra", "callbacks"))
    for _, each in child_containers(callbacks) if isinstance(callbacks, DictConfig) else ():
        if isinstance(each, DictConfig) and f"cfgkit.plugin.{name}_callback." in str(
            node_at(each, ("_target_",))
        ):
            yield each
