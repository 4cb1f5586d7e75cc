import json

import pytest

from aspectry import AspectryError

RULES = (
    "aspect Money { keywords price } aspect Drinks { keywords tea } aspect Rare { keywords yak }"
)


def test_suggestions_are_near_words_with_true_counts_and_examples(garages):
    base = garages(RULES)
    rows = {row["term"]: row for row in base.suggest("money")}
    assert {"cost", "fee"} <= rows.keys()
    assert not {"price", "tea", "coffee"} & rows.keys()
    texts = [text for text in base.workspace.corpus().texts(range(300)) if " cost " in text]
    assert rows["cost"]["reviews"] == len(texts)
    assert rows["cost"]["new"] == sum(" price " not in text for text in texts)
    assert any(rows["cost"]["example"] in text for text in texts)


def test_the_verb_and_the_command_agree(garages, run):
    base = garages(RULES)
    verb = run("query", "suggest Money limit 2", "--format", "json", base=base).stdout
    assert verb == run("suggest", "Money", "--limit", 2, "--format", "json", base=base).stdout
    assert len(json.loads(verb)) == 2
    assert "Missing argument" in run("query", "suggest", base=base).stderr


@pytest.mark.parametrize(("name", "message"), [("Mony", "Money"), ("Rare", "too seldom")])
def test_an_unknown_or_unused_aspect_is_explained(garages, name, message):
    with pytest.raises(AspectryError, match=message):
        garages(RULES).suggest(name)


def test_terms_lists_what_no_aspect_covers_commonest_first(garages):
    base = garages(RULES + " rule cafe { match { w[lemma=coffee] } extract w as Drinks }")
    rows = base.query("terms where reviews>=20")
    terms, counts = [row["term"] for row in rows], [row["reviews"] for row in rows]
    assert {"fee", "front desk"} <= set(terms)
    assert not {"price", "tea", "coffee"} & set(terms)
    assert counts == sorted(counts, reverse=True)


def test_terms_is_empty_where_nothing_recurs(make_base):
    base = make_base(RULES)
    base.add(["Fine."], workers=1)
    assert not base.query("terms")
