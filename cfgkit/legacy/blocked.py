"""The callables that Hydra 1.4 refuses to run from a config. These are the ones that a project might name."""

_NAMES = {
    "builtins": "__import__ compile eval exec exit filter locals map quit str.format str.format_map vars",
    "cloudpickle": "load loads",
    "ctypes": "CDLL cdll.LoadLibrary",
    "dataclasses": "make_dataclass",
    "dill": "load loads",
    "functools": "cache lru_cache partialmethod reduce wraps",
    "hydra.utils": "call instantiate",
    "importlib": "import_module",
    "itertools": "accumulate dropwhile filterfalse groupby starmap takewhile",
    "logging": "Formatter",
    "marshal": "load loads",
    "operator": "attrgetter contains delitem getitem itemgetter methodcaller setitem",
    "os": "chdir chmod chown kill popen putenv remove removedirs rename replace rmdir system unlink unsetenv",
    "pickle": "Unpickler load loads",
    "runpy": "run_module run_path",
    "shutil": "chown move rmtree",
    "subprocess": "Popen call check_call check_output getoutput getstatusoutput run",
    "timeit": "repeat timeit",
    "typing": "get_type_hints",
    "unittest.mock": "MagicMock Mock patch",
}
BLOCKED = frozenset(f"{module}.{name}" for module, names in _NAMES.items() for name in names.split())
# These run while an app has no whitelist, and no whitelist can name them.
NEVER_ALLOWED = frozenset(f"builtins.{name}" for name in ("getattr", "setattr", "hasattr", "delattr"))
_FAMILIES = (
    "gc.",
    "inspect.",
    "logging.config.",
    "os.exec",
    "os.spawn",
    "pdb.",
    "pydoc.",
    "shelve.",
    "yaml.",
)


def is_blocked(target: str) -> bool:
    return target in BLOCKED or (target.startswith(_FAMILIES) and not target.startswith("yaml.safe_"))
