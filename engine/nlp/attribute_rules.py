"""Runs spaCy's attribute ruler on words that were taken out of their sentences."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray
from spacy.strings import get_string_id  # pyright: ignore[reportAttributeAccessIssue]
from spacy.tokens import Doc

from .tokens import Mask, group_rows

Hashes = NDArray[np.uint64]

ANNOTATIONS = ["NORM", "LEMMA", "POS", "TAG", "DEP", "MORPH"]  # what a word alone does not tell


class AttributeRules:
    def __init__(self, ruler: Any) -> None:
        self.ruler, patterns = ruler, list_patterns(ruler)
        self.phrases = [pattern for pattern in patterns if len(pattern) > 1]
        tests: dict[str, list[Any]] = {}
        for name, test in (pair for each in patterns if len(each) == 1 for pair in each[0].items()):
            tests.setdefault(name, []).append(test)
        self.values = [_NamedValues(name, each) for name, each in tests.items()]

    def mark_phrases(self, columns: dict[str, Hashes]) -> Mask:
        """The tokens that a rule may match together with the token before them."""
        size = len(columns["DEP"])
        follows = np.zeros(size + 1, np.bool_)
        for pattern in self.phrases:
            starts = np.arange(size - len(pattern) + 1)
            for place, token in enumerate(pattern):
                for name in columns.keys() & token.keys():
                    value = token[name]
                    if wanted := value.get("IN") if isinstance(value, dict) else [value]:
                        hashes = np.array(list(map(get_string_id, wanted)), np.uint64)
                        starts = starts[np.isin(columns[name][starts + place], hashes)]
            follows[starts[:, None] + np.arange(1, len(pattern))] = True
        return follows

    def apply(self, doc: Any, follows: Mask) -> None:
        """Matches one of each kind of token that the rules can tell apart, and annotates them all.

        Two tokens are neighbours only where the second `follows`.
        """
        columns = [number_phrase_tokens(np.append(follows, False))]
        columns += (values.tell_apart(doc) for values in self.values)
        first, kinds = group_rows(*columns)
        alike: dict[int, list[int]] = {}
        for token, example in enumerate(first[kinds].tolist()):
            alike.setdefault(example, []).append(token)
        examples, matches = list(alike), []
        sample: Any = Doc(doc.vocab, [doc[token].text for token in examples])
        sample.from_array(ANNOTATIONS, doc.to_array(ANNOTATIONS)[examples])
        for rule, key, start, end in self.ruler.match(sample):
            if end - start == 1 or follows[examples[start + 1 : end]].all():
                matches += ((rule, key, at, at + end - start) for at in alike[examples[start]])
        self.ruler.set_annotations(doc, matches)


class _NamedValues:
    """The values of an attribute that one-word rules name. They treat all others alike."""

    def __init__(self, attribute: str, tests: list[Any]) -> None:
        self.attribute, self.listed, self.patterns = attribute, set(), []
        self.everything = attribute == "MORPH"  # whose features match in any order
        for test in tests:
            for pair in test.items() if isinstance(test, dict) else [("IN", [test])]:
                match pair:
                    case "IN" | "NOT_IN", values if all(isinstance(v, str) for v in values):
                        self.listed.update(values)
                    case "REGEX", str(pattern):
                        self.patterns.append(re.compile(pattern))
                    case _:
                        self.everything = True

    def tell_apart(self, doc: Any) -> Hashes:
        """A number for each token, which is shared only where no test sees a difference."""
        hashes, numbers = np.unique(doc.to_array(self.attribute), return_inverse=True)
        if not self.everything:
            values = map(doc.vocab.strings.__getitem__, hashes.tolist())
            named = [v in self.listed or any(p.search(v) for p in self.patterns) for v in values]
            numbers = (numbers + 1) * np.take(named, numbers)
        return numbers.astype(np.uint64)


def number_phrase_tokens(follows: Mask) -> Hashes:
    """A number of its own for each token of a phrase, and 0 for the others."""
    return (follows[:-1] | follows[1:]) * np.arange(1, len(follows), dtype=np.uint64)


def list_patterns(ruler: Any) -> list[list[dict[str, Any]]]:
    return [pattern for rule in ruler.patterns for pattern in rule["patterns"]]
