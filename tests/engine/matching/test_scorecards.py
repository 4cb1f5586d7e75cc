"""Weighted clues, from the rule file to mentions, explanations, edits and RDF."""

import pytest

from aspectry import AspectryError, KnowledgeBase
from aspectry.dsl.check import check
from aspectry.dsl.printer import print_definition
from aspectry.dsl.rulebook import Rulebook
from aspectry.engine.matching.annotation import Annotator
from aspectry.engine.matching.compiler import compile_rules
from aspectry.engine.matching.matchers import DocMatcher
from aspectry.engine.nlp import models
from aspectry.engine.nlp.tokens import Tokens

RULES = """
aspect Food { keywords meal  clues soup: 1, eat: 0.6, bowl: 0.4 }
aspect Heat {
  parent Food
  clues tepid, cold: 0.7, soup: 0.2, arrive: 0.1, "stone cold": 0.3, room: -0.5
  except "cold cuts"
}
aspect Comfort { clues cold: 0.6, room: 0.4, night: 0.4 }
rule compound { match { w -compound-> _[lower=tomato] } extract w with compound }
"""


@pytest.mark.parametrize(
    ("text", "mentions"),
    [
        ("The soups arrived cold.", [("cold", "Heat", True)]),
        ("It was stone cold.", [("cold", "Heat", True)]),
        ("It was cold, cold, cold.", []),
        ("The night was long. It was cold.", []),
        ("Cold soup arrived in my room.", [("Cold", "Comfort", True), ("soup", "Food", True)]),
        ("The soup arrived with cold cuts.", [("soup", "Food", True)]),
        ("The soup arrived cold and tepid.", [("tepid", "Heat", True)]),
        ("The soup arrived cold at night.", [("cold", "Heat", True), ("night", "Comfort", True)]),
        ("The tomato soup was my meal.", [("tomato soup", "Food", False), ("meal", "Food", False)]),
    ],
)
def test_clues_add_up_within_a_sentence_in_both_matchers(text, mentions):
    doc, program = models.load("en_core_web_md")(text), compile_rules(Rulebook.parse(RULES), "en")
    for source in Tokens.from_docs([doc]), DocMatcher(doc):
        (review,) = Annotator(source).annotate(program).reviews([text], [0])
        assert [(m.text, m.aspect, m.implicit) for m in review.mentions] == mentions


def test_why_shows_each_sum(make_base):
    steps = make_base(RULES).why("Heat.weights", "The soup arrived cold. My room was cold.")
    assert [(step.result, step.reason) for step in steps] == [
        ("matched", 'cold +0.7, soup +0.2, arrived +0.1 = 1, and "cold" is a mention of Heat'),
        ("missed", "cold +0.7, room -0.5 = 0.2, which is under 1"),
    ]


def test_a_changed_weight_takes_effect_and_weights_survive_storage(make_base):
    base = make_base(RULES)
    assert base.annotate("We ate.").mentions == ()
    (base.folder / "rules" / "main.rules").write_text(RULES.replace("eat: 0.6", "eat: 1.6"))
    assert base.annotate("We ate.").mentions[0].rules == ("Food.weights",)
    heat = KnowledgeBase(base.folder).knowledge.rulebook.aspects["Heat"]
    assert len(heat.weights) == 5
    assert list(Rulebook.parse(print_definition(heat))) == [heat]
    assert "asp:weightedClue" in (base.folder / "kb.ttl").read_text()


def test_edits_remove_and_merge_weighted_clues(make_base, run):
    base = make_base(RULES)
    run("remove", "clue", "night", base=base)
    run("query", "merge Comfort into Food", base=base)
    weights = {e.word: e.score for e in base.knowledge.rulebook.aspects["Food"].weights}
    assert weights == {"soup": 1, "eat": 0.6, "bowl": 0.4, "cold": 0.6, "room": 0.4}


def test_only_clues_take_weights_and_each_takes_one():
    with pytest.raises(AspectryError, match="only clues take weights"):
        Rulebook.parse("aspect A { keywords soup: 0.5 }")
    (problem,) = check(Rulebook.parse("aspect A { clues soup: 0.5, Soup: 0.2 }"))
    assert "two weights" in problem.message
