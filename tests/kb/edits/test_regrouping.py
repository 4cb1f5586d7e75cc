import pytest

RULES = """
aspect Food {
  keywords food, coffee, tea  # what is served
  bad cold
  expect "The [food] came."
}

aspect Drinks { keywords wine complaints corked good cold, dry }

aspect Beer { parent Drinks keywords beer }

rule sour_grapes { match { word[lower=vinegary] } extract word implies Drinks }
"""


def aspects_of(base, text):
    return [mention.aspect for mention in base.annotate(text).mentions]


def test_a_merge_brings_words_children_and_rules_and_can_be_undone(make_base, run):
    base = make_base(RULES)
    assert not run("merge", "drinks", "into", "food", base=base).exit_code
    book = base.knowledge.rulebook
    assert list(book.aspects) == ["Beer", "Food"] and book.aspects["Beer"].parent == "Food"
    assert (book.aspects["Food"].good, book.aspects["Food"].bad) == ({"dry"}, {"cold"})
    assert aspects_of(base, "The wine was corked and vinegary.") == ["Food"] * 3
    assert "# what is served" in book.aspects["Food"].source and not base.check()
    base.undo()
    assert (base.folder / "rules" / "main.rules").read_text() == RULES


def test_a_merge_keeps_a_persons_examples_and_settles_disagreements(make_base):
    base = make_base("""
        aspect Food { keywords food good Sharp bad cold reason "old" { stale } }
        aspect Drinks {
          keywords wine complaints sharp good COLD reason "flat" { stale, flat }
          expect "The [wine] came."
          reject "The food came."
        }""")
    base.merge("Drinks", "Food")
    food = base.knowledge.rulebook.aspects["Food"]
    assert (food.good, food.bad, food.complaints) == ({"Sharp"}, {"cold"}, set())
    assert {r.label: r.words for r in food.reasons} == {"old": {"stale"}, "flat": {"flat"}}
    assert [example.text for example in food.examples] == ["The [wine] came."]


def test_a_split_moves_words_to_a_new_aspect_beside_the_old(make_base, run):
    base = make_base(RULES)
    assert not run("query", "split Food into Brews with coffee, tea", base=base).exit_code
    assert aspects_of(base, "Food, coffee and tea.") == ["Food", "Brews", "Brews"]
    base.split("Beer", "Ale", "beer")
    assert base.knowledge.rulebook.aspects["Ale"].parent == "Drinks"


def test_a_split_keeps_the_examples_true_and_the_words_in_their_senses(make_base):
    base = make_base("""
        aspect Food {
          keywords food, coffee, tea
          bad cold
          except "coffee table", "food for thought"
          expect "The [food] came."  # first
          expect "The [teas] were cold." negative
          expect "We had [food] and [coffee]."
          expect "Coffee is served."
          reject "It has a coffee table."
        }""")
    base.split("Food", "Brews", ["coffee", "tea"])
    food, brews = (base.knowledge.rulebook.aspects[name] for name in ("Food", "Brews"))
    assert [each.text for each in food.examples] == [
        "The [food] came.",
        "We had [food] and coffee.",
    ]
    assert len(brews.examples) == 4 and brews.exceptions == {"coffee table"}
    assert "# first" in food.source and not base.test().failures


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("merge Food into Food", "into itself"),
        ("merge Drinks into Beer", "merge Beer into Drinks"),
        ("split Food into drinks with tea", "is taken"),
        ("split Food into Brews with wine", "no word of Food"),
    ],
)
def test_an_edit_that_makes_no_sense_is_refused(make_base, run, line, message):
    base = make_base(RULES)
    assert message in run("query", line, base=base).stderr
    assert (base.folder / "rules" / "main.rules").read_text() == RULES
