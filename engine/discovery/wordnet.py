"""Distances between English words in an installed WordNet, read in place from its database."""

import os
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from ...dsl.diagnostics import AspectryError

PLACES = ("/usr/share/wordnet", "/usr/local/WordNet-3.0/dict", "~/nltk_data/corpora/wordnet")
PARTS = {"n": "noun", "v": "verb", "a": "adj"}
SENSES = 3  # of each part of speech. WordNet lists the commonest first.
REACH = 2  # the links followed from each word

# Pointers to a hypernym, a derived form, a similar adjective and an attribute: see wndb(5).
_LINK = re.compile(r" [@+&=] (\d{8}) ([nva]) ")

Synset = tuple[str, int]  # a part of speech, and an offset into its data file


class WordNet:
    def __init__(self, folder: Path) -> None:
        self._index, self._data = (
            {part: (folder / f"{kind}.{name}").read_text("latin-1") for part, name in PARTS.items()}
            for kind in ("index", "data")
        )
        self._reach = cache(self._measure_reach)

    def distance(self, first: str, second: str) -> float:
        """The fewest links between their senses: 0 for synonyms, infinite beyond reach."""
        near, far = self._reach(first), self._reach(second)
        return min((near[s] + far[s] for s in near.keys() & far.keys()), default=float("inf"))

    def _measure_reach(self, word: str) -> dict[Synset, int]:
        steps = dict.fromkeys(self._senses(word), 0)
        for step in range(REACH):
            for part, offset in [synset for synset in steps if steps[synset] == step]:
                line = _line(self._data[part], offset).partition("|")[0]
                for target, kind in _LINK.findall(line):
                    steps.setdefault((kind, int(target)), step + 1)
        return steps

    def _senses(self, word: str) -> Iterator[Synset]:
        for part, index in self._index.items():
            if start := index.find(f"\n{word} {part} ") + 1:
                fields = _line(index, start).split()
                yield from ((part, int(offset)) for offset in fields[-int(fields[2]) :][:SENSES])


def _line(text: str, start: int) -> str:
    return text[start : text.index("\n", start)]


def wordnet_folder() -> Path | None:
    """The folder in WordNet's own variable, WNSEARCHDIR, or else one of the usual ones."""
    named = os.environ.get("WNSEARCHDIR")
    folders = (Path(place).expanduser() for place in ([named] if named else PLACES))
    return next((folder for folder in folders if (folder / "data.noun").is_file()), None)


def open_wordnet() -> WordNet:
    if not (folder := wordnet_folder()):
        raise AspectryError(
            "The paper's method groups keywords with WordNet, which was not found.\n"
            'Install it ("apt-get install wordnet-base"), or name the folder of its data.noun in'
            " WNSEARCHDIR. The default method needs no WordNet."
        )
    return WordNet(folder)
