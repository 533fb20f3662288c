"""Which files have a word in their text, so that a search for a name need not go through all of them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from cfgkit.migrate.read.python.module import Module

# Bytes split several times as fast as a regular expression finds words. Those above 127 may be letters.
_ONLY_WORDS = bytes(
    code if code > 127 or chr(code).isalnum() or chr(code) == "_" else 32 for code in range(256)
)


class Vocabulary:
    def __init__(self, modules: Sequence[Module]) -> None:
        self._all = modules
        self._modules: dict[bytes, list[Module]] = defaultdict(list)
        for module in modules:
            for word in set(_words_in(module.text)):
                self._modules[word].append(module)
        self._words = b" ".join([b"", *self._modules, b""])

    def modules_with(self, word: str) -> list[Module]:
        return self._modules.get(word.encode(errors="replace"), [])

    def modules_mentioning(self, text: str) -> list[Module]:
        """Also as part of a longer word. The list of words is much shorter to search than the files are."""
        piece = max(_words_in(text), key=len, default=None)
        near = (
            {module for word in self._words_holding(piece) for module in self._modules[word]}
            if piece
            else None
        )
        return [module for module in self._all if (near is None or module in near) and text in module.text]

    def _words_holding(self, piece: bytes) -> Iterator[bytes]:
        end = 0
        while (found := self._words.find(piece, end)) >= 0:
            end = self._words.index(b" ", found)
            yield self._words[self._words.rindex(b" ", 0, found) + 1 : end]


def _words_in(text: str) -> list[bytes]:
    return text.encode(errors="replace").translate(_ONLY_WORDS).split()
