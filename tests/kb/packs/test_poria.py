import pytest

from aspectry.kb.knowledge import Knowledge
from aspectry.kb.packs import with_packs


@pytest.mark.parametrize("language", ["en", "pt"])
def test_all_thirteen_rules_are_there_with_a_comment_and_examples(language):
    book = with_packs(Knowledge(language, ""), ["poria"]).rulebook
    assert [name[:8] for name in book.rules] == [f"poria_{number:02}" for number in range(1, 14)]
    for rule in book.rules.values():
        assert rule.comment
        assert {example.expected for example in rule.examples} == {True, False}
    assert not book.aspects


@pytest.mark.parametrize("language", ["en", "pt"])
def test_the_pack_is_clean_and_its_examples_hold(make_base, language):
    base = make_base(language=language, packs=["poria"])
    assert (base.check(), base.format(write=False), base.test().failures) == ([], [], ())


@pytest.mark.parametrize(("name", "least"), [("Laptops", 0.35), ("Restaurants", 0.55)])
def test_the_english_pack_finds_terms_untrained(make_base, real_data, name, least):
    gold = real_data / "semeval2014" / f"{name}_Test_Gold.xml"
    assert make_base(packs=["poria"]).evaluate(gold).scores.exact.f1 >= least


@pytest.mark.parametrize("domain", ["camera", "livro", "smartphone"])
def test_the_portuguese_pack_finds_terms_untrained(make_base, real_data, domain):
    gold = real_data / "implicit-pt" / f"domain_{domain}_IOB.csv"
    assert make_base(language="pt", packs=["poria"]).evaluate(gold).scores.weighted.f1 >= 0.45
