import csv
import re
import textwrap
import unicodedata
from itertools import islice

import pytest

from aspectry import KnowledgeBase
from aspectry.dsl.examples import unmark
from aspectry.dsl.formatter import format_text
from aspectry.kb.packs.catalogue import find_pack, shipped_file

ALL = ["doctors", "opinion", "poria"]
ASPECTS = {
    "en": "aspect Thing { keywords food, room, service, screen, battery, price, staff,\n"
    "bed, lobby, app, camera, shower, menu, money, sink, view, risotto, pizza, beer, wifi }",
    "pt": "aspect Coisa { keywords comida, quarto, entrega, tela, bateria, preço, filme,\n"
    "chuveiro, cardápio, atendimento, pia, risoto, câmera }",
}


@pytest.fixture(scope="module")
def bases(tmp_path_factory):
    made = {}
    for language, aspects in ASPECTS.items():
        base = KnowledgeBase.create(tmp_path_factory.mktemp(language) / "b", language, ["opinion"])
        (base.folder / "rules" / "main.rules").write_text(format_text(aspects), "utf-8")
        made[language] = base
    return made


@pytest.mark.parametrize(
    ("language", "packs"),
    [("en", ["opinion"]), ("pt", ["opinion"]), ("en", ALL), ("pt", ["opinion", "poria"])],
)
def test_the_examples_hold_alone_and_among_other_packs(make_base, language, packs):
    run = make_base(language=language, packs=packs).test()
    assert run.passed > 40
    assert [str(each) for each in run.failures if "/opinion" in each.file] == []


@pytest.mark.parametrize("language", ASPECTS)
def test_the_pack_is_clean_formatted_and_explained(bases, language):
    base = bases[language]
    assert base.check() == []
    assert base.format(write=False) == []
    for stem in find_pack("opinion", language).stems:
        installed = (base.folder / "rules" / f"{stem}.rules").read_text("utf-8")
        assert installed == shipped_file(language, stem).text
    for rule in base.knowledge.rulebook.rules.values():
        assert rule.comment, rule.name
        assert {example.expected for example in rule.examples} == {True, False}, rule.name


@pytest.mark.parametrize("language", ASPECTS)
def test_the_lexicon_has_scores_in_range(bases, language):
    entries = bases[language].knowledge.rulebook.lexicons["sentiment"].entries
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
        ("en", "Nobody could call the lobby tidy.", "negative"),
        ("en", "The bed was less comfortable and the app is less buggy.", "negative positive"),
        ("en", "My old phone had a better camera.", "negative"),
        ("en", "The risotto was better than the pizza.", "positive negative"),
        ("en", "All fine apart from the shower.", "negative"),
        ("en", "The room was awful except for the view.", "negative positive"),
        ("en", "If only the screen were brighter.", "negative"),
        ("en", "Kindly improve the menu.", "negative"),
        ("en", "Service was once excellent.", "negative"),
        ("en", "Is it worth the money? Hardly.", "negative"),
        ("en", "Would I order the pizza again? No.", "negative"),
        ("en", "People say the room is noisy, but we slept well.", "positive"),
        ("en", "There was hair in the sink.", "negative"),
        ("en", "We waited 2 hours for our food.", "negative"),
        ("en", "great food lovely view service terrible", "positive positive negative"),
        ("en", "food great service awful", "positive negative"),
        ("en", "We had the risotto. It was vile.", "negative"),
        ("en", "Cold beer and cold pizza.", "positive negative"),
        ("en", "No wifi\nFriendly staff", "negative positive"),
        ("en", "THE ROOM WASN´T CLEAN", "negative"),
        ("en", "food 😍 service 👎", "positive negative"),
        ("pt", "Não achei que o filme fosse bom.", "negative"),
        ("pt", "Gostei de tudo, menos do chuveiro.", "negative"),
        ("pt", "Meu celular antigo tinha uma câmera melhor.", "negative"),
        ("pt", "Favor melhorar o cardápio.", "negative"),
        ("pt", "O atendimento já foi excelente.", "negative"),
        ("pt", "Dizem que o quarto é barulhento, mas dormimos bem.", "positive"),
        ("pt", "A bateria dura pouco.", "negative"),
        ("pt", "Tinha cabelo na pia.", "negative"),
        ("pt", "Pedimos o risoto. Estava horrível.", "negative"),
        ("pt", "comida otima quarto lindo atendimento pessimo", "positive positive negative"),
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


REWRITINGS = {
    "capitals": str.upper,
    "lower case": str.lower,
    "acute apostrophe": lambda text: text.replace("'", "´"),
    "backtick": lambda text: text.replace("'", "`"),
    "no apostrophe": lambda text: text.replace("n't", "nt"),
    "mojibake": lambda text: text.replace("'", "’").encode().decode("cp1252", "ignore"),
    "no accents": lambda text: re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text)),
    "no spaces after stops": lambda text: re.sub(r"([.,!]) ", r"\1", text),
    "lines for sentences": lambda text: text.replace(". ", "<br>"),
    "wrapped": lambda text: textwrap.fill(text, 60, break_on_hyphens=False),
    "stretched": lambda text: re.sub(
        r"(?<=\b[a-z]{2})([aeiou])(?=[a-z])", r"\1" * 4, text, count=2
    ),
}


def shares_changed(base, texts):
    """For each rewriting, the share of the texts that it alters whose polarity it alters too."""
    polarities = dict(zip(texts, (each.polarity for each in base.extract(texts)), strict=True))
    pairs = [(n, t, new) for n, f in REWRITINGS.items() for t in texts if (new := f(t)) != t]
    changes = {name: [] for name, _, _ in pairs}
    for (name, text, _), got in zip(pairs, base.extract([new for *_, new in pairs]), strict=True):
        changes[name].append(got.polarity != polarities[text])
    return {name: sum(each) / len(each) for name, each in changes.items() if len(each) >= 20}


@pytest.mark.parametrize("language", ASPECTS)
def test_typing_the_examples_another_way_keeps_their_polarity(bases, language):
    rules = bases[language].knowledge.rulebook.rules.values()
    texts = sorted({unmark(each.text)[0] for rule in rules for each in rule.examples})
    shares = shares_changed(bases[language], texts)
    assert len(shares) >= 3
    assert max(shares.values()) <= 0.05, shares


@pytest.mark.parametrize(
    ("language", "file", "column"),
    [("en", "sentences/laptops.csv", "text"), ("pt", "products-pt/reviews.csv", "review_text")],
)
def test_typing_real_text_another_way_keeps_its_polarity(bases, real_data, language, file, column):
    with (real_data / file).open(encoding="utf-8", newline="") as rows:
        texts = [row[column] for row in islice(csv.DictReader(rows), 250)]
    shares = shares_changed(bases[language], [text for text in texts if 0 < len(text) < 150])
    assert len(shares) >= 6
    assert max(shares.values()) <= 0.05, shares
