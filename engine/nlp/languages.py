"""Language identification, with py3langid."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cache
from typing import Any

NAME = re.compile(r"\b[A-ZÀ-Ý][a-zß-ÿ]+")  # "Dr. De La Cruz" says nothing of a text's language
OPENING = 250  # characters, which are enough to tell by
SHORTEST = 15  # bytes
NO_LANGUAGE = "zxx"


def detect_language(texts: Iterable[str]) -> str | None:
    """The ISO 639 code of the language that most of the texts are in; None if there is no text."""
    votes: Counter[str] = Counter()
    for text in filter(None, texts):
        language, probability = _identifier().classify(text[:OPENING])
        # Short Portuguese is often taken for Galician, in which hardly any review is written.
        votes["pt" if language == "gl" else language] += probability
    del votes[NO_LANGUAGE]
    return max(votes, key=votes.__getitem__, default=None)


def is_foreign(text: str, language: str) -> bool:
    """Whether the text is plainly in another language. A text too short to tell is not."""
    text = NAME.sub("", text[:OPENING])
    if len(text.encode()) < SHORTEST:
        return False
    likeliest, probability = _identifier().classify(text)
    if likeliest in (language, NO_LANGUAGE) or probability < 0.5:
        return False
    return dict(_identifier().rank(text)).get(language, 1) < 0.02


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
