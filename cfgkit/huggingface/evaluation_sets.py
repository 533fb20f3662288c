"""Named evaluation sets in Hugging Face's `Trainer`."""

import math
import re
from typing import Any

from transformers import TrainerCallback

from cfgkit.datasets.items import Datasets, describe_monitored, monitored_scores, weights_of
from cfgkit.errors import CfgkitError


def monitor_datasets(trainer: Any, datasets: Datasets) -> None:
    """Give the plain names, such as `eval_loss`, the scores of the monitored dataset or of the mean."""
    if not isinstance(trainer.eval_dataset, dict) or set(trainer.eval_dataset) != set(datasets.names):
        problem = "the Trainer's eval_dataset is no dict with one set for each name"
        raise CfgkitError(problem, f"pass a dict with the keys {datasets.names}")
    # It comes first, so that early stopping finds the plain names.
    trainer.callback_handler.callbacks.insert(0, _PlainNames(trainer, datasets))


class _PlainNames(TrainerCallback):
    """The Trainer reports one set at a time, and returns what the reports hold after the callbacks."""

    def __init__(self, trainer: Any, datasets: Datasets) -> None:
        self._trainer, self._datasets = trainer, datasets
        self._scores: dict[str, dict[str, Any]] = {}

    def on_train_begin(self, args: Any, state: Any, control: Any, **others: Any) -> None:
        """A resumed Trainer has a best score, and its history shows whose that is."""
        key = str(args.metric_for_best_model).removeprefix("eval_")
        scores: dict[str, dict[str, Any]] = {}
        for report in state.log_history if state.best_metric is not None else ():
            for each in filter(re.compile(r"eval_.+_runtime").fullmatch, report):
                name = each.removeprefix("eval_").removesuffix("_runtime")
                scores[name] = {key: report[own]} if (own := f"eval_{name}_{key}") in report else {}
            if "eval_runtime" in report and (then := report.get(f"eval_{key}")) is not None:
                now = monitored_scores(self._datasets, scores).get(key)
                weights = weights_of(self._datasets) or {}
                has_grown = any(weight and name not in scores for name, weight in weights.items())
                if has_grown or now is None or not (math.isclose(now, then) or math.isnan(then)):
                    alike = [name for name in scores if scores[name].get(key) == then]
                    earlier = alike[0] if len(alike) == 1 else f"the scores of {', '.join(scores)}"
                    raise CfgkitError(
                        f"training has monitored {earlier} so far, and would now monitor "
                        f"{describe_monitored(self._datasets)}, which cannot be compared with that best",
                        "set the list and val_dl_idx back, or start a new run from these weights",
                    )

    def on_evaluate(self, args: Any, state: Any, control: Any, **others: Any) -> None:
        metrics, names = others["metrics"], list(self._trainer.eval_dataset)
        # Every report has its set's runtime, and a name may be the start of another.
        name = next((each for each in names if f"eval_{each}_runtime" in metrics), None)
        if name == names[0] or name is None:
            self._scores = {}
        if name is None:
            return
        prefix = f"eval_{name}_"
        self._scores[name] = {
            key.removeprefix(prefix): value for key, value in metrics.items() if key.startswith(prefix)
        }
        if len(self._scores) == len(names):
            plain = {
                f"eval_{key}": value for key, value in monitored_scores(self._datasets, self._scores).items()
            }
            metrics.update(plain)
            self._trainer.log(plain)
            self._scores = {}
