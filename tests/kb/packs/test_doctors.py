import pytest

PAPER = (
    "Kindness Helpfulness Concern Appointment Professional Punctuality Knowledge Listener "
    "Diagnosis Staff"
)


@pytest.mark.parametrize("packs", [["doctors"], ["doctors", "opinion", "poria"]])
def test_the_examples_pass_and_the_rules_are_tidy(make_base, packs):
    base = make_base(packs=packs)
    result = base.test()
    assert result.passed and not result.failures
    assert not base.check()
    assert "rules/doctors.rules" not in base.format(write=False)


def test_the_aspects_are_the_papers_and_all_have_examples(make_base):
    book = make_base(packs=["doctors"]).knowledge.rulebook
    assert set(book.aspects) == set(PAPER.split())
    for owner in [*book.aspects.values(), *book.rules.values()]:
        assert {example.expected for example in owner.examples} == {True, False}, owner.name


def test_other_names_are_left_for_users(make_base):
    book = make_base(packs=["doctors"]).knowledge.rulebook
    assert all(name.startswith("doctors_") for name in [*book.rules, *book.lexicons])


def test_everyday_senses_of_keywords_are_no_mentions(make_base):
    texts = [
        "What kind of scan did my late wife need?",
        "I can't wait to run again, and can't help smiling.",
        "He took care of the mole that I was concerned about.",
    ]
    reviews = make_base(packs=["doctors"]).extract(texts)
    assert [review.mentions for review in reviews if review.mentions] == []
