import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from aspectry import AspectryError
from aspectry.engine.discovery.sample import ReviewSample
from aspectry.engine.discovery.usage import measure_concentration


def home(found, word):
    return next((row["aspect"] for row in found if word in row["keywords"]), None)


def discovered(base):
    return base.folder / "rules" / "discovered.rules"


def test_planted_aspects_are_found_with_no_rules_at_all(garages):
    found = garages().discover(library=False)
    pairs = [("price", "fee"), ("receptionist", "front desk"), ("coffee", "tea")]
    assert all(home(found, first) == home(found, second) for first, second in pairs)
    assert len({home(found, first) for first, _ in pairs} - {None}) == 3
    assert all(row["aspect"].lower() in "".join(row["keywords"]).replace(" ", "") for row in found)


def test_opinion_words_and_specialties_are_no_aspects(garages):
    found = garages().discover(library=False)
    assert not [word for word in ("great", "awful", "tractor", "trailer") if home(found, word)]


def test_the_number_of_aspects_can_be_set(garages):
    base = garages()
    assert sum(not row["parent"] for row in base.discover(library=False, aspects=2)) == 2
    assert "of the 50 new aspects" in base.discover(library=False, aspects=50).notes[0]
    with pytest.raises(AspectryError, match="Ask for 1 to"):
        base.discover(library=False, aspects=0)


def test_an_existing_aspect_is_extended_and_its_file_left_alone(garages):
    base = garages(rules := "aspect Money { keywords price, cost }\n")
    assert home(base.discover(library=False), "fee") == "Money"
    assert (base.folder / "rules" / "main.rules").read_text() == rules
    assert [m.aspect for m in base.annotate("What a fee!").mentions] == ["Money"]


def test_another_run_keeps_what_was_edited_and_replaces_the_rest(garages):
    base = garages()
    found = base.discover(library=False)
    drinks, money = home(found, "coffee"), home(found, "price")
    discovered(base).write_text(discovered(base).read_text().replace("tea", "tea, cocoa"))
    base.discover(library=False, aspects=1)
    aspects = base.knowledge.rulebook.aspects
    assert "cocoa" in aspects[drinks].keywords
    assert len(aspects) == 2
    assert home(base.discover(library=False), "price") == money
    assert not base.check()


def test_the_same_result_leaves_the_analysis_fresh(garages):
    base = garages()
    base.discover(library=False)
    base.analyze()
    before = base.knowledge
    base.discover(library=False)
    assert base.knowledge == before


def test_the_hash_seed_changes_nothing(garages):
    here, there = garages(name="here"), garages(name="there")
    here.discover(seed=3)
    command = [sys.executable, "-m", "aspectry", "--kb", there.folder, "discover", "--seed", "3"]
    subprocess.run(command, check=True, env=os.environ | {"PYTHONHASHSEED": "17"})
    assert discovered(here).read_bytes() == discovered(there).read_bytes()


@pytest.mark.parametrize("method", ["default", "gensim"])
@pytest.mark.parametrize("texts", [["Good."], ["?", "!"], ["Nice room.", "Cold soup."]])
def test_too_little_text_is_refused_and_writes_nothing(make_base, texts, method):
    base = make_base()
    base.add(texts, workers=1)
    with pytest.raises(AspectryError, match=r"Add (more|others)"):
        base.discover(method)
    assert not discovered(base).exists()


def test_a_large_corpus_is_sampled_by_whole_reviews(garages):
    base = garages()
    sample = ReviewSample(base.workspace.corpus(), base.knowledge, most_tokens=1000)
    assert 1000 <= len(sample.tokens) < 1060
    assert "of 300 reviews" in sample.notes[0]
    assert "coffee" in sample.example(sample.terms.names.index("coffee"))
    own = sample.tokens.document_of(np.arange(len(sample.tokens)))
    assert (own[sample.tokens.head] == own).all()


def test_only_mentions_that_keep_to_some_groups_are_concentrated():
    groups = np.arange(2000) % 50
    assert measure_concentration(groups < 5, groups) > 0.9
    assert measure_concentration(np.random.default_rng(0).random(2000) < 0.1, groups) == 0


def test_portuguese_reviews_without_ratings_give_delivery_and_price(make_base, real_data):
    base = make_base(language="pt")
    base.add(list(pd.read_csv(real_data / "products-pt/reviews.csv").review_text[:600]), workers=1)
    found = base.discover(library=False)
    assert home(found, "entrega") == "Entrega"
    assert home(found, "preço") not in (None, "Entrega")
    assert not home(found, "ótimo")
