"""Whole-review topics by latent Dirichlet allocation, as in section 4 of the factors paper."""

import logging
from collections import Counter
from collections.abc import Sequence

import numpy as np

from ..nlp.tokens import Ints
from .coverage import AspectCoverage
from .proposals import WordGroup
from .sample import ReviewSample
from .terms import lemmas
from .wordnet import WordNet, open_wordnet

log = logging.getLogger(__name__)

TOPICS, VOCABULARY = 10, 665  # as in the paper
STEMMERS = {"en": "english", "pt": "portuguese"}
SWEEPS = 400
TOP_WORDS = 14
MOST_KEYWORDS = 12
CORE = 8  # a topic's leading words, around which WordNet groups the rest
NEAR = 2  # links in WordNet

Documents = Sequence[Sequence[str]]


def find_paper_topics(sample: ReviewSample, count: int | None, seed: int) -> list[WordGroup]:
    wordnet = open_wordnet() if sample.knowledge.language == "en" else None
    topics = drop_shared_words(gibbs_lda(preprocess(sample), count or TOPICS, seed))
    if wordnet:
        return _name_topics(sample, regroup(topics, wordnet))
    log.warning("WordNet is English, so these keywords are grouped by topic alone.")
    return _name_topics(sample, topics)


def find_gensim_topics(sample: ReviewSample, count: int | None, seed: int) -> list[WordGroup]:
    documents = preprocess(sample)
    passes = int(np.clip(50_000 // max(len(documents), 1), 1, 20))  # many reviews need few
    return _name_topics(
        sample, drop_shared_words(gensim_lda(documents, count or TOPICS, seed, passes))
    )


def preprocess(sample: ReviewSample) -> list[list[str]]:
    """Section 4.1: stems, less stop words, punctuation, numbers and rare words.

    Each stem is spelt as its commonest lemma, so that it can serve as a keyword.
    """
    import snowballstemmer

    tokens, stops = sample.tokens, sample.classes.stops
    words, word = lemmas(tokens)
    counts = np.bincount(word, minlength=len(words))
    stem = snowballstemmer.stemmer(STEMMERS[sample.knowledge.language]).stemWord
    spellings: dict[str, int] = {}
    spelt: Ints = np.full(len(words), -1)
    for each in np.argsort(-counts, kind="stable")[: min(5 * VOCABULARY, (counts > 1).sum())]:
        if len(text := words[each]) > 2 and text.isalpha() and text not in stops:
            spelt[each] = spellings.setdefault(stem(text), each)
    word = spelt[word]
    counts = np.bincount(word[word >= 0])
    kept = np.isin(word, np.argsort(-counts, kind="stable")[:VOCABULARY])
    texts = np.array(words, object)[word[kept]]
    reviews = np.split(texts, np.searchsorted(np.flatnonzero(kept), tokens.bounds[1:-1]))
    return [review.tolist() for review in reviews if len(review)]


def gibbs_lda(documents: Documents, count: int, seed: int) -> list[list[str]]:
    """Each topic's top words, by collapsed Gibbs sampling.

    R's topicmodels has a total alpha of 50, which outweighs the few words of a review.
    """
    import tomotopy

    if not documents:
        return []
    model = tomotopy.LDAModel(k=count, alpha=2 / count, eta=0.1, seed=seed)
    model.optim_interval = 0
    for document in documents:
        model.add_doc(document)
    model.train(SWEEPS, workers=1)  # more workers would not repeat a result
    top = _top_words(len(model.used_vocabs), count)
    return [[word for word, *_ in model.get_topic_words(k, top)] for k in range(count)]


def gensim_lda(documents: Documents, count: int, seed: int, passes: int = 20) -> list[list[str]]:
    """Each topic's top words, by online variational Bayes."""
    from gensim.corpora import Dictionary
    from gensim.models import LdaModel

    if not documents:
        return []
    words = Dictionary(documents)
    bags = [words.doc2bow(document) for document in documents]
    model = LdaModel(bags, count, words, passes=passes, eval_every=0, random_state=seed)
    top = _top_words(len(words), count)
    return [[word for word, _ in model.show_topic(k, top)] for k in range(count)]


def _top_words(vocabulary: int, topics: int) -> int:
    """With longer lists than this, the topics of a small vocabulary would share every word."""
    return min(TOP_WORDS, max(vocabulary // topics, 1))


def drop_shared_words(topics: Sequence[Sequence[str]]) -> list[list[str]]:
    """Section 4.2: a word that two topics share is removed from both."""
    counts = Counter(word for topic in topics for word in topic)
    return [[word for word in topic if counts[word] == 1] for topic in topics]


def regroup(topics: Sequence[Sequence[str]], wordnet: WordNet) -> list[list[str]]:
    """Each lesser word joins the topic whose leading words are nearest in WordNet.

    It stays where it is on a tie, and when none is near.
    """
    cores = [topic[:CORE] for topic in topics]
    groups = [list(core) for core in cores]
    for home, topic in enumerate(topics):
        for word in topic[CORE:]:
            distances = [
                min([NEAR + 1, *(wordnet.distance(word, other) for other in core)])
                for core in cores
            ]
            nearest = min(distances)
            groups[home if distances[home] == nearest else distances.index(nearest)].append(word)
    return groups


def _name_topics(sample: ReviewSample, topics: Sequence[Sequence[str]]) -> list[WordGroup]:
    """A topic is named for its leading noun, or extends the aspect that has most of its words."""
    names, usage = sample.terms.names, sample.usage
    nouns = {names[term] for term in np.flatnonzero((usage.noun > 0.5) & (usage.owned < 0.3))}
    owners = dict(zip(names, AspectCoverage(sample, sample.knowledge.rulebook).owners, strict=True))
    found = []
    for topic in topics:
        if free := tuple(word for word in topic if not owners.get(word))[:MOST_KEYWORDS]:
            title = next((word for word in free if word in nouns), free[0])
            votes = Counter(filter(None, map(owners.get, topic[:CORE])))
            extends = next((name for name, count in votes.most_common(1) if count > 1), None)
            found.append(WordGroup(free, (), title, extends))
    return found
