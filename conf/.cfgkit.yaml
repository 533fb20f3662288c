# These configs are written as for Hydra 0.11. cfgkit converts them each time that Hydra reads them.
from: hydra-0.11
