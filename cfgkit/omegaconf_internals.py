"""Every use of OmegaConf's private API. `tests/test_omegaconf_internals.py` pins each."""

from typing import Any

from omegaconf import AnyNode, Container, DictConfig, ListConfig


def root_of(config: Container) -> Container:
    return config._get_root()


def key_path(config: Container) -> tuple[str, ...]:
    """Where `config` stands in its root."""
    parent = config._get_parent_container()
    return () if parent is None else (*key_path(parent), str(config._key()))


def attach(config: Container, parent: Container | None, key: Any = None) -> None:
    """Let interpolations in `config` resolve as if it stood at `parent[key]`. `parent` is not changed."""
    config._set_parent(parent)
    config._set_key(key)


def stand_in_for(config: Container, original: Container) -> None:
    attach(config, original._get_parent_container(), original._key())


def child_containers(config: Container) -> list[tuple[Any, Container]]:
    """The mappings and lists directly in `config`, without resolving anything."""
    content = config.__dict__["_content"]
    pairs = (
        content.items()
        if isinstance(content, dict)
        else enumerate(content if isinstance(content, list) else ())
    )
    return [(key, child) for key, child in pairs if isinstance(child, Container)]


def flags_of(config: Container, *, inherited: bool = False) -> dict[str, bool]:
    if inherited:
        found = {name: config._get_flag(name) for name in ("struct", "readonly", "allow_objects")}
        return {name: value for name, value in found.items() if value is not None}
    return dict(config._metadata.flags or {})


def set_flags(config: Container, flags: dict[str, bool]) -> None:
    if flags:
        config._set_flag(list(flags), list(flags.values()))


def create(data: dict[Any, Any], flags: dict[str, bool] | None = None) -> DictConfig:
    """`OmegaConf.create` for nested dicts and lists, in a fraction of its time."""
    config = DictConfig({}, flags=flags)
    _fill(config, data)
    return config


def _fill(config: Container, data: Any) -> None:
    content = config.__dict__["_content"]
    for key, value in data.items() if isinstance(data, dict) else enumerate(data):
        node: Any
        if type(value) in (dict, list) and (type(key) is str or isinstance(data, list)):
            node = DictConfig({}, key, config) if isinstance(value, dict) else ListConfig([], key, config)
            _fill(node, value)
        elif type(value) in (int, float, bool, type(None)) and type(key) is str:
            node = AnyNode(value, key, config)
        elif type(value) is str and type(key) is str and "${" not in value and "???" not in value:
            node = AnyNode(value, key, config)
        elif isinstance(config, ListConfig):
            config.append(value)
            continue
        else:
            config[key] = value
            continue
        if isinstance(content, dict):
            content[key] = node
        else:
            content.append(node)
