from cfgkit._compat.differences import HYDRA_1_4


def initialize_options():
    """Keywords with which `hydra.initialize` and its siblings give no warning."""
    return {} if HYDRA_1_4 else {"version_base": "1.3"}
