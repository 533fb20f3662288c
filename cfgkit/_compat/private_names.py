"""Private names of Hydra and OmegaConf that projects import."""

# Hydra 1.4 and OmegaConf 2.4 still have these, as `tests/compat/test_private_names.py` checks.
UNCHANGED_PRIVATE_NAMES = (
    "hydra._internal.utils.get_args",
    "hydra._internal.utils.get_args_parser",
    "hydra._internal.utils._locate",
    "omegaconf._utils.is_primitive_type_annotation",
    "omegaconf._utils.is_structured_config",
    "hydra.core.utils._flush_loggers",
    "hydra.core.utils._save_config",
)
