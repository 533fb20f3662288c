"""Lightning modules put together from the ways in which people keep scores."""

import textwrap
from collections import defaultdict

RESET_IN = [
    "on_validation_epoch_end",
    "on_validation_epoch_start",
    "on_validation_start",
    "on_validation_end",
    "on_train_epoch_start",
]
# X is the attribute and the metric's name, and `v` holds a batch's values. RESET stands for one of RESET_IN.
FOR_ONE_LOADER = {
    "list": {"init": "self.X = []", "step": "self.X.append(v)", "end": "self.log('X', torch.cat(self.X).median())", "RESET": "self.X.clear()"},
    "new list": {"init": "self.X = []", "step": "self.X = [*self.X, v]", "end": "self.log('X', torch.cat(self.X).std())", "RESET": "self.X = []"},
    "counter": {"init": "self.X = 0", "step": "self.X += len(v)", "end": "self.log('X', float(self.X))", "RESET": "self.X = 0"},
    "tensor": {"init": "self.X = torch.zeros(2)", "step": "self.X[0] += v.sum(); self.X[1] += len(v)", "end": "self.log('X', self.X[0] / self.X[1])", "RESET": "self.X.zero_()"},
    "buffer": {"init": "self.register_buffer('X', torch.zeros(()))", "step": "self.X += v.sum()", "end": "self.log('X', self.X.clone())", "RESET": "self.X.zero_()"},
    "array": {"init": "self.X = numpy.zeros(2)", "step": "self.X[batch_idx % 2] += float(v.sum())", "end": "self.log('X', float(self.X[0] - self.X[1]))", "RESET": "self.X[:] = 0"},
    "dict of lists": {"init": "self.X = defaultdict(list)", "step": "self.X['v'].extend(v.tolist())", "end": "self.log('X', max(self.X['v']))", "RESET": "[each.clear() for each in self.X.values()]"},
    "set": {"init": "self.X = set()", "step": "self.X.update(v.tolist())", "end": "self.log('X', sum(sorted(self.X)))", "RESET": "self.X.clear()"},
    "meter": {"init": "self.X = Meter()", "step": "self.X.add(v)", "end": "self.log('X', self.X.total / self.X.count)", "RESET": "self.X.__init__()"},
    "metrics in a dict": {"init": "self.X = {'m': MeanMetric(), 's': SumMetric()}", "step": "[m.update(v) for m in self.X.values()]", "end": "self.log_dict({'X' + k: m.compute() for k, m in self.X.items()})", "RESET": "[m.reset() for m in self.X.values()]"},
    "computed metric": {"init": "self.X = CatMetric()", "step": "self.X.update(v)", "end": "self.log('X', self.X.compute().median())", "RESET": "self.X.reset()"},
    "by getattr": {"init": "self.val_X = []", "step": "getattr(self, 'val' + '_X').append(v)", "end": "self.log('X', torch.cat(getattr(self, 'val' + '_X')).mean())", "RESET": "self.val_X.clear()"},
    "in a submodule": {"init": "self.X = torch.nn.Identity(); self.X.seen = []", "step": "self.X.seen.append(v)", "end": "self.log('X', torch.cat(self.X.seen).sum())", "RESET": "self.X.seen.clear()"},
    "in the batch hook": {"init": "self.X = []", "batch_end": "self.X.append(outputs)", "end": "self.log('X', torch.cat(self.X).mean())", "RESET": "self.X.clear()"},
    "global": {"top": "X = []", "init": "X.clear()", "step": "X.append(v)", "end": "self.log('X', torch.cat(X).mean()); X.clear()"},
    "logged number": {"step": "self.log('X', v.mean(), on_step=True, on_epoch=True)"},
    "logged metric": {"init": "self.X = MeanMetric()", "step": "self.X(v); self.log('X', self.X)"},
    "metric logged at the end": {"init": "self.X = MeanMetric()", "step": "self.X.update(v)", "end": "self.log('X', self.X)"},
    "collection": {"init": "self.X = MetricCollection({'X1': SumMetric(), 'X2': SumMetric(), 'X3': MaxMetric()})", "step": "self.X.update(v); self.log_dict(self.X)"},
    "made in the step": {"step": "self.X = getattr(self, 'X', None) or SumMetric(); self.X.update(v); self.log('X', self.X, metric_attribute='X')"},
    "best metric": {"init": "self.X, self.X_best = MeanMetric(), MinMetric()", "step": "self.X(v); self.log('X', self.X)", "end": "self.X_best(self.X.compute()); self.log('X_best', self.X_best.compute())", "on_train_start": "self.X.reset(); self.X_best.reset()"},
    "best number": {"init": "self.X_best = float('inf')", "step": "self.log('X', v.mean())", "end": "self.X_best = min(self.X_best, float(self.trainer.callback_metrics['X'])); self.log('X_best', self.X_best)"},
    "history": {"init": "self.X, self.X_all = [], []", "step": "self.X.append(v)", "end": "self.X_all.append(torch.cat(self.X).mean()); self.X.clear(); self.log('X', sum(self.X_all))"},
    "never reset": {"init": "self.X = 0.0", "step": "self.X += float(v.sum())", "end": "self.log('X', self.X)"},
    "shared with training": {"init": "self.X = []", "train": "self.X.append(v.detach())", "step": "self.X.append(v)", "end": "self.log('X', torch.cat(self.X).mean())"},
    "last value": {"train": "self.X = v.detach()", "step": "self.X = v", "end": "self.log('X', self.X.mean())"},
    "random": {"init": "self.X = torch.Generator().manual_seed(1)", "step": "self.log('X', torch.rand((), generator=self.X))"},
}  # fmt: skip
# `i` is the loader's index. Each is right in plain Lightning.
FOR_SEVERAL_LOADERS = {
    "module list": {"init": "self.X = torch.nn.ModuleList(SumMetric() for _ in range(3))", "step": "self.X[i].update(v)", "end": "self.log_dict({f'X{k}': m.compute() for k, m in enumerate(self.X)})", "RESET": "[m.reset() for m in self.X]"},
    "module dict": {"init": "self.X = torch.nn.ModuleDict({k: MeanMetric() for k in 'pqr'})", "step": "self.X['pqr'[i]].update(v)", "end": "[self.log('X' + k, m) for k, m in self.X.items()]"},
    "logged and read": {"init": "self.X = torch.nn.ModuleList(MeanMetric() for _ in range(3))", "step": "self.X[i](v); self.log(f'X{i}', self.X[i], add_dataloader_idx=False)", "end": "self.log('X', sum(m.compute() for m in self.X))"},
    "lists": {"init": "self.X = defaultdict(list)", "step": "self.X[i].append(v)", "end": "self.log_dict({f'X{k}': torch.cat(each).median() for k, each in self.X.items()})", "RESET": "self.X.clear()"},
    "pooled list": {"init": "self.X = []", "step": "self.X.append(v + i)", "end": "self.log('X', torch.cat(self.X).mean())", "RESET": "self.X.clear()"},
    "pooled metric": {"init": "self.X = MeanMetric()", "step": "self.X.update(v + i)", "end": "self.log('X', self.X.compute())", "RESET": "self.X.reset()"},
    "only the last": {"init": "self.X = MaxMetric()", "step": "i == 2 and self.X.update(v)", "end": "self.log('X', self.X.compute())"},
    "logged number": {"step": "self.log('X', v.mean() + i)", "end": "self.trainer.sanity_checking or self.log('X_second', self.trainer.callback_metrics['X/dataloader_idx_1'])"},
}  # fmt: skip
_HEADER = """
from collections import defaultdict
import numpy, torch
from torchmetrics import *

class Meter:
    __slots__ = ("total", "count")
    def __init__(self): self.total, self.count = 0.0, 0
    def add(self, v): self.total, self.count = self.total + float(v.sum()), self.count + len(v)
"""


