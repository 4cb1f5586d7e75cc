"""Hu and Liu's format: `size[+2][u], battery life[-1]##the sentence`."""

import re
from collections.abc import Iterator, Sequence

from .texts import GoldCategory, GoldSpan, GoldText, gold_text

# Their own files close some brackets with a brace.
FEATURE = re.compile(r"([^,\[\]{}]+)((?:\s?[\[{][^\[\]{}]*[\]}])*)")


def read_hu_liu(lines: Sequence[str]) -> Iterator[GoldText]:
    """A feature that the sentence does not hold is a category with no named target."""
    for number, line in enumerate(lines, 1):
        features, mark, text = line.partition("##")
        if not mark or line.startswith(("*", "[t]")):
            continue
        spans, categories = [], []
        for feature, marks in FEATURE.findall(features):
            if not (words := feature.split()):
                continue
            polarity = "positive" if "+" in marks else "negative" if "-" in marks else None
            pattern = r"\s+".join(map(re.escape, words))
            found = re.search(rf"(?<!\w){pattern}(e?s|e?d|ing)?(?!\w)", text, re.IGNORECASE)
            if found:
                spans.append(GoldSpan(*found.span(), None, "[u]" in marks, polarity))
            categories.append(GoldCategory(" ".join(words), polarity, bool(found)))
        yield gold_text(text, spans, categories, number)
