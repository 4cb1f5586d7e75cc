"""How much of each topic's complaining its top five reasons cover, and a sample to judge."""

from collections import defaultdict
from pathlib import Path
from random import Random

import pandas as pd

from aspectry import KnowledgeBase
from aspectry.engine.matching.reasons import LAST_RESORTS

CORPORA = {"lounges": "en", "doctors": "en", "products-pt": "pt"}
REVIEWS, TOP, SAMPLE = 3_000, 5, 60
FEWEST = 30  # reviews that complain of a topic, for it to be scored
TARGET = 0.6


def main(data: Path, scratch: Path) -> None:
    samples = []
    print("| Corpus | Topics | Top five cover | Topics over 60% | Without the last resort |")
    print("|---|--:|--:|--:|--:|")
    for name, language in CORPORA.items():
        reviews = pd.read_csv(data / name / "reviews.csv", dtype=str)
        base = KnowledgeBase.create(scratch / f"reasons-{name}", language, ["opinion"])
        base.add(reviews.sample(min(REVIEWS, len(reviews)), random_state=2), name=name)
        base.discover()
        complaints = [
            row for row in base.query("mentions where polarity=negative") if row["reason"]
        ]
        print(f"| {name} | {_coverage(complaints, LAST_RESORTS[language]['negative'])} |")
        samples += [(name, row) for row in Random(0).sample(complaints, SAMPLE)]
    print("\nTo judge: is each a complaint of this topic, and does the reason say what it says?\n")
    for number, (name, row) in enumerate(samples, 1):
        print(f"{number}. {name} | {row['aspects'][-1]} | {row['reason']} | {row['context']}")


def _coverage(complaints: list[dict], last_resort: str) -> str:
    """Of the reviews that complain of a topic, the share that give one of its top reasons."""
    topics: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for row in complaints:
        topics[row["aspects"][-1]][row["reason"]].add(row["review"])
    counts = []
    for reasons in topics.values():
        ranked = sorted(reasons, key=lambda reason: -len(reasons[reason]))
        choices = ranked, ranked[:TOP], [r for r in ranked if r != last_resort][:TOP]
        counts.append([len(set().union(*(reasons[r] for r in each))) for each in choices])
    counts = [each for each in counts if each[0] >= FEWEST]
    total, top, specific = map(sum, zip(*counts, strict=True))
    reached = sum(each[1] >= TARGET * each[0] for each in counts)
    return f"{len(counts)} | {top / total:.0%} | {reached} | {specific / total:.0%}"
