import pytest

from aspectry import KnowledgeBase

ALL = ["doctors", "opinion", "poria"]
ASPECTS = {
    "en": "aspect Thing { keywords food, room, service, screen, battery, price, staff }",
    "pt": "aspect Coisa { keywords comida, quarto, entrega, tela, bateria, preço }",
}


@pytest.fixture(scope="module")
def bases(tmp_path_factory):
    made = {}
    for language, aspects in ASPECTS.items():
        base = KnowledgeBase.create(tmp_path_factory.mktemp(language) / "b", language, ["opinion"])
        (base.folder / "rules" / "main.rules").write_text(f"{aspects}\n", "utf-8")
        made[language] = base
    return made


@pytest.mark.parametrize(
    ("language", "packs"),
    [("en", ["opinion"]), ("pt", ["opinion"]), ("en", ALL), ("pt", ["opinion", "poria"])],
)
def test_the_examples_hold_alone_and_among_other_packs(make_base, language, packs):
    run = make_base(language=language, packs=packs).test()
    assert run.passed > 40
    assert [str(each) for each in run.failures if "opinion.rules" in each.file] == []


@pytest.mark.parametrize("language", ASPECTS)
def test_the_pack_is_clean_formatted_and_explained(bases, language):
    base = bases[language]
    assert base.check() == []
    assert base.format(write=False) == []
    for rule in base.knowledge.rulebook.rules.values():
        assert rule.comment, rule.name
        assert {example.expected for example in rule.examples} == {True, False}, rule.name


@pytest.mark.parametrize("language", ASPECTS)
def test_the_lexicon_is_small_and_its_scores_are_in_range(bases, language):
    entries = bases[language].knowledge.rulebook.lexicons["sentiment"].entries
    assert len(entries) <= 3000
    assert all(0 < abs(entry.score) <= 1 for entry in entries)


@pytest.mark.parametrize("language", ASPECTS)
def test_no_rule_turns_a_phrase_against_itself(bases, language):
    lexicons = bases[language].knowledge.rulebook.lexicons
    entries = lexicons["opinion_idioms"].entries | lexicons["sentiment"].entries
    phrases = sorted((e.word, e.score) for e in entries if " " in e.word and e.score)
    reviews = bases[language].extract([word for word, _ in phrases])
    pairs = zip(phrases, reviews, strict=True)
    assert [word for (word, score), got in pairs if got.score * score < 0] == []


@pytest.mark.parametrize(
    ("language", "text", "polarities"),
    [
        ("en", "The food was superb and the room was small.", "positive negative"),
        ("en", "The screen is gorgeous, but the battery is terrible.", "positive negative"),
        ("en", "Great food, slow service.", "positive negative"),
        ("en", "The staff were not friendly or helpful.", "negative"),
        ("en", "The food was not bad at all.", "positive"),
        ("en", "The food was neither fresh nor tasty.", "negative"),
        ("en", "I love the screen and the battery.", "positive positive"),
        ("en", "Well made screen.", "positive"),
        ("en", "The price is too high.", "negative"),
        ("en", "The price is not high.", "positive"),
        ("en", "The service could be better.", "negative"),
        ("en", "The service could not be better.", "positive"),
        ("en", "The battery doesn't last.", "negative"),
        ("en", "We asked the staff for a room.", "objective objective"),
        ("en", "The food was great. We then went to the room.", "positive objective"),
        ("pt", "A comida é ótima e o quarto é pequeno.", "positive negative"),
        ("pt", "A tela é linda, mas a bateria é péssima.", "positive negative"),
        ("pt", "Nao gostei da comida.", "negative"),
        ("pt", "Entrega rapida e otimo preço.", "positive positive"),
        ("pt", "A bateria não dura.", "negative"),
        ("pt", "O preço não é alto.", "positive"),
        ("pt", "A entrega foi feita em três dias úteis.", "objective"),
    ],
)
def test_each_mention_takes_its_own_opinion(bases, language, text, polarities):
    mentions = bases[language].annotate(text).mentions
    assert [mention.polarity for mention in mentions] == polarities.split()


@pytest.mark.parametrize(
    ("language", "texts"),
    [
        ("en", ["It is very good.", "It is good.", "It is fairly good.", "It is not good."]),
        ("en", ["It is slow but good.", "It is good but slow."]),
        ("pt", ["É muito bom.", "É bom.", "É relativamente bom.", "Não é bom."]),
        ("pt", ["É lento, mas é bom.", "É bom, mas é lento."]),
    ],
)
def test_context_ranks_reviews_of_the_same_words(bases, language, texts):
    scores = [review.score for review in bases[language].extract(texts)]
    assert scores == sorted(set(scores), reverse=True)
    assert scores[0] > 0 > scores[-1]
