"""Learns from ratings the opinion words that the lexicon lacks."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, hstack
from sklearn.linear_model import LogisticRegression

from ...dsl.diagnostics import AspectryError
from ...dsl.model import Definition, Entry, Lexicon
from ...dsl.rulebook import Rulebook
from ...kb.edits.files import free_name, without_generated, write_generated
from ...kb.knowledge import Knowledge
from ...kb.packs.installing import negates_scored_words
from ..nlp.tokens import Mask
from .coverage import AspectCoverage
from .sample import ReviewSample
from .terms import having, incidence
from .word_classes import SENTIMENT, WordClasses

FILE = "rules/learned_opinions.rules"
HEADER = """Opinion words that "aspectry opinions" learned from the ratings, and their rules.
The next run replaces them, but a list that you edit stays."""
LEAST_REVIEWS = 20  # of each polarity
NEGATION_REACH = 3

_RULES = """
# A learned word has its score, and bears a little on its whole sentence.
rule {name}_word {{
  match {{ word[word in @{name}{unlisted}] }}
  maybe {{
    either {{ thing before word }} or {{ thing after word }}
    thing[pos in (NOUN, PROPN)]
  }}
  opinion word from @{name} about thing weight 0.6
}}

# A negation turns it round.
rule {name}_negation {{
  match {{
    _[lower in ({negations})] up to {reach} before word
    word[word in @{name}{unlisted}]
  }}
  scale word by -1
}}
"""


@dataclass(frozen=True)
class LearnedOpinion:
    word: str
    score: float
    negative: int  # reviews that use it without a negation
    positive: int


def learn_words(coverage: AspectCoverage) -> list[LearnedOpinion]:
    """Adjectives and verbs that predict the rating, alone and beside all that the rules know."""
    sample = coverage.sample
    terms, tags = sample.terms, sample.corpus.tags[sample.reviews]
    negative, positive = tags == 1, tags == 3
    if min(negative.sum(), positive.sum()) < LEAST_REVIEWS:
        raise AspectryError(
            f"Learning opinion words takes {LEAST_REVIEWS} negative and {LEAST_REVIEWS} positive"
            f" ratings. There are {negative.sum():,} and {positive.sum():,}.\n"
            'Add rated reviews with "aspectry add FILE --rating COLUMN".'
        )
    negated, shape = _find_negated(sample)[terms.head], (len(tags), len(terms))
    plain, denied = (incidence(terms.review[m], terms.term[m], shape) for m in (~negated, negated))
    known = csr_array(3 * coverage.annotation.document_scores()[:, None])
    features = csr_array(hstack([plain - denied, known]))
    polar = np.flatnonzero(negative | positive)
    model = LogisticRegression(class_weight="balanced", max_iter=500)
    # Light samples make the penalty stronger, whatever scikit-learn's version calls it.
    weights = model.fit(features[polar], positive[polar], np.full(len(polar), 0.3)).coef_[0, :-1]

    against, behind = negative.astype(int) @ plain, positive.astype(int) @ plain
    ratio = np.log((behind + 0.5) / positive.sum() / ((against + 0.5) / negative.sum()))
    z = ratio / np.sqrt(1 / (against + 0.5) + 1 / (behind + 0.5))
    # Nouns name topics, and many verbs only tell the story, so a verb needs more evidence.
    said = having(sample.tokens, "POS", ["ADJ"]) | having(sample.tokens, "DEP", ["acomp", "amod"])
    adjective = terms.share(said) + sample.usage.kind > 0.5
    strength = np.minimum(ratio * np.sign(weights) / 2, abs(weights)) / np.where(adjective, 1, 1.6)
    fit = (adjective | (sample.usage.verb > 0.7)) & (strength > 0.45) & (abs(z) > 3)
    scores = np.tanh(weights / 2).tolist()
    found = [
        LearnedOpinion(terms.names[t], round(scores[t], 1), int(against[t]), int(behind[t]))
        for t in np.flatnonzero(fit & ~_known_terms(coverage))
    ]
    return sorted(found, key=lambda each: (each.score, each.word))


def _find_negated(sample: ReviewSample) -> Mask:
    tokens = sample.tokens
    negation, place = having(tokens, "LOWER", sample.classes.negations), np.arange(len(tokens))
    last = np.maximum.accumulate(np.where(negation, place, -1))
    return (
        (last >= 0) & (place - last <= NEGATION_REACH) & (tokens.sentence[last] == tokens.sentence)
    )


def _known_terms(coverage: AspectCoverage) -> Mask:
    """Terms that the rules mostly score already, or that belong to an aspect."""
    sample = coverage.sample
    opinions, terms = coverage.annotation.opinions, sample.terms
    firm = abs(opinions.score) > 0.1
    scored = opinions[firm].holding(np.arange(len(sample.tokens))) >= 0
    lexicon = sample.knowledge.rulebook.lexicons.get(SENTIMENT, Lexicon(SENTIMENT))
    listed = {entry.word.lower() for entry in lexicon.entries}
    known = np.array([name in listed for name in terms.names], bool)
    return (terms.share(scored) > 0.5) | known | coverage.covered


def with_words(
    knowledge: Knowledge, words: Sequence[LearnedOpinion], classes: WordClasses
) -> Knowledge:
    """Replaces the last run's unedited output. A list that a person edited keeps its rules."""
    knowledge = with_edited_words(knowledge, classes)
    if not words:
        return knowledge
    name = free_name("learned_opinions", knowledge.rulebook.lexicons)
    lexicon = Lexicon(name, frozenset(Entry(each.word, each.score) for each in words))
    return _write(knowledge, [lexicon, *_rules(knowledge, name, classes)])


def with_edited_words(knowledge: Knowledge, classes: WordClasses) -> Knowledge:
    """Of the last run's output, only what a person edited, and the rules that apply it."""
    rest = without_generated(knowledge, "opinions")
    origins = {name: rest.origin(each) for name, each in rest.rulebook.lexicons.items()}
    edited = [name for name, origin in origins.items() if origin and origin.maker == "opinions"]
    return _write(rest, [rule for name in edited for rule in _rules(rest, name, classes)])


def _rules(knowledge: Knowledge, name: str, classes: WordClasses) -> list[Definition]:
    book = knowledge.rulebook
    text = _RULES.format(
        name=name,
        unlisted=f", word not in @{SENTIMENT}" * (SENTIMENT in book.lexicons),
        negations=", ".join(f'"{word}"' for word in sorted(classes.negations)),
        reach=NEGATION_REACH,
    )
    scoring, negation = Rulebook.parse(text)
    rules = [scoring] if negates_scored_words(book) else [scoring, negation]
    return [rule for rule in rules if rule.key not in book.homes]


def _write(knowledge: Knowledge, definitions: Sequence[Definition]) -> Knowledge:
    return write_generated(knowledge, FILE, definitions, "opinions", "ratings", header=HEADER)
