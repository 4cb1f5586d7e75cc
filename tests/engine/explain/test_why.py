from typing import get_args

import pytest

from aspectry import AspectryError
from aspectry.dsl.model import Attribute


def test_a_match_names_its_tokens_and_what_came_of_them(made):
    match, *fates = made.why("praised", "The nurse was friendly.")
    assert match.nodes == ("thing=nurse", "verb=was", "quality=friendly")
    assert fates[0].reason == '"nurse" is a mention of Staff, positive'
    assert {verdict.result for verdict in fates} == {"matched"}


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("The nurse was rude.", 'quality[lemma in @praise] fails: "rude" has lemma=rude'),
        ("She was friendly.", 'thing[pos=NOUN] fails: "She" has pos=PRON'),
        ("The nurse looks friendly.", 'verb[lemma=be] fails: "looks" has lemma=look'),
        ("The nurse was a friendly woman.", '"friendly" hangs from "woman" by amod'),
        ("Great", "it needs 3 tokens, and the text has 1"),
    ],
)
def test_a_miss_names_the_one_fact_that_failed(made, text, reason):
    (verdict,) = made.why("praised", text)
    assert verdict.result == "missed"
    assert reason in verdict.reason


def test_a_miss_can_be_on_any_attribute(make_base):
    tests = "text=a, lower=b, lemma=c, word=d, pos=X, tag=FW, dep=dep, shape=d, number>1"
    tests += ', field=cons, morph="Tense=Past"'
    base = make_base(f"rule picky {{ match {{ w[{tests}] }} extract w }}")
    reasons = [step.reason for step in base.why("picky", "Noise")]
    assert len(reasons) == len(get_args(Attribute))
    assert 'w[field=cons] fails: "Noise" has field=text' in reasons


def test_an_unless_is_quoted_with_the_token_that_meets_it(made):
    (verdict,) = made.why("praised", "The nurse was not friendly.")
    assert (verdict.result, verdict.reason) == ("blocked", "by unless { verb -neg-> _ }")
    assert "_=not" in verdict.nodes


def test_a_veto_is_explained_from_both_sides(made):
    lost = made.why("Price", "She is in charge.")[-1]
    won = made.why("in_charge", "She is in charge.")[-1]
    assert (lost.result, lost.by) == ("vetoed", ("in_charge",))
    assert (won.result, won.by) == ("matched", ("Price.keywords",))


def test_an_outranked_term_names_the_winner(made):
    verdict = made.why("Furniture", "Ask at the front desk.")[-1]
    assert (verdict.result, verdict.by) == ("outranked", ("Staff.keywords",))


def test_a_missed_keyword_points_at_the_word_most_like_one(made):
    assert made.why("Price", "The chargeback came late.")[0].nodes == ("word=chargeback",)


def test_a_rule_that_is_off_says_so_and_still_shows_its_match(base):
    base.disable("praised")
    assert [v.result for v in base.why("praised", "The room was great.")] == ["off", "matched"]


def test_trying_a_text_gives_opinions_with_their_targets_and_vetoed_terms(made):
    outcome = made.try_text("The nurse was friendly. She is in charge.")
    assert [(o.text, o.about, o.rules) for o in outcome.opinions] == [
        ("friendly", ("nurse",), ("praised",))
    ]
    assert [(each.text, each.by) for each in outcome.vetoed] == [("charge", ("in_charge",))]


def test_a_text_past_the_limit_is_refused(made):
    with pytest.raises(AspectryError, match="5,000 characters"):
        made.why("praised", "word " * 2000)
