"""What a module's code shows about its state: where that lies, who reads it, and for how many loaders."""

from collections import deque
from typing import Any

from torch.utils.data import Dataset

from cfgkit.lightning.apart.holders import Attributes, Cell, Holder, Numbers, Variables
from cfgkit.lightning.apart.snapshots import Snapshot, attributes_of, is_in_metric, lineage, roots_of
from cfgkit.lightning.hook_code import code_of, is_users, overridden_hooks, own_hook
from cfgkit.lightning.stages import STAGES, TRANSFER_HOOKS, batch_hooks, epoch_hooks, index_position
from cfgkit.lightning.star_args import uses_the_index

# They run before the first validation, or read the state without being part of training.
_NOT_BETWEEN_VALIDATIONS = ("setup", "configure_model", "on_load_checkpoint", "on_save_checkpoint")


class ModuleCode:
    def __init__(self, module: Any, stage: str) -> None:
        self.module = module
        step = batch_hooks(stage)[0]
        self.step = code_of(module, step)
        self.batches = code_of(module, *batch_hooks(stage))
        self.ends = code_of(module, *epoch_hooks(stage)[2:])
        self.hooks = code_of(module, *batch_hooks(stage), *epoch_hooks(stage))
        own = {name for each in STAGES for name in (*batch_hooks(each), *epoch_hooks(each))}
        between = set(overridden_hooks(type(module))) - own - set(_NOT_BETWEEN_VALIDATIONS)
        self.outside = code_of(module, *sorted(between))
        others = [code_of(module, name) for name in (*batch_hooks(stage)[1:], *TRANSFER_HOOKS)]
        callbacks = [code_of(each, *batch_hooks(stage)[1:]) for each in module.trainer.callbacks]
        self._telling_apart = [each for each in others if each.tells_datasets_apart]
        self._callbacks_telling_apart = [each for each in callbacks if each.tells_datasets_apart]
        holding_the_index = [each.keeps_index_in for each in others] + [e.puts_index_in for e in callbacks]
        self.is_for_several = (
            self.step.tells_datasets_apart
            or any(names & self.step.loaded for names in holding_the_index)
            or any(uses_the_index(each, index_position(step)) for each in own_hook(module, step))
        )

    def replaced_outside(self) -> set[str]:
        """The attributes that training sets to a value which does not depend on the one they had."""
        outside = self.outside
        scratch = (outside.stored - outside.updated) & (self.batches.stored - self.hooks.updated)
        return scratch | (outside.stored - outside.loaded)

    def is_kept_by_the_module(self, cell: Cell) -> bool:
        """Whether it belongs to a batch hook that tells the datasets apart, beside a step that does not."""
        name = attributes_of(cell)[-1]
        keepers = self._telling_apart + ([] if self.batches.names(name) else self._callbacks_telling_apart)
        return not self.step.names(name) and any(each.names(name) for each in keepers)

    def collected(self) -> set[str]:
        """The attributes in which the steps may collect something, even if no batch has had anything."""
        values = vars(self.module)
        empty = {
            name
            for name in self.batches.loaded
            if isinstance(values.get(name), list | dict | set | deque) and not values[name]
        }
        return {name for name in self.batches.stored | empty if self.ends.names(name)}

    def is_read(self, cell: Cell) -> bool:
        names = attributes_of(cell)
        if is_in_metric(cell):
            return "compute" in self.hooks.loaded and self.hooks.may_reach(names[-1])
        if names[0] in self.hooks.loaded or names[0] in self.hooks.variables:
            return True
        if any(isinstance(holder, Attributes) for holder, _ in lineage(cell)):  # such as a meter's total
            return self.ends.names(names[-1])
        return len(names) == 1 and self.hooks.uses_getattr

    def snapshot(self, flat: set[Holder]) -> Snapshot:
        return Snapshot([*roots_of(self.module), *self._other_roots()], flat=flat)

    def _other_roots(self) -> list[Holder]:
        """State beside the module counts where the steps and the epoch's end both refer to it."""
        both = {name for name in self.batches.loaded | self.batches.stored if self.ends.names(name)}
        roots: list[Holder] = [
            Variables(cls, sorted(both & vars(cls).keys()))
            for cls in type(self.module).__mro__
            if is_users(cls)
        ]
        homes: dict[int, Variables] = {}
        for name, home in self.batches.variables.items():
            if self.ends.variables.get(name) is home:
                variables = homes.setdefault(id(home), Variables(home, []))
                variables.names.append(name)
        if "datamodule" in both and (datamodule := self.module.trainer.datamodule) is not None:
            roots.append(Attributes(datamodule, "datamodule", (roots[0], "datamodule")))
        if "trainer" in both:
            own = both & (self.hooks.stored | self.outside.stored) - {"should_stop"}
            roots.append(Variables(self.module.trainer, sorted(own)))
        for name, each in self.module.named_parameters(recurse=False):
            if name in both and not each.requires_grad:  # a counter that is saved with the weights
                roots.append(Numbers(each, name, (roots[0], name)))
        return [*roots, *homes.values(), *self._training_settings(whole_datamodule="datamodule" in both)]

    def _training_settings(self, *, whole_datamodule: bool) -> list[Holder]:
        """An epoch's end may make the training data harder, which must happen once."""
        trainer = self.module.trainer
        owners = [each for name, each in vars(self.module).items() if self.ends.names(name)]
        if "train_dataloader" in self.ends.loaded:
            owners.append(getattr(trainer.train_dataloader, "dataset", None))
        reached = "datamodule" in self.ends.loaded and trainer.datamodule is not None
        owners += vars(trainer.datamodule).values() if reached else ()
        owners = [each for each in owners if isinstance(each, Dataset)]
        owners += [trainer.datamodule] if reached and not whole_datamodule else []
        return [
            Variables(
                owner, [name for name, each in vars(owner).items() if isinstance(each, int | float | str)]
            )
            for owner in owners
        ]
