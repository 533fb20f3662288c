"""What PaddleSeg's loader derives after it has read a config."""

import copy
import warnings
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from omegaconf import DictConfig, OmegaConf, flag_override

from cfgkit.errors import CfgkitError, CfgkitWarning, printable
from cfgkit.syntax.resolving import own_errors

_DATASETS, _LOSSES = ("train_dataset", "val_dataset"), ("loss", "distill_loss")
_DECAYS = {"poly": "PolynomialDecay", "piecewise": "PiecewiseDecay", "stepdecay": "StepDecay"}
_PLAIN_DATASET = "Dataset"  # takes from its config what the others have as constants


class _Source(NamedTuple):
    name: str
    value: Any
    written: Any  # an interpolation, where the value stands in the config


def complete_paddleseg(
    cfg: Any, registry: Mapping[str, Any] | None = None, *, old: bool = False
) -> DictConfig:
    """A copy of a whole config with what PaddleSeg derives filled in; with `old`, as PaddleRS derives it.

    `registry` has the dataset classes, for their `NUM_CLASSES`, `IGNORE_INDEX` and `IMG_CHANNELS`.
    """
    if not isinstance(cfg, DictConfig | dict):
        raise CfgkitError(f"a {type(cfg).__name__} is no config", "pass what cfgkit.load gives")
    if not isinstance(registry, Mapping | None):
        raise CfgkitError(f"{registry!r} is no registry", "pass a cfgkit.Registry")
    with own_errors():
        config = copy.deepcopy(cfg) if isinstance(cfg, DictConfig) else OmegaConf.create(cfg)
    with own_errors(), flag_override(config, ["struct", "readonly"], [False, False]):
        for name in _LOSSES:
            _repeat_loss(config, name)
        _name_optimizer(_section(config, "optimizer"), old)
        _replace_learning_rate(config)
        _complete_scheduler(config, old)
        _share_dataset_facts(config, registry or {}, old)
    return config


def _section(config: DictConfig, key: str) -> Any:
    section = OmegaConf.select(config, key)
    if section is not None and not isinstance(section, DictConfig):
        raise CfgkitError("is no mapping", "give it a `type` and its settings", key=key)
    if section is not None and OmegaConf.is_config(section.get("type")):
        raise CfgkitError("is no name", "name one class", key=f"{key}.type")
    return {} if section is None else section


def _reference(key: str, holder: str) -> str:
    """Relative, so that it holds where the config is part of a larger one."""
    return "${" + "." * len(holder.split(".")) + key + "}"


def _repeat_loss(config: DictConfig, name: str) -> None:
    types, coef = (_section(config, name).get(key) for key in ("types", "coef"))
    if not OmegaConf.is_list(types) or not OmegaConf.is_list(coef):
        if _section(config, name):
            raise CfgkitError("needs the lists `types` and `coef`", "add them", key=name)
    elif len(types) == 1 and coef:
        types.extend(["${.0}"] * (len(coef) - 1))
    elif len(types) != len(coef):
        problem = f"{name}.types has {len(types)} entries, and {name}.coef has {len(coef)}"
        raise CfgkitError(problem, "give one type, or one for each coefficient")


def _name_optimizer(optimizer: Any, old: bool) -> None:
    if old and optimizer.get("type") == "sgd":
        optimizer.setdefault("momentum", 0.9)
    if optimizer.get("type") in ("sgd", "SGD"):
        optimizer.type = "Momentum" if "momentum" in optimizer else "SGD"
    elif optimizer.get("type") == "adam":
        optimizer.type = "Adam"


def _replace_learning_rate(config: DictConfig) -> None:
    form = config.get("learning_rate")
    if not isinstance(form, DictConfig):
        return
    if scheduler := _section(config, "lr_scheduler"):
        if "learning_rate.value}" in str(scheduler):  # filled in before
            return
        if "value" in form:
            raise CfgkitError("learning_rate.value and lr_scheduler both set the rate", "remove one of them")
        message = "learning_rate has no effect beside lr_scheduler, and had none in PaddleSeg"
        warnings.warn(message, CfgkitWarning, stacklevel=3)
        return
    if "value" not in form:
        raise CfgkitError("has no `value`", "give the rate there", key="learning_rate")
    decay = _section(config, "learning_rate.decay")
    if (kind := decay.get("type", "poly")) not in _DECAYS:
        raise CfgkitError(f"cannot be {kind!r}", f"use {', '.join(_DECAYS)}", key="learning_rate.decay.type")
    sources = {"values" if kind == "piecewise" else "learning_rate": "value"}
    sources.update((str(key), f"decay.{key}") for key in decay if key != "type")
    settings = {
        key: _reference(f"learning_rate.{source}", "lr_scheduler.key") for key, source in sources.items()
    }
    defaults = {"power": 0.9, "end_lr": 0} if kind == "poly" else {}  # only the old loader read this form
    config.lr_scheduler = {"type": _DECAYS[kind], **defaults, **settings}


