"""What rules find in real sentences, through the real models."""

import pickle
import tracemalloc

import numpy as np
import pytest
import spacy
from spacy.matcher import DependencyMatcher
from spacy.tokens import Doc

from aspectry import AspectryError
from aspectry.dsl.rulebook import Rulebook
from aspectry.engine.matching import index
from aspectry.engine.matching.annotation import Annotator
from aspectry.engine.matching.compiler import compile_rules
from aspectry.engine.nlp import models
from aspectry.engine.nlp.tokens import Tokens

RULES = """
lexicon praise { good, friendly, "top notch" }
aspect Staff { keywords staff, nurse, "front desk", follow-up clues "didn't call back" }
aspect Price { keywords price }
rule praised_subject {
  match {
    verb[lemma=be] -nsubj-> thing[pos in (NOUN, PROPN)]
    verb -acomp-> quality[lemma in @praise]
  }
  unless { verb -neg-> _ }
  extract thing with compound
  opinion quality positive
  expect "The [office staff] was friendly." positive
  reject "The office staff was not friendly."
}
rule pricey { match { word[lemma in (expensive, cheap)] } extract word implies Price }
triple hunch { Staff -> Price -> Other }
aspect Other { }
"""


def found(base, text):
    return [(m.text, m.aspect, m.implicit, m.rules) for m in base.annotate(text).mentions]


@pytest.mark.parametrize(
    ("text", "mentions"),
    [
        (
            "The office staff was friendly.",
            [("office staff", "Staff", False, ("praised_subject",))],
        ),
        ("The office staff was not friendly.", [("staff", "Staff", False, ("Staff.keywords",))]),
        ("The price is good.", [("price", "Price", False, ("Price.keywords", "praised_subject"))]),
        ("The soup was good.", [("soup", None, False, ("praised_subject",))]),
        ("Much too expensive.", [("expensive", "Price", True, ("pricey",))]),
        ("I asked at both FRONT DESKS.", [("FRONT DESKS", "Staff", False, ("Staff.keywords",))]),
        ("No follow-up.", [("follow-up", "Staff", False, ("Staff.keywords",))]),
        ("They didn’t call back.", [("didn’t call back", "Staff", True, ("Staff.clues",))]),
        ("", []),
    ],
)
def test_rules_keywords_and_clues_give_mentions(make_base, text, mentions):
    assert found(make_base(RULES), text) == mentions


def test_a_portuguese_keyword_matches_however_it_is_tagged(make_base):
    base = make_base("aspect Preço { keywords preço clues cara }", "pt")
    mentions = found(base, "Os PREÇOS subiram. A câmera é cara.")
    assert [each[:3] for each in mentions] == [("PREÇOS", "Preço", False), ("cara", "Preço", True)]


def test_examples_run_as_tests_and_failures_have_a_place(make_base):
    assert make_base(RULES).test().passed == 2
    wrong = RULES.replace("[office staff]", "office [staff]").replace("was not", "is")
    expected, rejected = make_base(wrong, name="wrong").test().failures
    assert (expected.line, rejected.line) == (13, 14)
    assert 'finds "office staff", against its expect line' in expected.message


def test_compiled_patterns_run_in_a_plain_dependency_matcher(make_base):
    nlp = models.load("en_core_web_md")
    matcher = DependencyMatcher(nlp.vocab, validate=True)
    for name, patterns in make_base(RULES).compile().items():
        matcher.add(name, patterns)
    names = {nlp.vocab.strings[key] for key, _ in matcher(nlp("The soup was good, and cheap."))}
    assert names == {"praised_subject", "pricey", "hunch"}


def test_the_spacy_component_agrees_with_extract(make_base):
    base, text = make_base(RULES), "The office staff was friendly. The price was not cheap."
    nlp = spacy.load(models.locate("en_core_web_md"))
    nlp.add_pipe("aspectry", config={"kb": str(base.folder)})
    doc = Doc(nlp.vocab).from_bytes(nlp(text).to_bytes())
    assert doc._.mentions == base.annotate(text).mentions and doc._.polarity == "positive"
    assert [each._.mentions for each in nlp.pipe(["", text])] == [(), doc._.mentions]
    assert [span.label_ for span in doc.spans["aspectry"]] == ["Staff", "Price", "Price"]
    typed = ["THE  STAFF WASN’T FRIENDLY,price ok", text]
    expected = [review.mentions for review in base.extract(typed)]
    assert [each._.mentions for each in nlp.pipe(typed)] == expected
    assert nlp(typed[0])._.mentions == expected[0] and nlp(typed[0]).spans["aspectry"]
    assert pickle.loads(pickle.dumps(nlp.get_pipe("aspectry")))(nlp(text))._.mentions == expected[1]


def flat_sentence(size, word="a"):
    doc = Doc(
        spacy.blank("en").vocab, [word] * size, heads=[0] * size, deps=["ROOT"] + ["x"] * (size - 1)
    )
    return Tokens.from_docs([doc])


def mentions(rule, tokens):
    return Annotator(tokens).annotate(compile_rules(Rulebook.parse(rule), "en")).mentions


def test_memory_stays_bounded_when_a_rule_matches_nearly_everything():
    tokens = flat_sentence(4000)  # eight million pairs, which would take 130 MB as rows
    tracemalloc.start()
    starts = mentions("rule all { match { a before b } extract b }", tokens).start
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert np.array_equal(starts, np.arange(1, 4000)) and peak < 60e6


def test_a_pattern_that_explodes_is_stopped_by_name():
    with pytest.raises(AspectryError, match='"wild" cannot run: its pattern explodes'):
        mentions("rule wild { match { a before b before c } extract a }", flat_sentence(3000))


def test_a_regular_expression_cannot_hang(monkeypatch):
    monkeypatch.setattr(index, "REGEX_SECONDS", 0.1)
    with pytest.raises(AspectryError, match=r'"slow" cannot run: the regular expression'):
        mentions(
            "rule slow { match { a[text ~ /^(a|aa)+$/] } extract a }",
            flat_sentence(1, "a" * 99 + "!"),
        )


def test_a_lemma_matches_as_it_is_typed(make_base):
    base = make_base("rule brand { match { a[lemma=iPhone] } extract a }")
    assert [each[0] for each in found(base, "My iPhone broke.")] == ["iPhone"]


def test_a_loose_tie_carries_no_complaint_in_a_glowing_review(make_base):
    base = make_base("""
        lexicon mood { awful: -0.8, great: 0.8 }
        aspect Stay { keywords room, trip }
        rule scored { match { word[word in @mood] } opinion word from @mood }
        rule firm { match { thing <-nsubj- _ -acomp-> word } opinion word about thing }
        rule loose { match { word before thing[lower=trip] } opinion word about thing weight 0.5 }
    """)
    text = "The room was awful on this trip."
    assert [m.polarity for m in base.annotate(text).mentions] == ["negative", "negative"]
    glowing = base.annotate(f"{text} Great view, great food, great people.")
    assert [m.polarity for m in glowing.mentions] == ["negative", "objective"]
