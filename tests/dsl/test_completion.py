import pytest

from aspectry.dsl.check import Labels
from aspectry.dsl.completion import query_completions, rule_completions
from aspectry.dsl.rulebook import Rulebook

BOOK = Rulebook.parse("lexicon praise { good }\naspect Price { }")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("lexicon a { b }\nru", ["rule"]),
        ("rule a { ex", ["expect", "extract"]),
        ("rule a { match { x[l", ["lemma", "lower"]),
        ("rule a { match { x[pos in (NOUN, pr", ["PRON", "PROPN"]),
        ("rule a { match { x[lemma in @", ["clues", "keywords", "praise", "scored"]),
        ("rule a { match { x -a", ["acl:relcl", "amod"]),
        ("rule a { match { x -amod-> y } extract ", ["x", "y"]),
        ("rule a { match { x } extract x implies ", ["Price"]),
        ("rule a { # ex", []),
    ],
)
def test_rule_text_completes_with_what_fits(text, words):
    assert rule_completions(text, BOOK, Labels(["amod", "acl:relcl"], [])) == words


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("r", ["rules"]),
        ("rules where ", ["aspect", "not", "share"]),
        ("rules where aspect=", ["Price"]),
        ("rules where share>1 o", ["or", "order"]),
    ],
)
def test_a_query_completes_with_what_fits(text, words):
    assert query_completions(text, {"rules": lambda: {"aspect": ["Price"], "share": None}}) == words


def test_a_field_with_a_space_completes_in_quotes():
    sources = {"reviews": lambda: {"Class Name": None}}
    assert query_completions("reviews group by cl", sources) == ['"Class Name"']