def source_of(habits, random):
    lines = defaultdict(list)
    for number, habit in enumerate(habits):
        for place, line in habit.items():
            # Only a hook that runs after the end, or before the next steps, can reset.
            place = random.choice(RESET_IN) if place == "RESET" else place
            lines["end" if place == RESET_IN[0] else place].append(line.replace("X", f"x{number}"))
    is_for_several = any(habit in FOR_SEVERAL_LOADERS.values() for habit in habits)
    index = ", dataloader_idx=0" if is_for_several or random.random() < 0.5 else ""
    methods = {
        "__init__(self)": ["super().__init__()", "self.weight = torch.nn.Parameter(torch.ones(()))", *lines["init"]],
        "configure_optimizers(self)": ["return torch.optim.SGD(self.parameters(), lr=0.25)"],
        "training_step(self, batch)": ["v = batch * self.weight", *lines["train"], "return (self.weight - 3) ** 2"],
        f"validation_step(self, batch, batch_idx{index})": ["v = batch * self.weight", *["i = dataloader_idx"] * is_for_several, *lines["step"], "return v"],
        f"on_validation_batch_end(self, outputs, batch, batch_idx{index})": lines["batch_end"],
        "on_validation_epoch_end(self)": lines["end"],
        **{f"{hook}(self)": lines[hook] for hook in (*RESET_IN[1:], "on_train_start")},
    }  # fmt: skip
    body = "".join(
        f"def {head}:\n    " + "\n    ".join(each) + "\n" for head, each in methods.items() if each
    )
    return "\n".join([_HEADER, *lines["top"], "class Model(Base):", textwrap.indent(body, "    ")])


def class_of(source, *bases):
    names = {"Base": type("Base", bases, {"__module__": "generated"}), "__name__": "generated"}
    exec(source, names)
    return names["Model"]
