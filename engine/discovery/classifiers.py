"""The factors paper's check (section 7.1): can classifiers learn the tags from the text?"""

import numpy as np
from sklearn.dummy import DummyClassifier
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.metrics import accuracy_score, balanced_accuracy_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from ...dsl.diagnostics import AspectryError
from ...dsl.model import POLARITIES
from ...kb.query.table import Table
from ..nlp.tokens import Ints
from .sample import ReviewSample
from .terms import incidence, lemmas

FOLDS = 10


def cross_validate_tags(sample: ReviewSample, tags: Ints, seed: int) -> Table:
    """Cross-validated accuracy on all the tags, and without the objective ones."""
    tokens, tags = sample.tokens, tags[sample.reviews]
    words, word = lemmas(tokens)
    review = tokens.document_of(np.arange(len(tokens)))
    bags = incidence(review, word, (tokens.documents, len(words)))
    bags = bags[:, np.flatnonzero(bags.sum(axis=0) > 1)]
    counts = np.bincount(tags, minlength=4)
    enough = [tag for tag in (1, 2, 3) if counts[tag] >= FOLDS]
    if len(enough) < 2 or not bags.shape[1]:
        found = ", ".join(f"{n:,} {name}" for n, name in zip(counts[1:], POLARITIES, strict=True))
        raise AspectryError(
            f"The check needs {FOLDS} reviews with words in common for each of two tags."
            f" There are {found}.\nAdd more reviews."
        )
    classifiers = {
        "naive Bayes": MultinomialNB(),
        "SVM": make_pipeline(TfidfTransformer(), LinearSVC(random_state=seed)),
        "commonest tag": DummyClassifier(),
    }
    folds, rows = StratifiedKFold(FOLDS, shuffle=True, random_state=seed), []
    for among in [enough, [1, 3]] if len(enough) == 3 else [enough]:
        kept = np.flatnonzero(np.isin(tags, among))
        names = [POLARITIES[tag - 1] for tag in among]
        for name, classifier in classifiers.items():
            guessed = cross_val_predict(classifier, bags[kept], tags[kept], cv=folds)
            scores = (f(tags[kept], guessed) for f in (accuracy_score, balanced_accuracy_score))
            rows.append((name, names, len(kept), *(round(float(score), 4) for score in scores)))
    notes = [
        f"The {counts[tag]} {name} reviews are left out: they are too few for {FOLDS} folds."
        for tag, name in enumerate(POLARITIES, 1)
        if 0 < counts[tag] < FOLDS
    ]
    columns = "classifier tags reviews accuracy balanced_accuracy"
    return Table.of(columns, rows, [*sample.notes, *notes])
