"""A module that cfgkit 0.1 pickled whole, as `torch.save(model)` does, names this class and `Means`."""


class MetricCopies:
    """Its content is dropped when the module is loaded."""
