"""What a user gets from a bare file, against clusters of sentence vectors with DistilBERT.

A table has a `text` column, and a column for each topic that holds "mention", "complaint" or
nothing. Each topic is paired with a different one of the 30 most mentioned aspects. The figures are
Matthews correlations times 100, averaged over the topics.
"""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment
from sklearn.cluster import KMeans

from aspectry import KnowledgeBase
from aspectry.engine.nlp.embeddings import embed

from .distilbert import recall_complaints

TABLES = ("food", "laptops", "patients")
ASPECTS = 30

Answer = np.ndarray  # mentions and complaints, by review, by aspect


def rules_answer(base: KnowledgeBase, texts: Sequence[str], library: bool) -> Answer:
    base.discover(library=library)
    book = base.knowledge.rulebook
    columns = {name: number for number, name in enumerate(book.aspects)}
    answer = np.zeros((2, len(texts), len(columns)), bool)
    for row, review in enumerate(base.extract(texts)):
        for mention in review.mentions:
            lineage = [columns[name] for name in book.lineage(mention.aspect or "")]
            answer[: 1 + (mention.polarity == "negative"), row, lineage] = True
    return answer


def read_sentences(base: KnowledgeBase) -> list[str]:
    """The sentences that spaCy found for the rules."""
    tokens = base.workspace.corpus().tokens
    first, last = tokens.sentence_bounds[:-1], tokens.sentence_bounds[1:]
    rows = tokens.document_of(first)
    spans = zip(base.workspace.corpus().texts(rows), *tokens.characters(first, last), strict=True)
    return [text[start:end] for text, start, end in spans]


def peer_answer(base: KnowledgeBase) -> Answer:
    tokens, sentences = base.workspace.corpus().tokens, read_sentences(base)
    rows = tokens.document_of(tokens.sentence_bounds[:-1])
    clusters = KMeans(ASPECTS, n_init=3, random_state=0).fit_predict(embed(sentences, "en"))
    blamed = recall_complaints(sentences)
    answer = np.zeros((2, tokens.documents, ASPECTS), bool)
    answer[0, rows, clusters] = answer[1, rows[blamed], clusters[blamed]] = True
    return answer


def score(cells: np.ndarray, answer: Answer) -> str:
    def standardise(columns: np.ndarray) -> np.ndarray:
        return (columns - columns.mean(axis=0)) / columns.std(axis=0).clip(min=1e-9)

    found = answer[:, :, np.argsort(-answer[0].sum(axis=0), kind="stable")[:ASPECTS]]
    truth = cells != "", cells == "complaint"
    both = np.array([standardise(t).T @ standardise(f) for t, f in zip(truth, found, strict=True)])
    topics, aspects = linear_sum_assignment(both.sum(axis=0), maximize=True)
    mentions, complaints = 100 * both[:, topics, aspects].sum(axis=1) / cells.size
    return f"{mentions:.0f} / {complaints:.0f}"


def main(data: Path) -> None:
    print("| | With the library | Without | Peer |\n|---|--:|--:|--:|")
    for name in TABLES:
        table = pd.read_csv(data / "topics" / f"{name}.csv", keep_default_na=False)
        texts, cells = list(table.pop("text")), table.to_numpy()
        with TemporaryDirectory() as folder:
            base = KnowledgeBase.create(Path(folder) / "base")
            base.add(pd.DataFrame({"id": range(len(texts)), "text": texts}), id="id")
            answers = (
                rules_answer(base, texts, True),
                rules_answer(base, texts, False),
                peer_answer(base),
            )
        print(f"| {name} | {' | '.join(score(cells, answer) for answer in answers)} |", flush=True)
