import pytest

from aspectry.dsl.check import Labels, check
from aspectry.dsl.rulebook import Rulebook

LABELS = Labels(["amod", "nsubj", "compound"], ["NN", "JJ"], ["Number=Plur"])
CONTEXT = "lexicon praise { good }\naspect Price { keywords cost }\naspect Size { }\n"
EITHERS = " ".join(f"either {{ a[lemma!=x{n}] }} or {{ a[lemma!=y{n}] }}" for n in range(10))


def rule(text, name="r"):
    return f"rule {name} {{ {text} }}\n"


CASES = [
    (rule("match { a -amdo-> b } extract a"), "amdo", 'Did you mean "amod"?'),
    (rule("match { a } extract a with compund"), "compund", 'Did you mean "compound"?'),
    (rule("match { a[pos=NOUNS] } extract a"), "NOUNS", 'Did you mean "NOUN"?'),
    (rule("match { a[tag=nn] } extract a"), "nn", 'Did you mean "NN"?'),
    (rule('match { a[morph="Number=Pl"] } extract a'), '"Number=Pl"', "Number=Plur"),
    (rule("match { a[pos in @praise] } extract a"), "praise", 'part of speech "good"'),
    (rule("match { a[lemma in @prase] } extract a"), "prase", 'Did you mean "praise"?'),
    (rule("match { a } extract a implies Prize"), "Prize", 'Did you mean "Price"?'),
    (rule("match { a } opinion a from @praise"), "praise", "no scores"),
    (rule("match { a } opinion a"), "r", "no score and no target"),
    (rule("match { thing } extract thng"), "thng", "unbound node"),
    (rule("match { a } unless { a -> b } extract b"), "b", "unbound node"),
    (rule("match { a -> b  c } extract a"), "c", "not connected"),
    (rule("match { a } unless { b[pos=NOUN] } extract a"), "b", "not connected"),
    (rule("match { a } maybe { a -> b } unless { a -> b } extract a"), "b", "another maybe"),
    (rule("match { a }"), "r", "does nothing"),
    (rule("match { a[lower ~ /(/] } extract a"), "/(/", "bad regular expression"),
    (rule("match { a[lower ~ /(a{99}){99}/] } extract a"), "/(a{99}){99}/", "repeats too much"),
    (rule("match { a[pos=NOUN, pos=VERB] } extract a"), "a", "contradiction"),
    (rule("match { a -amod-> b[dep=nsubj] } extract a"), "b", "contradiction"),
    (rule("match { a -> c <- b } extract a"), "c", "two heads"),
    (rule("match { a -> b } unless { a -> b } extract a"), "r", "forbids what match requires"),
    (rule('match { a } extract a expect "x" reject "x"'), '"x"', "rejected too"),
    (rule("match { a before b before c before d } extract a"), "d", "explode"),
    (rule(f"match {{ a }} {EITHERS} extract a"), "r", "explode"),
    ("pattern p(a) { p(a) }\n" + rule("match { p(a) } extract a"), "r", "call themselves"),
    ("pattern p(a) { a }\n" + rule("match { p(a, b) } extract a"), "p", "Write p(a)"),
    (
        rule("match { a -> b } extract b") + rule("match { y -> x } extract x", "s"),
        "s",
        "duplicate",
    ),
    (
        rule("match { a } extract a as Price") + rule("match { a } extract a as Size", "s"),
        "s",
        'contradicts "r"',
    ),
    ("aspect Value { keywords Cost }", "Cost", "both Price and Value"),
    ("aspect price { }", "price", "already defined"),
    ("aspect Loop { parent Loop }", "Loop", "own ancestor"),
    ("lexicon twice { a: 1, a: 2 }", "a", "two scores"),
    ("triple t { Price -> Size -> Price }", "t", "three different"),
]


@pytest.mark.parametrize(("text", "word", "words"), CASES, ids=[case[2] for case in CASES])
def test_a_silent_failure_is_reported_at_its_word(text, word, words):
    (problem,) = check(Rulebook.parse(CONTEXT + text), LABELS)
    assert problem.excerpt[problem.column - 1 :][: problem.width] == word
    assert words in str(problem)


def test_a_definition_that_did_not_parse_is_not_also_unknown():
    book = Rulebook.parse(rule("match { a[lemma in @broken] } extract a"))
    assert check(book, LABELS, unread={"broken"}) == []


def test_a_part_that_only_some_branches_can_meet_is_no_contradiction():
    text = rule("either { a[pos=NOUN] } or { a[pos=VERB] } unless { a[pos=NOUN] -> _ } extract a")
    assert check(Rulebook.parse(text), LABELS) == []