def _complete_scheduler(config: DictConfig, old: bool) -> None:
    scheduler = _section(config, "lr_scheduler")
    if "warmup_iters" in scheduler and "warmup_start_lr" not in scheduler:
        raise CfgkitError("lr_scheduler.warmup_iters needs lr_scheduler.warmup_start_lr", "add it")
    if scheduler.get("type") != _DECAYS["poly"]:
        return
    if "decay_steps" not in scheduler:
        iters, warmup = config.get("iters"), 0 if old else scheduler.get("warmup_iters", 0)
        if not isinstance(iters, int) or not isinstance(warmup, int):
            raise CfgkitError(
                "lr_scheduler.decay_steps comes from iters and warmup_iters", "make them integers"
            )
        # OmegaConf cannot subtract.
        scheduler.decay_steps = "${..iters}" if old or (iters > 0 and not warmup) else max(iters - warmup, 1)
    if old:
        scheduler.setdefault("end_lr", 0)
        scheduler.setdefault("power", 0.9)


def _share_dataset_facts(config: DictConfig, registry: Mapping[str, Any], old: bool) -> None:
    model = _section(config, "model")
    backbone = "model.backbone" if isinstance(model.get("backbone"), DictConfig) else "model"
    plain = [name for name in _DATASETS if _section(config, name).get("type") == _PLAIN_DATASET]
    losses = [f"{loss}.ignore_index" for name in _LOSSES for loss in _losses(config, f"{name}.types", old)]
    for key, receivers in (
        ("num_classes", [f"{name}.num_classes" for name in (["model", *plain] if model else plain)]),
        ("ignore_index", losses),
        ("img_channels", [f"{backbone}.in_channels"] if model else []),
    ):
        sources = list(_dataset_sources(config, registry, key))
        given = [each for each in receivers if OmegaConf.select(config, each) is not None]
        if key == "num_classes" or sources:
            sources += [_Source(each, OmegaConf.select(config, each), None) for each in given]
        for other in [] if old and key == "num_classes" else sources[1:]:
            if other.value != sources[0].value:
                problem = f"{sources[0].name} is {sources[0].value}, and {other.name} is {other.value}"
                raise CfgkitError(problem, "make them agree")
        for receiver in (each for each in receivers if each not in given):
            if sources:
                source = sources[0]
                value = _reference(source.name, receiver) if source.written is None else source.written
                OmegaConf.update(config, receiver, value, force_add=True)
            elif key != "img_channels" and (unknown := _unknown_dataset(config, registry)):
                message = f"{receiver} is not filled in: pass a registry that has {unknown}"
                warnings.warn(printable(message), CfgkitWarning, stacklevel=3)


def _losses(config: DictConfig, key: str, old: bool) -> Iterator[str]:
    entries = OmegaConf.select(config, key)
    for index in range(len(entries) if OmegaConf.is_list(entries) else 0):
        if not OmegaConf.is_interpolation(entries, index):
            if _section(config, f"{key}.{index}").get("type") != "MixedLoss":
                yield f"{key}.{index}"
            elif not old:
                yield from _losses(config, f"{key}.{index}.losses", old)


def _dataset_sources(config: DictConfig, registry: Mapping[str, Any], key: str) -> Iterator[_Source]:
    for name in _DATASETS:
        dataset = _section(config, name)
        kind = dataset.get("type")
        if dataset.get(key) is not None:
            yield _Source(f"{name}.{key}", dataset[key], None)
        if (
            kind != _PLAIN_DATASET
            and (constant := getattr(registry.get(kind), key.upper(), None)) is not None
        ):
            yield _Source(f"{kind}.{key.upper()} of {name}.type", constant, constant)


def _unknown_dataset(config: DictConfig, registry: Mapping[str, Any]) -> str | None:
    kinds = (_section(config, name).get("type") for name in _DATASETS)
    return next((str(kind) for kind in kinds if kind not in (None, _PLAIN_DATASET, *registry)), None)
