import json
import shutil

import pytest

from aspectry import KnowledgeBase

RULES = """\
lexicon praise { friendly: 0.6, great: 0.8 }
aspect Staff { keywords nurse, "front desk" }
aspect Furniture { keywords desk }
aspect Price { keywords charge }

rule praised {
  match {
    verb[lemma=be] -nsubj-> thing[pos=NOUN]
    verb -acomp-> quality[lemma in @praise]
  }
  unless { verb -neg-> _ }
  extract thing with compound
  opinion quality from @praise
}
rule in_charge {
  match { word[lower=charge] just after _[lower=in] }
  veto word as Price
}
"""
REVIEWS = [
    "The nurse was friendly.",
    "The nurses were rude, and the room was great.",
    "She is in charge here.",
    "The charge was fair. The parking was awful.",
    "The parking is easy.",
]


@pytest.fixture(scope="session")
def made(tmp_path_factory):
    base = KnowledgeBase.create(tmp_path_factory.mktemp("workbench"), packs=())
    (base.folder / "rules" / "main.rules").write_text(RULES)
    base.add(REVIEWS, name="few")
    return base


@pytest.fixture
def base(made, tmp_path):
    return KnowledgeBase(shutil.copytree(made.folder, tmp_path / "copy"))


@pytest.fixture
def graded(base, tmp_path):
    """With gold data of two terms, of which the rules find one."""
    rows = [("The nurse left.", 4, 9), ("The parking was awful.", 4, 11), ("The day was awful.",)]
    lines = (
        {"text": text, "spans": [{"start": span[0], "end": span[1]}] if span else []}
        for text, *span in rows
    )
    (tmp_path / "gold.jsonl").write_text("\n".join(map(json.dumps, lines)))
    base.evaluate(tmp_path / "gold.jsonl")
    return base
