"""How often an audit's intervals hold the truth, with the labelled tables giving the answers.

The tables label whole reviews, so a review stands in for a sentence.
"""

from pathlib import Path

import numpy as np
import pandas as pd

from aspectry import KnowledgeBase
from aspectry.dsl.names import split_name
from aspectry.engine.audit.estimates import estimate_scores
from aspectry.engine.audit.relevance import build_vocabulary
from aspectry.engine.audit.sampling import draw_sample, stratify
from aspectry.engine.audit.sentences import Sentences

AUDITS, ANSWERS = 100, 100


def simulate(table: pd.DataFrame, base: KnowledgeBase) -> np.ndarray:
    """Whether each interval covers, its width and the error: audits by figures by those three."""
    annotation, rng, results = base.workspace.annotate_sample(), np.random.default_rng(0), []
    tokens = annotation.tokens
    reviews = Sentences(tokens, tokens.bounds[:-1], tokens.bounds[1:], np.arange(len(table)))
    labelled = {name: reviews.classify(annotation, name) for name in annotation.program.aspects}
    for topic in table.columns.drop("text"):
        truth = table[topic].map({"": 0, "mention": 1, "complaint": 2}).to_numpy()
        about = truth > 0
        aspect = max(
            labelled,
            key=lambda a: (about & (labelled[a] > 0)).sum() / (about | (labelled[a] > 0)).sum(),
        )
        labels, found = labelled[aspect], np.zeros(len(tokens), bool)
        found[annotation.mentions.end[annotation.mentions_of(aspect)] - 1] = True
        words = build_vocabulary(reviews, found, split_name(aspect), "en")
        strata = stratify(labels, words.rate_sentences(reviews))
        right = about[labels > 0].mean(), (labels[about] > 0).mean(), (truth[about] == 2).mean()
        for _ in range(AUDITS):
            asked = np.array(draw_sample(strata, rng.permutation(len(truth)), truth < 0, ANSWERS))
            pairs = zip(estimate_scores(strata, labels, asked, truth[asked]), right, strict=True)
            results.append(
                [
                    (e.low - 1e-4 <= r <= e.high + 1e-4, e.high - e.low, abs(e.value - r))
                    if e
                    else [np.nan] * 3
                    for e, r in pairs
                ]
            )
    return np.array(results, float)


def main(data: Path, scratch: Path) -> None:
    print("| Coverage, width | Precision | Recall | Complaint share |\n|---|--:|--:|--:|")
    for name in "food", "laptops", "patients":
        table = pd.read_csv(data / "topics" / f"{name}.csv", keep_default_na=False)
        base = KnowledgeBase.create(scratch / f"audit-{name}")
        base.add(table["text"].tolist())
        base.discover()
        means = np.nanmean(simulate(table, base), axis=0)
        print(f"| {name} |", " | ".join(f"{c:.0%}, {w:.2f}" for c, w, _ in means), "|")
