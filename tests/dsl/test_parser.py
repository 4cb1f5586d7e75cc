from dataclasses import replace
from random import Random

import pytest
from random_rules import random_file

from aspectry.dsl.check import check
from aspectry.dsl.diagnostics import LocatedError
from aspectry.dsl.expansion import rename
from aspectry.dsl.formatter import format_text
from aspectry.dsl.model import Entry, Example, Lexicon, Rule, Triple
from aspectry.dsl.parser import parse_file, read_file
from aspectry.dsl.printer import print_definition
from aspectry.dsl.query import parse_query
from aspectry.dsl.rulebook import Rulebook

MISTAKES = [
    ("rules x {}", "1:1", 'Did you mean "rule"?'),
    ("lexicon a { top notch }", "1:17", "double quotes around a phrase"),
    ("aspect A { keywords a,\n clues b }", "2:8", 'Remove the comma before "clues"'),
    ("rule a { match { a - amod -> b } }", "1:20", "An arrow has no spaces"),
    ("rule a { match { a } extrct a }", "1:22", 'Did you mean "extract"?'),
    ("lexicon a {\n<<<<<<< HEAD\n}", "2:1", "conflict marker"),
    ('rule a { match { a[lemma="x] } }', "1:26", "quote is never closed"),
    ("lexicon a { 'x' }", "1:13", "double quotes"),
    ("rule a {\n  match { a }\n", "1:8", "never closed"),
    ("rule a { match { a[lemm=x] } }", "1:20", 'Did you mean "lemma"?'),
    ("rule my-rule { }", "1:6", "cannot be a name"),
    ("rule a { priority 1 priority 2 }", "1:30", "a second priority"),
    ("rule a { match { } }", "1:16", "empty block"),
    ("triple t { A -x-> B -> C }", "1:14", "plain arrows"),
    ("rule a { match { a" + " before b after a" * 101 + " } }", "1:16", "more than 200 facts"),
    ("rule a { " + "unless { " * 99, "1:296", "nested more than"),
]


@pytest.mark.parametrize(("text", "place", "words"), MISTAKES)
def test_a_mistake_has_a_place_and_a_remedy(text, place, words):
    with pytest.raises(LocatedError) as caught:
        parse_file(text, "f.rules")
    assert str(caught.value).startswith(f"f.rules:{place}: ") and words in str(caught.value)


def test_one_mistake_hides_no_other():
    reading = read_file("lexicon a { x y }\nlexicon b { x }\nrule c { mach }\n", "f")
    assert [mistake.line for mistake in reading.mistakes] == [1, 3]
    assert [each.name for each in reading.file.definitions] == ["b"]


def test_curly_quotes_and_keywords_are_fine_as_words():
    (lexicon,) = parse_file("lexicon é { “top notch”: -.5, rule, follow-up, don't, }").definitions
    words = {Entry("top notch", -0.5), Entry("rule"), Entry("follow-up"), Entry("don't")}
    assert lexicon == Lexicon("é", frozenset(words))


def test_a_chain_written_backwards_is_the_same_triple():
    (triple,) = parse_file("triple t { C <- B <- A }").definitions
    assert triple == Triple("t", "A", "B", "C", "chain")


def test_comments_above_a_definition_are_its_own_unless_a_blank_line_parts_them():
    (lexicon,) = parse_file("# File.\n\n# One.\n# Two.\nlexicon a { b }\n").definitions
    assert (lexicon.preamble, lexicon.comment) == ("# File.\n\n", "One.\nTwo.")


@pytest.mark.parametrize("text", ['" } rule x {', "\\", "a\nb", "\x1b[31m\u2028#", "“x”", "\\x41"])
def test_any_text_stays_text_in_a_printed_rule(text):
    for definition in (
        Lexicon("a", frozenset({Entry(text, 1e-7)}), comment=text),
        Rule("a", examples=(Example(text),)),
    ):
        assert parse_file(print_definition(definition)).definitions == (definition,)


def unnumbered(definition):
    """The printer puts the parts of a rule in one order, which can renumber its `_` nodes."""
    body = getattr(definition, "body", None)
    return (
        replace(definition, body=rename(body, lambda n: n.strip("_0123456789") and n))
        if body
        else definition
    )


@pytest.mark.parametrize("seed", range(40))
def test_parsing_printing_and_formatting_lose_nothing(seed):
    text = random_file(Random(seed))
    file, formatted = parse_file(text), format_text(text)
    assert file.text == text
    assert parse_file(formatted) == file and format_text(formatted) == formatted
    assert "".join(formatted.split()) == "".join(text.split())
    for definition in file.definitions:
        printed = print_definition(definition)
        assert unnumbered(*parse_file(printed).definitions) == unnumbered(definition)
        assert format_text(printed) == printed + "\n"


def test_formatting_gives_each_statement_a_line():
    messy = "rule a{match{x[lemma = b,pos in(A,B)]-amod->y;y before x}#why\n\n\n extract x}"
    assert format_text(messy) == (
        "rule a {\n  match {\n    x[lemma=b, pos in (A, B)] -amod-> y\n    y before x\n"
        "  }  #why\n\n  extract x\n}\n"
    )


def mutated(rng, text):
    for _ in range(rng.randint(1, 4)):
        at, size = rng.randrange(len(text) + 1), rng.choice([0, 1, 1, 5, 20])
        piece = rng.choice(['"', "{", "}", "(", "[", "-", "/", "\\", "\0", "#", "\n", "_", "9", ""])
        other = rng.randrange(len(text) + 1)
        text = text[:at] + rng.choice([piece, text[other : other + 12]]) + text[at + size :]
    return text


def test_damaged_rules_give_a_result_or_a_located_error():
    rng, outcomes = Random(0), set()
    for original in [random_file(rng, rules=2) for _ in range(10)]:
        for text in (mutated(rng, original) for _ in range(60)):
            reading = read_file(text, "f")
            assert reading.file.text == text
            problems = [*reading.mistakes, *check(Rulebook((reading.file,)), None, reading.unread)]
            assert all(1 <= problem.line <= text.count("\n") + 1 for problem in problems)
            outcomes.add(bool(reading.mistakes))
    assert outcomes == {True, False}


def test_damaged_queries_give_a_result_or_a_located_error():
    rng, parsed = Random(0), 0
    query = 'rules where not (a=1 or b>.5) and c not in (x, "y z") group by a order by s limit 5'
    for _ in range(1000):
        try:
            parsed += bool(parse_query(mutated(rng, query)).source.text)
        except LocatedError as error:
            assert str(error).startswith("query:")
    assert 0 < parsed < 1000
