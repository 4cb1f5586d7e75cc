"""An aspect's own opinion words, numbers and pronouns, on real parses."""

import pytest

from aspectry.dsl.check import check
from aspectry.dsl.rulebook import Rulebook
from aspectry.engine.matching.annotation import Annotator
from aspectry.engine.matching.compiler import compile_rules
from aspectry.engine.matching.examples import run_examples
from aspectry.engine.nlp.parsing import parse_texts

MODELS = {"en": "en_core_web_md", "pt": "pt_core_news_md"}
RULES = {
    "en": """
lexicon praise { good: 0.5, great: 0.9, lovely: 0.9, warm: 0.4, cheap: 0.4 }
rule scored { match { word[word in @praise] } opinion word from @praise }
rule negation {
  match { _[lower in (not, never)] up to 3 before word[word in @scored] }
  scale word by -1
}
rule nearby { match { word[word in @scored] before thing } opinion word about thing }

aspect Food { keywords food, soup, fries, bread, "cold brew" }
aspect Beer { keywords beer good cold bad warm }
aspect Service { keywords service, waiter bad cold, slow complaints "never arrived", rude }
aspect Temperature {
  parent Food
  keywords temperature
  complaints lukewarm
  bad cold
  good hot
  except "hot dog", "cold cuts"
  expect "The [soup] was [cold]." negative
  expect "The soup was [cold]." negative
  expect "Great beer, great service, lovely view, lukewarm soup." negative
  reject "We had cold cuts."
}
""",
    "pt": """
aspect Comida { keywords comida, sopa, pão }
aspect Temperatura { parent Comida bad frio, fria, frios }
""",
}


def mentions(text, language="en", rules=None):
    program = compile_rules(Rulebook.parse(rules or RULES[language]), language)
    annotation = Annotator(parse_texts([text], MODELS[language])).annotate(program)
    return {m.text: (m.aspect, m.polarity) for m in annotation.reviews([text], [1])[0].mentions}


@pytest.mark.parametrize(
    "text",
    [
        "The soup was cold.",
        "We got cold fries.",
        "They brought cold and greasy fries.",
        "The soup was tasty but cold.",
        "The soup was bland, salty and cold.",
        "The salad and the soup were cold.",
        "The soup looked nice but was cold.",
        "The food arrived cold.",
        "The food was served cold.",
        "They served the soup cold.",
        "We had the soup. It was cold.",
        "I ordered fries and they were cold.",
        "I had the soup, which was cold.",
        "My bowl of soup was cold.",
        "food cold",
        "Food: very cold",
        "food cold service slow",
        "Ordered the soup. Very cold.",
    ],
)
def test_a_bad_word_said_of_the_parent_is_a_complaint_about_the_child(text):
    assert mentions(text)["cold"] == ("Temperature", "negative")


@pytest.mark.parametrize(
    "text",
    [
        "A sopa estava fria.",
        "Comida fria.",
        "A sopa chegou fria.",
        "A sopa é gostosa mas fria.",
        "A sopa estava salgada e fria.",
        "Achei a sopa fria.",
        "Pedi a sopa. Ela estava fria.",
        "Pedi a sopa. Estava fria.",
        "Pedi a sopa. Veio muito fria.",
        "Pedi a sopa, que veio fria.",
        "comida muito fria atendimento lento",
    ],
)
def test_said_of_in_portuguese(text):
    assert mentions(text, "pt")["fria"] == ("Temperatura", "negative")


@pytest.mark.parametrize(
    "text",
    [
        "The soup was fine and the room was cold.",
        "We had soup on a cold night.",
        "We had soup. It was cold outside.",
        "great food cold beer",
        "The food was cold cuts.",
        "The food was cold brew.",
        "The soup was fine but the waiter was cold.",
    ],
)
def test_a_bad_word_said_of_something_else_is_no_mention(text):
    assert "Temperature" not in {aspect for aspect, _ in mentions(text).values()}


def test_a_word_takes_its_polarity_from_its_target_whatever_the_lexicon_says():
    assert mentions("The beer was cold.") == {"beer": ("Beer", "positive")}
    assert mentions("The beer was warm.") == {"beer": ("Beer", "negative")}
    assert mentions("The waiter was cold.") == {"waiter": ("Service", "negative")}


def test_negation_turns_an_aspects_words_but_not_a_phrase_that_holds_it():
    assert mentions("He was not rude.")["rude"] == ("Service", "positive")
    assert mentions("The soup was not hot.")["hot"] == ("Temperature", "negative")
    for text in "It never arrived.", "Not again, never arrived.":
        assert mentions(text)["never arrived"] == ("Service", "negative")


