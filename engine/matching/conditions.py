"""Compiles the conditions on a node to filters and memberships."""

import re
from collections.abc import Iterable
from dataclasses import replace

from ...dsl.expansion import limit
from ...dsl.model import Condition, Entry, Test
from ...dsl.rulebook import Rulebook
from .numerals import Numerals
from .patterns import Deferred, Filter, Filters, Membership, any_filter, any_of
from .program import Conjunction
from .words import WordList, word_list

# As written before by lemma: "better" has a score of its own.
WORD_ATTRIBUTES = {
    "word": ("LOWER", "LEMMA"),
    "text": ("ORTH",),
    "lower": ("LOWER",),
    "lemma": ("LEMMA",),
}


class ConditionCompiler:
    def __init__(self, book: Rulebook, language: str) -> None:
        self._book, self._language = book, language
        self._options: dict[Condition, list[Conjunction]] = {}

    def conjunctions(self, conditions: Iterable[Condition]) -> list[Conjunction]:
        """The conditions in disjunctive normal form."""
        found = [Conjunction()]
        for condition in conditions:
            if (options := self._options.get(condition)) is None:
                options = self._options[condition] = self._find_options(condition)
            found = [each & option for each in found for option in options]
            limit(len(found))
        return found

    def words(
        self, attributes: tuple[str, ...], values: Iterable[str], lexicons: Iterable[str]
    ) -> WordList:
        groups = (self._book.lexicon(name).entries for name in sorted(lexicons))
        return word_list(attributes, self._language, frozenset(map(Entry, values)), *groups)

    def _find_options(self, condition: Condition) -> list[Conjunction]:
        """Tests that differ only in their filters are one option, so they share one search."""
        merged: dict[tuple[Membership, ...], list[Filters]] = {}
        for each in map(self._test, condition.tests):
            merged.setdefault(each.memberships, []).append(each.filters)
        return [Conjunction(any_of(options), shared) for shared, options in merged.items()]

    def _test(self, test: Test) -> Conjunction:
        attributes = WORD_ATTRIBUTES.get(test.attribute) or (test.attribute.upper(),)
        if test.regex is not None:
            filters = [Filter(attribute, test.regex) for attribute in attributes]
        elif test.attribute == "number":
            numerals = Numerals(self._language, frozenset(map(float, test.values)), test.inequality)
            membership = Membership(numerals, test.negated)
            return Conjunction(() if test.negated else (numerals.filter,), (membership,))
        elif test.attribute in WORD_ATTRIBUTES:
            words = self.words(attributes, test.values, test.lexicons)
            memberships = (Membership(words, test.negated),) if words.has_phrases else ()
            make = words.excluding if test.negated else words.admitting
            return Conjunction((Deferred(make),), memberships)
        else:
            groups = (self._book.lexicon(name).entries for name in test.lexicons)
            values = test.values.union(*({entry.word for entry in group} for group in groups))
            wanted = _features(values) if test.attribute == "morph" else values
            filters = [Filter(attributes[0], wanted)]
        opposites = tuple(replace(each, negated=True) for each in filters)
        return Conjunction(opposites if test.negated else any_filter(filters))


def _features(features: Iterable[str]) -> str:
    """Finds Number=Plur in Gender=Fem|Number=Plur, and PronType=Rel in PronType=Int,Rel."""
    pairs = (map(re.escape, feature.partition("=")[::2]) for feature in sorted(features))
    either = "|".join(f"{name}=([^|]*,)?{value}" for name, value in pairs)
    return rf"(^|\|)({either or '(?!)'})([,|]|$)"
