"""A hook that runs once for each dataset must still act on training only once."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

import torch
import wrapt

from cfgkit.datasets.items import Datasets, monitored_scores, weights_of
from cfgkit.errors import CfgkitError
from cfgkit.lightning.apart.holders import ABSENT, checksum, equal


class SideEffects:
    """For one hook. Only its last call, which is the monitored dataset's, has its full effect."""

    def __init__(self, module: Any, hook: str, datasets: Datasets, held: list[Any]) -> None:
        """`held` are the optimizers and schedulers that the module has as attributes."""
        self._module, self._hook, self._datasets = module, hook, datasets
        trainer = module.trainer
        found = [*held, *trainer.optimizers, *(each.scheduler for each in trainer.lr_scheduler_configs)]
        if trainer.optimizers:
            wrappers = module.optimizers()
            found += wrappers if isinstance(wrappers, list) else [wrappers]
        self._stepped = list({id(each): each for each in found}.values())
        # For each scheduler, the score with which each dataset would have stepped it.
        self._scores: dict[int, dict[str, dict[str, Any]]] = defaultdict(dict)

    @contextmanager
    def withheld(self, name: str, prefix: str | None) -> Iterator[None]:
        """`prefix` is for what goes straight to a logger. None leaves that alone."""
        trainer, weights = self._module.trainer, self._weights()
        groups = [(group, _settings(group)) for each in trainer.optimizers for group in each.param_groups]
        group_counts = [(each, len(each.param_groups)) for each in trainer.optimizers]
        trained = [(each, each.requires_grad) for each in self._module.parameters()]
        should_stop, loggers = trainer.should_stop, trainer.loggers
        with ExitStack() as stack:
            for each in self._stepped:
                stack.enter_context(_step_replaced(each, partial(self._note, each, name)))
            if prefix is not None:
                trainer.loggers = [_LoggerOfOtherDataset(each, prefix) for each in loggers]
            try:
                yield
            finally:
                trainer.should_stop, trainer.loggers = should_stop, loggers
                for group, settings in groups:
                    group.update(settings)
                for optimizer, count in group_counts:
                    del optimizer.param_groups[count:]
                for parameter, is_trained in trained:
                    if parameter.requires_grad != is_trained:
                        parameter.requires_grad = is_trained
        if changed := [key for key, value in self._weights().items() if not equal(value, weights.get(key))]:
            raise CfgkitError(
                f"{self._hook} changes these weights, and would do so once for each dataset",
                "move that to a hook that reads no scores, or loop over self.each_dataset() there",
                key=changed[0],
            )

    @contextmanager
    def allowed(self, name: str) -> Iterator[None]:
        """Where an average is monitored, a scheduler that is given a score gets the average."""
        with ExitStack() as stack:
            for each in self._stepped:
                if weights_of(self._datasets) and self._scores.get(id(each)):
                    stack.enter_context(
                        _step_replaced(each, partial(self._step_by_mean, each, name, each.step))
                    )
            yield

    def _note(self, stepped: Any, name: str, *args: Any, **options: Any) -> None:
        score = args[0] if args else options.get("metrics")
        if score is not None and not callable(score):
            self._scores[id(stepped)][name] = {"score": score}

    def _step_by_mean(
        self, stepped: Any, name: str, step: Callable[..., Any], *args: Any, **options: Any
    ) -> None:
        self._note(stepped, name, *args, **options)
        options.pop("metrics", None)
        step(monitored_scores(self._datasets, self._scores[id(stepped)])["score"], *args[1:], **options)

    def _weights(self) -> dict[str, Any]:
        parameters = self._module.named_parameters()
        return {
            name: checksum(each)
            for name, each in parameters
            if type(each) is torch.nn.Parameter and not each.is_meta
        }


def _settings(group: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in group.items() if key != "params"}


@contextmanager
def _step_replaced(stepped: Any, step: Callable[..., Any]) -> Iterator[None]:
    own = vars(stepped).get("step", ABSENT)  # a scheduler has put its own on the optimizer
    vars(stepped)["step"] = step
    try:
        yield
    finally:
        del vars(stepped)["step"]
        if own is not ABSENT:
            vars(stepped)["step"] = own


class _Muted(wrapt.ObjectProxy):  # type: ignore[type-arg]
    """The plain names in a tracker are the monitored dataset's, so the others send nothing there."""

    def __getattr__(self, name: str) -> Any:
        value = getattr(self.__wrapped__, name)
        return (
            (lambda *_, **__: None)
            if name.startswith(("log", "add_", "track")) and callable(value)
            else value
        )


class _LoggerOfOtherDataset(_Muted):
    def __init__(self, logger: Any, prefix: str) -> None:
        super().__init__(logger)
        self._self_prefix = prefix

    @property
    def experiment(self) -> Any:
        return _Muted(self.__wrapped__.experiment)

    def log_metrics(self, metrics: dict[str, Any], *args: Any, **options: Any) -> None:
        self.__wrapped__.log_metrics(
            {self._self_prefix + key: value for key, value in metrics.items()}, *args, **options
        )
