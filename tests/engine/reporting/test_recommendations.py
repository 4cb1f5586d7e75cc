import re
from dataclasses import replace
from string import Formatter

import pytest

from aspectry.engine.analysis.analysis import analyze
from aspectry.engine.reporting.recommendations import Adviser
from aspectry.engine.reporting.wording import Wording
from aspectry.kb.findings import Findings, TripleMeasure


def rule(aspects, negative, reviews=200, positive_links=True):
    polarity, share = ("negative", negative) if negative > 0.5 else ("positive", 1 - negative)
    figures = reviews, polarity, share, 1.0, negative
    return TripleMeasure(*aspects, "chain", True, *figures, False, positive_links, True)


def advice(*triples, aspect=None):
    findings = Findings("default", 0, 10_000, 700, 0, 9300, triples=triples)
    return Adviser(findings, Wording()).items(aspect)


def test_only_positive_links_are_called_likely():
    linked, crowded = advice(rule("ABC", 0.07), rule("DEF", 0.07, positive_links=False))
    assert "more likely" in linked.text
    assert "likely" not in crowded.text + crowded.detail


def test_a_mostly_positive_rule_is_set_against_the_usual_negative_share():
    worse, better, usual = advice(rule("ABC", 0.01), rule("DEF", 0.2), rule("GHI", 0.1, 30))
    assert (worse.polarity, worse.leaning) == ("positive", "worse")
    assert "worse than usual: 20% are negative, against 7.0% overall" in worse.detail
    assert (better.leaning, usual.leaning) == ("better", "usual")


def test_rules_that_share_two_aspects_and_differ_are_pointed_out():
    rules = rule("ABC", 0.64), rule("BAD", 0.3), rule("AEF", 0.02), rule("AEG", 0.25)
    contrasts = [item for item in advice(*rules) if item.kind == "contrast"]
    assert [item.aspects for item in contrasts] == [tuple("ABCD"), tuple("AEGF")]
    assert "most often negative when they also mention C" in contrasts[0].text
    assert "25% negative when they also mention G" in contrasts[1].text
    assert [item.kind for item in advice(*rules, aspect="F")] == ["rule", "contrast"]


def test_advice_claims_no_cause(voiced):
    items = Adviser(analyze(voiced()[0]), Wording()).items()
    assert [(item.kind, item.title) for item in items] == [
        ("improve", "A"),
        ("improve", "B"),
        ("keep", "A"),
    ]
    words = Wording().phrases
    parts = ("summary", "count", "cost", "trend", "rule", "contrast")
    sentences = " ".join(text for part in parts for text in words[part].values())
    assert not re.search(r"cause|leads? to|results? in|drives?|makes?|due to", sentences)


def test_an_aspect_that_is_no_priority_is_still_described(voiced):
    (item,) = Adviser(analyze(voiced()[0]), Wording()).items("C")
    assert (item.kind, item.rank, item.tied_share) == ("neutral", None, None)
    assert "not clearly tied" in item.detail


def test_portuguese_has_every_english_phrase_with_the_same_fields():
    english, portuguese = Wording("en").phrases, Wording("pt").phrases

    def fields(text):
        return {(name, style) for _, name, style, _ in Formatter().parse(text) if name}

    for section, phrases in english.items():
        for key, text in phrases.items():
            assert fields(portuguese[section][key]) == fields(text), key


def test_portuguese_numbers_and_notes_are_portuguese(world, voiced):
    say = Wording("pt")
    assert say("summary.counts", 12_345, 0.071) == "De 12.345 avaliações, 7,1% são negativas."
    odd = world(n=300)
    odd.present[:, 1], odd.present[:, 2], odd.present[:, 3] = odd.present[:, 0], False, True
    odd.present[3:, 4] = False
    odd.tags[odd.tags == 2] = 3
    odd.tags[odd.present[:, 5]] = 1
    alike = replace(odd, tags=odd.tags * 0 + 3)
    notes = set()
    for matrix in (odd, alike, world(n=10), replace(voiced(n=200)[0], rated=False)):
        findings = analyze(matrix)
        notes |= {*findings.notes, *(each.note for each in findings.aspects if each.note)}
    assert len(notes) >= 9
    assert [note for note in notes if say.note(note) == note] == []


@pytest.mark.parametrize(("share", "text"), [(0, "0%"), (0.004, "0.4%"), (0.997, "99.7%")])
def test_a_share_is_not_rounded_to_none_or_all(share, text):
    assert Wording().number(share, "percent") == text
