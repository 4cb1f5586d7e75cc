from random import Random

import pytest

from aspectry import KnowledgeBase
from aspectry.dsl.rulebook import Rulebook
from aspectry.engine.matching import changes
from aspectry.engine.matching.annotation import Annotator
from aspectry.engine.matching.compiler import compile_rules
from aspectry.engine.nlp.parsing import parse_texts

TEXTS = [
    "The soup was not cold. It was well-made.",
    "NURSES ignored us, but the Dr. was kind.",
    "We waited for hours. Cleaning is poor.",
    "They clean the rooms, and the bread was stale.",
    "No hot water, and a rude nurse.",
    "My iPhone broke.",
    "",
    *["Nothing to add."] * 30,
]
WORDS = [
    *("soup", "cold", "nurse", "nurses", "ignore", "kind", "wait", "clean", "cleaning", "poor"),
    *("stale", "rude", "iPhone", "break", "Dr.", "well made", "no hot water", "hot water"),
]
RULES = """
aspect Food {{ keywords bread, {0} bad {1} }}
aspect Care {{ {parent} keywords room complaints {2} except {3} }}
lexicon feelings {{ {scores} }}
lexicon names {{ {4} }}
lexicon labels {{ {label} }}
rule scored {{ match {{ a[word in @feelings] }} opinion a from @feelings }}
rule denied {{ match {{ _[lower in (no, not)] before a[word in @scored] }} scale a by {factor} }}
rule tied {{ match {{ a[word in @scored] -> b[word not in @scored] }} opinion a about b }}
rule named {{ match {{ a[text in @names or lemma in @names] }} extract a }}
rule tagged {{ match {{ a[morph in @labels] }} extract a implies Care }}
"""


@pytest.fixture(scope="module")
def tokens():
    return parse_texts(TEXTS, "en_core_web_md")


def programs(seed):
    """A series of programs, each one edit away from the last."""
    rng = Random(seed)
    lists = [{word} for word in rng.sample(WORDS, 6)]
    parts = {"parent": "", "factor": -1, "label": '"Number=Plur"'}
    others = {"parent": "parent Food", "factor": 0.5, "label": '"Tense=Past"'}
    for _ in range(12):
        if rng.random() < 0.2:
            name = rng.choice(list(parts))
            parts[name], others[name] = others[name], parts[name]
        else:
            rng.choice(lists).symmetric_difference_update({rng.choice(WORDS)})
        quoted = [[f'"{word}"' for word in ["unused", *sorted(each)]] for each in lists]
        scores = ", ".join(f"{word}: 0.7" for word in quoted[5])
        text = RULES.format(*map(", ".join, quoted), scores=scores, **parts)
        yield compile_rules(Rulebook.parse(text), "en")


def changed_reviews(before, after):
    old, new = (each.reviews(TEXTS, range(len(TEXTS))) for each in (before, after))
    return [
        (a.mentions, b.mentions) for a, b in zip(old, new, strict=True) if a.mentions != b.mentions
    ]


@pytest.mark.parametrize("seed", range(4))
def test_an_edit_gives_what_a_fresh_run_gives(tokens, seed):
    warm, (before, *later), seen = Annotator(tokens), programs(seed), 0
    for after in later:
        fresh = [Annotator(tokens).annotate(each) for each in (before, after)]
        expected = changed_reviews(*fresh)
        assert changed_reviews(*warm.annotate_changes(before, after)) == expected
        assert not changed_reviews(warm.annotate(after), fresh[1])
        before, seen = after, seen + len(expected)
    assert seen


def test_a_new_word_is_sought_only_in_the_reviews_that_hold_it(make_base, monkeypatch):
    base = make_base(
        "aspect Food { keywords soup }\n"
        "rule denied { match { _[lower=not] before a[word in @scored] } scale a by -1 }"
    )
    base.add(["The soup was not stale.", "Fine soup.", "Good soup.", "No soup."])
    base.query("mentions")
    searched, claims_of = [], changes.claims_of

    def watch(rule, runner):
        searched.append((rule.name, runner.index.tokens.documents))
        return claims_of(rule, runner)

    monkeypatch.setattr(changes, "claims_of", watch)
    base = KnowledgeBase(base.folder)
    edit = base.add_words("Food", ["stale"], "complaints")
    base.effect(edit.before, edit.after)
    assert searched == [("denied", 1)]
    assert base.query("mentions where text=stale")[0]["polarity"] == "positive"


def test_a_new_triple_fires_without_resolving_the_mentions_again(tokens):
    aspects = "aspect A { keywords water } aspect B { keywords nurse } aspect C { keywords rude }"
    annotator = Annotator(tokens)
    before = annotator.annotate(compile_rules(Rulebook.parse(aspects), "en"))
    mentions, fired = before.mentions, before.fired
    text = f"{aspects} triple all {{ A -> B -> C }}"
    after = annotator.annotate(compile_rules(Rulebook.parse(text), "en"))
    assert after.mentions is mentions
    assert (fired[4], after.fired[4]) == ((), ("all",))
