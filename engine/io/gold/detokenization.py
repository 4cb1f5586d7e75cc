"""Puts a treebank's words back into running text, which is what the models and rules will meet."""

import re
from collections.abc import Collection, Sequence

CLOSING = re.compile(r"[,;:!?)\]%]+|\.{2,}|n't|'(s|m|re|ve|ll|d)")
_ARTICLES = ("o", "a", "os", "as")
_POINTERS = ["isto", "isso", "aquilo"] + [
    stem + ending for stem in ("el", "est", "ess", "aquel") for ending in ("e", "a", "es", "as")
]
CONTRACTIONS = {
    "pt": {
        **{("de", word): f"d{word}" for word in (*_ARTICLES, *_POINTERS)},
        **{("em", word): f"n{word}" for word in (*_ARTICLES, *_POINTERS)},
        **{("por", word): f"pel{word}" for word in _ARTICLES},
        **dict(zip((("a", word) for word in _ARTICLES), ("ao", "à", "aos", "às"), strict=True)),
    }
}


def detokenize(
    words: Sequence[str], edges: Collection[int], language: str
) -> tuple[str, list[int], list[int]]:
    """The text, and where each word starts and ends. No contraction closes over an edge."""
    contractions = CONTRACTIONS.get(language, {})
    text, starts, ends, last = "", [], [], ""
    for place, word in enumerate(words):
        if place not in edges and (whole := contractions.get((last.lower(), word))):
            word = whole.capitalize() if last[0].isupper() else whole
            text = text[: starts[-1]]
        elif text and not _touches(last, word, language):
            text += " "
        starts.append(len(text))
        text, last = text + word, word
        ends.append(len(text))
    return text, starts, ends


def _touches(last: str, word: str, language: str) -> bool:
    """A full stop stays apart from a word that it would turn into an abbreviation."""
    if word == ".":
        from spacy.util import get_lang_class

        abbreviations = get_lang_class(language).Defaults.tokenizer_exceptions
        return last[1:].isalpha() and last[-1].islower() and f"{last}." not in abbreviations
    return last == "(" or (last[-1].isalpha() and bool(CLOSING.fullmatch(word)))
