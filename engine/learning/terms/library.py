"""What the library knows of a word before any gold data is read."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from functools import cache

from ....dsl.model import OWNED_KINDS, Aspect, fold_word
from ....kb.packs.catalogue import packs_of, shipped_file

IN_USE = 0.12  # the share of an aspect's words that the texts must use, for the rest to be offered
UNMET = 0.4  # how often an unmet word is expected, if all of its aspect's other words were met
_OPINIONS = "complaints", "praise", "good", "bad"


def offer_entries(language: str, used: Collection[str]) -> dict[str, float]:
    """The entries of the aspects that some texts speak of, and how often to expect each."""
    offers: dict[str, float] = {}
    for _, aspect in _list_aspects(language):
        entries = set(map(fold_word, aspect.words(*OWNED_KINDS, *_OPINIONS)))
        words = [entry for entry in entries if " " not in entry]
        if (share := (sum(word in used for word in words) - 1) / (len(words) + 2)) >= IN_USE:
            offers |= {entry: max(offers.get(entry, 0), share * UNMET) for entry in entries}
    return offers


@cache
def describe_entries(language: str) -> Mapping[str, Mapping[str, float]]:
    """Each entry's features: the kinds of list, the files and the aspects that hold it."""
    places = defaultdict[str, set[tuple[str, ...]]](set)
    for pack in packs_of(language).values():
        for word in pack.subjects:
            places[word] |= {("subject",), ("subject", pack.name)}
    for stem, aspect in _list_aspects(language):
        for role, entry in _list_roles(aspect):
            places[entry] |= {(role,), (role, stem)}
            if role != "part":
                places[entry].add((stem, aspect.name, "keyword" if role == "keyword" else "other"))
    features = {}
    for entry, own in places.items():  # a word of many aspects must not outweigh its vectors
        alike = Counter(len(place) for place in own if place[1:])
        features[entry] = {" ".join(place): (alike[len(place)] or 1) ** -0.5 for place in own}
    return features


def _list_roles(aspect: Aspect) -> Iterator[tuple[str, str]]:
    yield from (("clue", fold_word(entry)) for entry in aspect.clues)
    yield from (("opinion", fold_word(entry)) for entry in aspect.words(*_OPINIONS))
    for entry in map(fold_word, aspect.keywords):
        yield "keyword", entry
        yield from (("part", word) for word in entry.split() if word != entry)


def _list_aspects(language: str) -> Iterator[tuple[str, Aspect]]:
    packs = (pack for pack in packs_of(language).values() if pack.library)
    for stem in sorted({stem for pack in packs for stem in pack.stems}):
        definitions = shipped_file(language, stem).definitions
        yield from ((stem, each) for each in definitions if isinstance(each, Aspect))
