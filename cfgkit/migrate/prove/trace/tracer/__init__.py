"""The code that is put into the project's own interpreters, where it logs each use of a config.

It is copied there under another name, so it imports only itself and the standard library. It must run on
Python 3.7 and later, with any OmegaConf from 1.4 and any Hydra from 0.11. That is why its uses of their
private names are here, and not in `cfgkit._compat`.
"""
