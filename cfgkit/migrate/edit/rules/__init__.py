"""The rules for Python code and command lines. The YAML rules are in `cfgkit.legacy.rules`."""
