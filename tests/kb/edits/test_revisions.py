import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aspectry import AspectryError
from aspectry.dsl.symbols import symbols
from aspectry.kb.edits import definitions, renaming
from aspectry.kb.edits import words as word_edits
from aspectry.kb.edits.files import with_texts
from aspectry.kb.knowledge import Knowledge

HOME = "rules/main.rules"
RULES = """\
# Loose   comment.

# What it costs.
aspect   Price {
  keywords price,   cost,  # the usual two
    fee
  expect "The [price]."
}

rule pricey { match { word[lemma=dear] }   extract word implies Price }  # trailing

aspect Staff { keywords nurse }
"""


def known(text=RULES):
    return with_texts(Knowledge("en", "model"), {HOME: text})


def text(knowledge, name=HOME):
    return next(file.text for file in knowledge.files if file.name == name)


def test_a_new_definition_goes_to_the_custom_file_with_its_comment():
    after = definitions.add_definitions(known(), "# Mine.\nlexicon mine { a }")
    assert text(after, definitions.CUSTOM) == "# Mine.\nlexicon mine { a }\n"
    assert text(after) == RULES


def test_a_redefinition_stays_in_place_under_the_old_comment():
    after = definitions.add_definitions(known(), "aspect Price { keywords price }")
    start, end = RULES.index("aspect   Price"), RULES.index("\n\nrule")
    assert text(after) == RULES[:start] + "aspect Price { keywords price }" + RULES[end:]


@pytest.mark.parametrize(
    "source",
    [
        "rule r { match { a } extract a }",
        "rule r {\n  # why\n  match { a }\n  extract a\n}",
        "rule r {  # note\n\tpriority 2 match { a } extract a }",
        "triple r { A -> B -> C }",
        "triple r {\n  A -> B -> C  # note\n}",
    ],
)
def test_switching_off_and_on_gives_back_the_same_text(source):
    before = known(source)
    off = definitions.switch_rule(before, before.rulebook.find("r"), off=True)
    assert off.rulebook.find("r").off
    assert text(definitions.switch_rule(off, off.rulebook.find("r"), off=False)) == source


def test_a_keyword_joins_the_end_of_its_list_and_a_clue_starts_one():
    after = word_edits.with_words(known(), "price", "keywords", ["co pay"])
    after = word_edits.with_words(after, "Price", "clues", ["dear"])
    assert text(after) == RULES.replace("fee\n", 'fee, "co pay"\n  clues dear\n')


def test_a_moved_word_leaves_the_comments_beside_it():
    after = word_edits.with_moved_words(known(), ["cost"], "Staff")
    assert text(after) == RULES.replace("   cost,", "").replace("nurse", "nurse, cost")


def test_another_aspects_word_is_not_taken_unasked():
    with pytest.raises(AspectryError, match="move cost to Staff"):
        word_edits.with_words(known(), "Staff", "keywords", ["cost"])


WORDS = st.sampled_from(["price", "cost", "fee", "nurse", "keywords", 'a "b" }', "# c", "5", "é"])


@settings(max_examples=40)
@given(st.lists(st.tuples(WORDS, st.sampled_from(["keywords", "clues", None])), max_size=8))
def test_any_run_of_word_edits_does_what_sets_would(steps):
    knowledge = known(RULES.replace("nurse", "other"))
    wanted = dict.fromkeys(["price", "cost", "fee"], "keywords")
    for word, kind in steps:
        if kind:
            knowledge, wanted[word] = word_edits.with_words(knowledge, "Price", kind, [word]), kind
        elif wanted.pop(word, None):
            knowledge = word_edits.without_words(knowledge, [word])
    price = knowledge.rulebook.aspects["Price"]
    assert dict.fromkeys(price.keywords, "keywords") | dict.fromkeys(price.clues, "clues") == wanted
    assert "# the usual two" in price.source


def test_what_another_definition_uses_cannot_be_dropped():
    with pytest.raises(AspectryError, match="used by pricey"):
        definitions.drop_definition(known(), known().rulebook.find("Price"))


def test_a_rewrite_never_covers_a_change_made_meanwhile():
    opened, latest = known().rulebook.find("Staff"), known(RULES.replace("nurse", "clerk"))
    with pytest.raises(AspectryError, match="changed elsewhere"):
        definitions.rewrite_definition(latest, opened, "aspect Staff { keywords porter }")


def test_a_word_leaves_a_list_that_has_no_spaces():
    after = word_edits.without_words(known("aspect Price { keywords price,cost }"), ["price"])
    assert after.files[0].text == "aspect Price { keywords cost }"


def test_a_moved_clue_stays_an_opinion_word_of_its_old_aspect():
    before = known("aspect Staff { clues slow bad slow }\naspect Wait { }")
    aspects = word_edits.with_moved_words(before, ["slow"], "Wait").rulebook.aspects
    assert aspects["Wait"].clues == aspects["Staff"].bad == {"slow"}
    assert not aspects["Staff"].clues


def test_a_word_is_the_same_however_its_accents_and_spaces_are_typed():
    added = word_edits.with_words(known("aspect A { }"), "A", "keywords", ["cafe\u0301 bar"])
    assert added.rulebook.aspects["A"].keywords == {"café bar"}
    assert word_edits.with_words(added, "A", "keywords", ["Cafe\u0301  bar"]) == added
    assert not word_edits.without_words(added, ["cafe\u0301  bar"]).rulebook.owners


def test_a_lexicon_cannot_be_renamed_to_hide_a_built_in_one():
    knowledge = known("lexicon mine { a }")
    with pytest.raises(AspectryError, match="taken"):
        renaming.rename_definition(knowledge, knowledge.rulebook.lexicons["mine"], "scored")


@pytest.mark.parametrize(("old", "new"), [("a", "_"), ("_", "b"), ("a", "before"), ("r", "T")])
def test_a_new_name_cannot_change_what_a_rule_means(old, new):
    knowledge = known("rule r { match { a -> _ -> _ } extract a }\ntriple t { A -> B -> C }")
    rule = knowledge.rulebook.rules["r"]
    symbol = next(each for each in symbols(rule.source) if each.text == old)
    with pytest.raises(AspectryError, match=r"name of a node|taken"):
        renaming.check_rename(knowledge, rule, symbol, new)