def test_a_base_may_define_said_of_itself():
    rules = RULES["en"] + "pattern said_of(word, thing) { word just before thing }"
    assert "cold" in mentions("We got cold soup.", rules=rules)
    assert "cold" not in mentions("The soup was cold.", rules=rules)


def test_an_aspects_examples_may_mark_its_parent_or_nothing():
    book = Rulebook.parse(RULES["en"])
    assert not check(book)
    run = run_examples(book, compile_rules(book, "en"), lambda t: parse_texts(t, MODELS["en"]))
    assert (run.passed, run.failures) == (4, ())


@pytest.mark.parametrize(
    ("language", "text", "condition", "found"),
    [
        ("en", "We waited 45 minutes, not 5 or ten.", "number>=30", ["45"]),
        ("en", "It took forty-five minutes or two three.", "number>4", ["forty-five"]),
        ("en", "Two hundred and ten seats, 2hrs late.", "number=210", ["Two hundred and ten"]),
        ("en", "We were 2hrs late on 1/2/2020.", "number<=2", ["2hrs"]),
        ("en", "It cost 1,500 or 1.5 or 15.", "number>1, number<2", ["1.5"]),
        ("pt", "Chegou em quarenta e dois dias, não dois.", "number>2", ["quarenta e dois"]),
        ("pt", "Paguei 1.500,00 e não 1,5.", "number>=1500", ["1.500,00"]),
    ],
)
def test_numerals_compare_by_value(language, text, condition, found):
    rule = f"rule r {{ match {{ n[{condition}] }} extract n }}"
    assert list(mentions(text, language, rule)) == found


@pytest.mark.parametrize(
    ("language", "text", "noun"),
    [
        ("en", "We had the risotto with a friend. It was vile.", ["risotto"]),
        ("en", "I got the fries and a burger. They were vile.", ["fries"]),
        ("en", "We had the risotto. We left. It was vile.", []),
        ("en", "The waiter dropped it.", []),
        ("pt", "Comprei a capa e o cabo. Ela quebrou.", ["capa"]),
    ],
)
def test_a_pronoun_refers_to_the_noun_that_fits(language, text, noun):
    rule = "rule r { match { _[pos=PRON] refers to thing } extract thing }"
    assert list(mentions(text, language, rule)) == noun


@pytest.mark.parametrize(
    ("language", "text", "words", "found"),
    [
        ("pt", "Não recebi. Recebemos ontem.", "receber", ["recebi", "Recebemos"]),
        ("pt", "Nao recebi a encomenda.", '"não receber", recebi', ["Nao recebi"]),
        ("pt", "A caixa veio atrasada.", "atrasado", ["atrasada"]),
        ("pt", "Tela quebrada, pé quebrado.", "quebrar", ["quebrada", "quebrado"]),
        ("pt", "Veio amassado, e as caixas amassadas.", "amassada", ["amassado", "amassadas"]),
        ("pt", "A comida e a entrada.", "comer, entrar", []),
        ("pt", "O gosto é de limão.", "gostar", []),
        ("pt", "Dois anuncios e um garcom.", "anúncio, garçom", ["anuncios", "garcom"]),
        ("pt", "Seria da loja a carne.", "sério, dá, carnê", []),
        ("pt", "Obrigado a vc.", "vc", ["vc"]),
        ("en", "A stained sheet, and a break later.", "stain, broken, late", ["stained"]),
        (
            "en",
            "It is well-made. Check in was slow.",
            '"well made", check-in',
            ["well-made", "Check in"],
        ),
    ],
)
def test_a_word_matches_its_inflections_and_spellings(language, text, words, found):
    assert list(mentions(text, language, f"aspect A {{ keywords {words} }}")) == found


def test_a_word_said_of_a_sibling_counts_unless_the_sibling_has_it_too():
    rules = RULES["en"] + "aspect Sorbet { parent Food keywords sorbet good cold }"
    rules += "aspect Pasta { parent Food keywords pasta }"
    assert mentions("The pasta was cold.", rules=rules)["cold"] == ("Temperature", "negative")
    assert mentions("The sorbet was cold.", rules=rules) == {"sorbet": ("Sorbet", "positive")}


def test_a_run_on_of_ten_thousand_characters_stops_no_rule():
    rules = (
        RULES["en"]
        + """rule far { match { a[pos=CCONJ] before b before c[pos=NOUN] } scale b by 1 }
        rule kin { match { a sibling of b sibling of c[pos=NOUN] } opinion a about c }"""
    )
    assert mentions("great food but cold soup and " * 340, rules=rules)["soup"][0] == "Food"
