"""How likely each word and sentence is to be about an aspect. It only steers the sampling."""

from dataclasses import dataclass

import numpy as np

from ..learning.vocabulary import embed_centred
from ..nlp.embeddings import unit
from ..nlp.tokens import Floats, Ints, Mask
from .sentences import Sentences

MOST_WORDS = 3000  # the commonest; the rest count as unrelated
CONTENT = ("NOUN", "PROPN", "VERB", "ADJ")


@dataclass(frozen=True)
class Vocabulary:
    """The corpus's common content words, each with its similarity to the aspect's own."""

    lemmas: list[str]
    word: Ints  # for each token, its place in `lemmas`, or -1
    similarity: Floats

    def rate_sentences(self, sentences: Sentences) -> Floats:
        """The sum over each sentence's words, in which the most similar count most."""
        similarity = np.append(self.similarity, 0).take(self.word).clip(0) ** 4
        running = np.concatenate([[0], np.cumsum(similarity)])
        return running[sentences.end] - running[sentences.start]


def build_vocabulary(sentences: Sentences, found: Mask, name: str, language: str) -> Vocabulary:
    """`found` marks the tokens of the aspect's mentions, and `name` is its name in plain words."""
    tokens = sentences.tokens
    lemmas, codes = np.unique([v.lower() for v in tokens.values["LEMMA"]], return_inverse=True)
    lemma = codes.take(tokens.column("LEMMA"))
    content = np.isin(tokens.values["POS"], CONTENT).take(tokens.column("POS"))
    counts = np.bincount(lemma[content], minlength=len(lemmas))
    common = np.argsort(-counts, kind="stable")[: min(MOST_WORDS, np.count_nonzero(counts))]
    places = np.full(len(lemmas), -1)
    places[common] = np.arange(len(common))
    word, names = np.where(content, places.take(lemma), -1), lemmas[common].tolist()
    vectors = unit(embed_centred([*names, name], language))
    uses = np.sqrt(np.bincount(word[found & (word >= 0)], minlength=len(names)))
    centre = unit(unit(uses @ vectors[:-1]) + 0.5 * vectors[-1])
    return Vocabulary(names, word, (vectors[:-1] @ centre).astype(float))
