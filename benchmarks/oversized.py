"""Input past each limit, and the words that must name the limit. The tests use it too."""

import io
import json
import tarfile
from collections.abc import Callable

_CAPPED = "import resource, sys; resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))"


def capped_command(file: str) -> list[str]:
    """Python's arguments for `cfgkit convert`, with 1 GB of memory."""
    return ["-c", f"{_CAPPED}; from cfgkit.cli import main; sys.exit(main())", "convert", file]


def _archive(size: int) -> bytes:
    stream, member = io.BytesIO(), tarfile.TarInfo("model_config.yaml")
    member.size = size
    with tarfile.open(fileobj=stream, mode="w:gz", compresslevel=1) as archive:
        archive.addfile(member, io.BytesIO(b" " * size))
    return stream.getvalue()


def _doubling_aliases() -> str:
    return "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))


def _doubling_parents() -> dict[str, str | bytes]:
    parents = {f"{n}.json": json.dumps({"inherit_from": f"{n + 1}.json,{n + 1}.json"}) for n in range(25)}
    return {**parents, "25.json": "{}"}


CASES: dict[str, tuple[Callable[[], dict[str, str | bytes]], str]] = {
    "file size": (lambda: {"a.yml": b"a: 1\n" * 2**20}, "size limit"),
    "YAML nesting": (lambda: {"a.yml": "a: " + "[" * 10**5}, "nesting limit"),
    "JSON nesting": (lambda: {"a.config": '{ // a comment\n"a": ' + "[" * 10**5}, "nesting limit"),
    "YAML nodes": (lambda: {"a.yml": "a: [" + "1," * 10**6 + "]"}, "200,000 nodes"),
    "JSON nodes": (lambda: {"a.config": '{ // a comment\n"a": [' + "1," * 10**6 + "1]}"}, "200,000 nodes"),
    "lines": (lambda: {"a.config": "".join(f"k{n} 1\n" for n in range(300_000))}, "200,000 nodes"),
    "items in a line": (lambda: {"a.config": "k " + "1," * 10**6}, "200,000 nodes"),
    "aliases": (lambda: {"a.yml": _doubling_aliases()}, "200,000 nodes"),
    "an alias to itself": (lambda: {"a.yml": "a: &a [*a]"}, "refers to itself"),
    "an interpolation to itself": (lambda: {"a.yaml": "a: ${a}"}, "refers to itself"),
    "depth of bases": (lambda: {f"{n}.yml": f"_base_: {n + 1}.yml" for n in range(99)}, "depth limit"),
    "number of bases": (_doubling_parents, "1,000 files"),
    "archive member": (lambda: {"a.nemo": _archive(2**26)}, "an archive's member"),
}
