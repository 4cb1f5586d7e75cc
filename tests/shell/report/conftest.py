"""A small synthetic clinic, parsed once. Staff is rude in the north, and waits grow each year."""

import random
import shutil

import pandas as pd
import pytest

from aspectry import KnowledgeBase

RULES = """
aspect Staff { keywords receptionist }
aspect Waiting { keywords wait }
aspect Preço { keywords price }
lexicon tone { rude: -0.8, awful: -0.8, friendly: 0.8, fine: 0.8 }
rule judged {
  match { word[word in @tone]  thing[word in (receptionist, wait, price)] up to 2 before word }
  opinion word from @tone
  opinion word about thing
}
triple hunch { Staff -> Waiting -> Preço }
"""
MARKUP = "<img src=x onerror=alert(1)> & {{ 7 * 7 }}"


def reviews():
    draw = random.Random(0).random
    for number in range(600):
        town, year = ("north", "south")[number % 2], 2018 + number // 150
        rude, slow = draw() < (0.45 if town == "north" else 0.1), draw() < (year - 2017.7) / 10
        sentences = [
            f"Visit {number}." + " We came by bus." * int(draw() * 10),
            rude and f"The receptionist was rude {MARKUP} to us.",
            not rude and draw() < 0.4 and "The receptionist was friendly to us all day.",
            slow and "The wait was awful again on that day.",
            draw() < 0.3 and "The price was fine for what we got.",
        ]
        yield {
            "text": " ".join(filter(None, sentences)),
            "rating": 1 if draw() < 0.05 + 0.6 * rude + 0.25 * slow else 3 if draw() < 0.1 else 5,
            "town": town,
            "doctor": f"Dr {number % 12}",
            "date": f"{year}-06-15",
        }


@pytest.fixture(scope="session")
def analysed(tmp_path_factory):
    """Not to be changed: `clinic` is a copy."""
    base = KnowledgeBase.create(tmp_path_factory.mktemp("clinic"), "en", packs=())
    (base.folder / "rules" / "main.rules").write_text(RULES, "utf-8")
    base.add(pd.DataFrame(reviews()), name="visits", group="doctor", workers=1)
    base.analyze()
    return base


@pytest.fixture
def clinic(analysed, tmp_path):
    return KnowledgeBase(shutil.copytree(analysed.folder, tmp_path / "clinic"))


@pytest.fixture
def edit():
    def change(base, old="keywords wait", new="keywords wait, delay"):
        path = base.folder / "rules" / "main.rules"
        path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")

    return change
