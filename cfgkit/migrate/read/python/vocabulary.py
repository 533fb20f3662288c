"""Which files have a word in their text, so that a search for a name need not go through all of them."""

from collections import defaultdict
from collections.abc import Sequence

from cfgkit.migrate.read.python.module import Module

# Bytes split several times as fast as a regular expression finds words. Those above 127 may be letters.
_ONLY_WORDS = bytes(
    code if code > 127 or chr(code).isalnum() or chr(code) == "_" else 32 for code in range(256)
)


class Vocabulary:
    def __init__(self, modules: Sequence[Module]) -> None:
        self._modules: dict[bytes, list[Module]] = defaultdict(list)
        for module in modules:
            for word in set(module.text.encode(errors="replace").translate(_ONLY_WORDS).split()):
                self._modules[word].append(module)

    def modules_with(self, word: str) -> list[Module]:
        return self._modules.get(word.encode(errors="replace"), [])
