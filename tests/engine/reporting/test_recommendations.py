import re
from string import Formatter

import pytest

from aspectry.engine.analysis.analysis import analyze
from aspectry.engine.reporting.recommendations import Adviser
from aspectry.engine.reporting.translation import Translator
from aspectry.kb.findings import Findings, TripleMeasure
from aspectry.kb.notes import ENGLISH, Note


def rule(aspects, negative, reviews=200, positive_links=True, **more):
    polarity, share = ("negative", negative) if negative > 0.5 else ("positive", 1 - negative)
    figures = reviews, polarity, share, 1.0, negative
    return TripleMeasure(*aspects, "chain", True, *figures, False, positive_links, True, **more)


def advice(*triples, aspect=None, language="en"):
    findings = Findings("default", 0, 10_000, 700, 0, 9300, triples=triples)
    return Adviser(findings, Translator(language)).items(aspect)


def test_only_positive_links_are_called_likely():
    linked, crowded = advice(rule("ABC", 0.07), rule("DEF", 0.07, positive_links=False))
    assert "more likely" in linked.detail
    assert "likely" not in crowded.text + crowded.detail


def test_a_mostly_positive_rule_is_set_against_the_usual_negative_share():
    worse, better, usual = advice(rule("ABC", 0.01), rule("DEF", 0.2), rule("GHI", 0.1, 30))
    assert (worse.polarity, worse.leaning) == ("positive", "worse")
    assert worse.text.endswith("20% are negative, against 7% overall.")
    assert (better.leaning, usual.leaning) == ("better", "usual")


def test_a_triple_reads_as_a_sentence_and_says_what_its_third_part_adds():
    parts = {
        "first_polarity": "negative",
        "middle_polarity": "positive",
        "last_polarity": "negative",
    }
    added = {"third": "B", "pair_share": 0.8, "added": -0.2, "added_low": -0.3, "added_high": -0.1}
    triple = rule(["LongWait", "B", "C"], 0.6, **parts, **added)
    (item,) = advice(triple)
    assert item.text.startswith(
        "Of the 200 reviews that complain about Long wait and C but praise B,"
    )
    assert item.detail.endswith("the praise for B takes off 20 points (10 to 30).")
    assert "reclamam de Long wait e C, mas elogiam B" in advice(triple, language="pt")[0].text


def test_rules_that_share_two_aspects_and_differ_are_pointed_out():
    rules = rule("ABC", 0.64), rule("BAD", 0.3), rule("AEF", 0.02), rule("AEG", 0.25)
    contrasts = [item for item in advice(*rules) if item.kind == "contrast"]
    assert [item.aspects for item in contrasts] == [tuple("ABCD"), tuple("AEGF")]
    assert "25% are negative when they also mention G" in contrasts[1].text
    assert [item.kind for item in advice(*rules, aspect="F")] == ["rule", "contrast"]


def test_advice_claims_no_cause_and_never_says_to_keep_what_it_says_to_fix(voiced):
    items = Adviser(analyze(voiced()[0]), Translator()).items()
    fix, keep = ({i.title for i in items if i.kind == kind} for kind in ("improve", "keep"))
    assert fix == {"A", "B"} and not fix & keep
    words = Translator().messages
    parts = ("summary", "count", "cost", "trend", "rule", "contrast")
    sentences = " ".join(text for part in parts for text in words[part].values())
    assert not re.search(r"cause|leads? to|results? in|drives?|due to", sentences)


def test_an_aspect_that_is_no_priority_is_still_described(voiced):
    item = Adviser(analyze(voiced()[0]), Translator()).items("C")[0]
    assert (item.kind, item.rank, item.tied_share) == ("neutral", None, None)
    assert "not clearly tied" in item.detail


def test_portuguese_has_every_message_and_note_with_the_same_fields():
    def fields(messages):
        return {
            (section, key): {name for _, name, _, _ in Formatter().parse(text) if name}
            for section, texts in messages.items()
            for key, text in texts.items()
        }

    assert fields(Translator("pt").messages) == fields(Translator().messages | {"notes": ENGLISH})


def test_portuguese_numbers_and_notes_are_portuguese():
    translate = Translator("pt")
    assert translate("summary.counts", 12_345, 0.004) == "De 12.345 avaliações, 0,4% são negativas."
    assert translate.note(Note("unusable", count=1200)).startswith("1.200 avaliações")
    assert "são neutras" in translate.note(Note("one_polarity", name="objective"))


@pytest.mark.parametrize(("share", "text"), [(0, "0%"), (0.004, "0.4%"), (0.997, "99.7%")])
def test_a_share_is_not_rounded_to_none_or_all(share, text):
    assert Translator().number(share, "percent") == text
