"""Synthetic reviews of garages, with planted aspects, a specialty and two coined opinion words."""

import random
import shutil

import pandas as pd
import pytest

from aspectry import KnowledgeBase
from aspectry.engine.discovery.wordnet import open_wordnet, wordnet_folder

THEMES = [
    (["price", "cost", "fee", "bill"], "The {} and the {} were {} for our budget."),
    (["receptionist", "staff", "manager", "front desk"], "The {} and the {} at the door were {}."),
    (["coffee", "tea", "snack", "sandwich"], "The {} and the {} in the lounge were {}."),
]
SPECIALTY = "They fixed my {} and my {}."
PARTS = ["tractor", "trailer", "plough", "harvester"]


def garage_reviews(count):
    draw, rows = random.Random(0), []
    for number in range(count):
        happy = draw.random() < 0.6
        verdicts = ["great", "excellent", "zorbish"] if happy else ["awful", "bad", "glumpy"]
        sentences = [
            sentence.format(*draw.sample(words, 2), draw.choice(verdicts))
            for words, sentence in draw.sample(THEMES, draw.choice([1, 1, 2]))
        ]
        if number % 20 < 4:
            sentences.append(SPECIALTY.format(*draw.sample(PARTS, 2)))
        rows.append((" ".join([*sentences, f"({number})"]), 5 if happy else 1, number % 20))
    return pd.DataFrame(rows, columns=["text", "rating", "garage"])


@pytest.fixture(scope="session")
def parsed_garages(tmp_path_factory):
    base = KnowledgeBase.create(tmp_path_factory.mktemp("garages") / "base", "en", ())
    base.add(garage_reviews(300), text="text", rating="rating", group="garage", workers=1)
    return base.folder / "corpora"


@pytest.fixture
def garages(make_base, parsed_garages):
    """Makes a knowledge base that holds the reviews."""

    def make(rules="", **options):
        base = make_base(rules, **options)
        shutil.copytree(parsed_garages, base.folder / "corpora", dirs_exist_ok=True)
        return base

    return make


@pytest.fixture(scope="session")
def wordnet():
    if not wordnet_folder():
        pytest.skip("WordNet is not installed; on Debian it is the package wordnet-base")
    return open_wordnet()
