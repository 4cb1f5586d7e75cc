"""The questions that teach, and the edits that their answers call for."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, zip_longest
from typing import Literal

import numpy as np

from ...dsl.rulebook import Rulebook
from ..matching.annotation import Annotation
from ..nlp.tokens import Ints, Mask
from .relevance import Vocabulary
from .sentences import UNRELATED, Sentences

EACH = 3  # questions about one word
LEAST_ANSWERS = 2  # behind an edit


@dataclass(frozen=True)
class ProposedEdit:
    """An edit to an aspect's words, which changes some `sentences`.

    Of the `answers` on those, `agree` call for it. `gain` is the fixes less the errors expected.
    """

    action: Literal["drop", "add", "veto"]
    word: str
    aspect: str
    sentences: int
    agree: int
    answers: int
    gain: int


@dataclass(frozen=True)
class _Candidate:
    action: Literal["drop", "add", "veto"]
    word: str
    aspect: str
    sentences: Ints  # those whose label the edit would change
    promise: float = 0


class Teacher:
    def __init__(
        self,
        sentences: Sentences,
        annotation: Annotation,
        aspect: str,
        vocabulary: Vocabulary,
        book: Rulebook,
    ) -> None:
        self._sentences, self._annotation, self._aspect = sentences, annotation, aspect
        self._vocabulary, self._book = vocabulary, book
        # A sentence is lost to an edit only if no other word of the aspect is in it.
        rows = np.flatnonzero(annotation.mentions_of(aspect))
        homes = sentences.holding(annotation.mentions.start[rows])
        alone = (homes >= 0) & (np.bincount(homes + 1)[homes + 1] == 1)
        self._mentions, self._homes = rows[alone], homes[alone]

    def choose_questions(self, answered: Mask) -> Iterator[int]:
        """A few sentences for each of the most promising words to add, and to drop, in turn."""
        ranked = (sorted(c, key=lambda c: -c.promise) for c in (self._additions(), self._drops()))
        for each in filter(None, chain.from_iterable(zip_longest(*ranked))):
            # From the far end of the order in which the measuring sample is drawn.
            last = each.sentences[np.argsort(self._sentences.keys[each.sentences])[::-1][:EACH]]
            yield from last[~answered[last]].tolist()

    def propose_edits(self, asked: Ints, answers: Ints) -> list[ProposedEdit]:
        edits = []
        for each in chain(self._additions(), self._drops(), self._vetoes()):
            said = answers[np.isin(asked, each.sentences)] != UNRELATED
            agree, size = int((said == (each.action == "add")).sum()), len(each.sentences)
            share = (agree + 1) / (len(said) + 2)  # Laplace
            if agree >= LEAST_ANSWERS and share >= 2 / 3:
                gain = round(size * (2 * share - 1))
                edits.append(
                    ProposedEdit(each.action, each.word, each.aspect, size, agree, len(said), gain)
                )
        return sorted(edits, key=lambda edit: -edit.gain)

    def _additions(self) -> Iterator[_Candidate]:
        words, mentions = self._vocabulary, self._annotation.mentions
        unmatched = self._sentences.classify(self._annotation, self._aspect) == UNRELATED
        for place in np.argsort(-words.similarity)[:100].tolist():
            lemma, similarity = words.lemmas[place], words.similarity[place]
            if lemma not in self._book.owners:
                tokens = np.flatnonzero(words.word == place)
                if np.isin(tokens, mentions.start[mentions.aspect >= 0]).mean() < 0.5:
                    homes = np.unique(self._sentences.holding(tokens))
                    homes = homes[(homes >= 0) & unmatched[homes]]
                    promise = len(homes) * float(np.exp(12 * similarity))
                    yield _Candidate("add", lemma, self._aspect, homes, promise)

    def _drops(self) -> Iterator[_Candidate]:
        similarity = dict(zip(self._vocabulary.lemmas, self._vocabulary.similarity, strict=True))
        for (word, aspect), homes in self._group(self._listed_words):
            doubt = 1 - similarity.get(word, 0.5)
            yield _Candidate("drop", word, aspect, homes, len(homes) * doubt**3)

    def _vetoes(self) -> Iterator[_Candidate]:
        """A mention with the word before it, or after it."""
        mentions, tokens = self._annotation.mentions, self._sentences.tokens
        start, end = mentions.start[self._mentions], mentions.end[self._mentions]
        low, high = self._sentences.start[self._homes], self._sentences.end[self._homes]
        listed = self._listed_words
        uses = Counter(listed)
        for spans in (np.maximum(start - 1, low), end), (start, np.minimum(end + 1, high)):
            phrases = [tokens.strings("LOWER", slice(a, b)) for a, b in zip(*spans, strict=True)]
            keys = [
                (" ".join(words), *own) if own and all(map(str.isalpha, words)) else None
                for own, words in zip(listed, phrases, strict=True)
            ]
            for (phrase, word, aspect), homes in self._group(keys):
                if " " in phrase and len(homes) < uses[word, aspect]:
                    yield _Candidate("veto", phrase, aspect, homes)

    @cached_property
    def _listed_words(self) -> list[tuple[str, str] | None]:
        """For each lone mention, the listed word that it is and the aspect that lists it."""
        mentions, tokens = self._annotation.mentions, self._sentences.tokens
        listed = {(e.word, a.name) for a in self._book.aspects.values() for e in a.weights}
        listed.update(self._book.owners.items())
        found: list[tuple[str, str] | None] = []
        for row in self._mentions.tolist():
            aspect = self._annotation.program.aspects[mentions.aspect[row]]
            span = slice(mentions.start[row], mentions.end[row])
            forms = [tokens.strings(name, span) for name in ("LOWER", "LEMMA")]
            spellings = [*map(" ".join, forms), *(w for form in forms for w in reversed(form))]
            found.append(next(((w, aspect) for w in spellings if (w, aspect) in listed), None))
        return found

    def _group(self, keys: Sequence[tuple | None]) -> Iterator[tuple[tuple, Ints]]:
        groups: dict[tuple, list[int]] = {}
        for key, home in zip(keys, self._homes.tolist(), strict=True):
            if key:
                groups.setdefault(key, []).append(home)
        return ((key, np.array(homes)) for key, homes in groups.items() if len(homes) > 1)
