"""However a base came by its rules and reviews, its results are those of a fresh match."""

from contextlib import suppress
from random import Random

import numpy as np
import pytest

from aspectry import AspectryError, KnowledgeBase
from aspectry.dsl.rulebook import Rulebook
from aspectry.engine.corpus import parses
from aspectry.engine.explain.effects import compare_mentions, merge_changes
from aspectry.engine.matching import changes
from aspectry.engine.matching.annotation import Annotator
from aspectry.engine.matching.compiler import compile_rules
from aspectry.engine.matching.summary import Summary
from aspectry.engine.nlp.parsing import parse_texts

TEXTS = [
    "The soup was not cold. It was well-made.",
    "NURSES ignored us, but the Dr. was kind.",
    "We waited for hours. Cleaning is poor.",
    "They clean the rooms, and the bread was stale.",
    "No hot water, and a rude nurse.",
    "My iPhone broke, and the room was poor",
    "to find. The bread was chilly, and the soup was cold.",
    "The nurses station had stale bread. The room was not kind to us.",
]
WORDS = [
    *("soup", "cold", "nurse", "nurses", "ignore", "kind", "wait", "clean", "cleaning", "poor"),
    *("stale", "rude", "iPhone", "break", "Dr.", "well made", "no hot water", "hot water"),
    *("nurses station", "cleaning lady", "not kind"),
]
RULES = """
aspect Food {{ keywords bread, {0} bad {1} {pin} }}
aspect Care {{ {parent} keywords room except {3} }}
aspect Cold {{ parent Food complaints {2} }}
{more}
reasons shared {{ reason "cold" {{ chilly{synonym} }} }}
lexicon feelings {{ chilly: -0.5, poor: {score}, {scores} }}
lexicon names {{ {4} }}
lexicon labels {{ {label} }}
pattern near(a, b) {{ a {link} b }}
rule scored {{ match {{ a[word in @feelings] }} opinion a from @feelings }}
rule denied {{ match {{ _[lower in (no, not)] before a[word in @scored] }} scale a by {factor} }}
rule tied {{ match {{ a[word in @scored] near(a, b) b[word not in @scored] }} opinion a about b }}
rule named {{ match {{ a[text in @names or lemma in @names] }} extract a {priority} }}
rule tagged {{ match {{ a[morph in @labels] }} extract a implies Care }}
"""
CHOICES = {
    "parent": ["", "parent Food"],
    "factor": [-1, 0.5],
    "label": ['"Number=Plur"', '"Degree=Pos"'],
    "link": ["sibling of", "up to 3 after"],
    "score": [-0.6, 0.4],
    "priority": ["", "priority 2"],
    "synonym": ["", ", poor"],
    "pin": ["", 'reason "old bread" { stale, ancient }'],
    "more": ["", *(f"aspect Bath {{ clues water: {n}, hot: 0.5 }}" for n in (0.2, 0.5))],
}


class User:
    """Does to a base what people do, at random."""

    def __init__(self, base, rng):
        self.base, self.rng, self.added = base, rng, 0
        self.lists = [{word} for word in rng.sample(WORDS, 6)]
        self.parts = {name: options[0] for name, options in CHOICES.items()}
        self.save()

    def save(self):
        quoted = [[f'"{w}"' for w in [f"unused{n}", *sorted(x)]] for n, x in enumerate(self.lists)]
        scores = ", ".join(f"{word}: 0.7" for word in quoted[5] if word != '"poor"')
        text = RULES.format(*map(", ".join, quoted), scores=scores, **self.parts)
        (self.base.folder / "rules" / "main.rules").write_text(text)

    def edit_list(self):
        chosen, word = self.rng.randrange(6), self.rng.choice(WORDS)
        self.lists[chosen] ^= {word}
        self.lists[2 - chosen] -= {word} if chosen in (0, 2) else set()  # it has one owner
        self.save()

    def edit_rule(self):
        name = self.rng.choice(list(CHOICES))
        self.parts[name] = self.rng.choice([o for o in CHOICES[name] if o != self.parts[name]])
        self.save()

    def disable(self):
        self.base.disable(self.rng.choice(["denied", "tied", "named"]))

    def undo(self):
        with suppress(AspectryError):
            self.base.undo()

    def add(self):
        self.added += 1
        texts = [*TEXTS, *(f"Nothing to add to {self.added}-{n}." for n in range(16))]
        rows = [{"text": text, "id": f"{self.added}-{n}"} for n, text in enumerate(texts)]
        if self.rng.random() < 0.5:
            rows = [row | {"rating": 1 + n % 5} for n, row in enumerate(rows)]
        self.base.add(rows, name=f"c{self.added}", workers=1)

    def remove(self):
        if (corpora := self.base.workspace.corpora().list())[1:]:
            self.base.remove(self.rng.choice(corpora).name)

    def restart(self):
        self.base = KnowledgeBase(self.base.folder)

    def act(self):
        edits = [self.edit_list] * 8 + [self.edit_rule] * 5 + [self.disable, self.undo]
        self.rng.choice([*edits, self.add, self.remove, self.restart, self.restart])()


def match_afresh(shard, knowledge):
    return Annotator(shard.corpus.tokens).annotate(compile_rules(knowledge.rulebook, "en"))


@pytest.mark.parametrize(("size", "seed"), [(1000, 0), (1000, 1), (20, 0)])
def test_any_history_gives_what_a_fresh_match_gives(make_base, monkeypatch, size, seed):
    monkeypatch.setattr(parses, "SHARD_SIZE", size)
    user, seen = User(make_base(), Random(seed + size)), 0
    user.add()
    for _ in range(16):
        before = user.base.knowledge
        user.act()
        workspace, after, expected = user.base.workspace, user.base.knowledge, []
        results = workspace.results() if user.rng.random() < 0.7 else None
        for number, shard in enumerate(workspace.shards()):
            old, new = (match_afresh(shard, each) for each in (before, after))
            expected += compare_mentions(shard.corpus, old, new)
            if results:
                for name, column in Summary(new, *shard.tagging).columns().items():
                    assert np.array_equal(results.read(number, name), column), name
                shown = np.arange(len(new.mentions))[-2:]
                part, rows = results.annotate_mentions(number, shown)
                assert part.rules_of(rows) == new.rules_of(shown)
        assert user.base.effect(before, after).changes == merge_changes(expected)
        seen += len(expected)
    assert seen


def test_a_reason_takes_no_word_from_the_next_review():
    rules = "aspect Room { keywords room bad poor }"
    tokens = parse_texts(["The room was poor", "To find it is hard."], "en_core_web_md")
    annotation = Annotator(tokens).annotate(compile_rules(Rulebook.parse(rules), "en"))
    assert annotation.wordings[0] == ["poor"]


def test_a_listed_reason_may_end_in_a_negation():
    rules = """aspect Help { keywords help complaints "still nothing" }
        reasons shared { reason "no reply" { "still nothing" } }"""
    tokens = parse_texts(["I asked for it and still nothing."], "en_core_web_md")
    annotation = Annotator(tokens).annotate(compile_rules(Rulebook.parse(rules), "en"))
    assert annotation.reasons.names == ("no reply",)


def test_a_new_process_resolves_only_the_reviews_that_an_edit_touches(make_base, monkeypatch):
    base = make_base("aspect Food { keywords soup }")
    base.add(["The bread was stale.", "Fine soup.", "Good soup.", "No soup."])
    base.query("mentions")
    (base.folder / "rules" / "main.rules").write_text("aspect Food { keywords soup, bread }")
    subsets, restrict = set(), changes.Subset.restrict

    def watch(subset, *arguments):
        subsets.add(tuple(subset.documents))
        return restrict(subset, *arguments)

    monkeypatch.setattr(changes.Subset, "restrict", watch)
    assert len(KnowledgeBase(base.folder).query("reviews where aspect=Food")) == 4
    assert subsets == {(0,)}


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


def test_a_new_triple_fires_without_resolving_the_mentions_again():
    aspects = "aspect A { keywords water } aspect B { keywords nurse } aspect C { keywords rude }"
    annotator = Annotator(parse_texts(TEXTS, "en_core_web_md"))
    before = annotator.annotate(compile_rules(Rulebook.parse(aspects), "en"))
    mentions, fired = before.mentions, before.fired
    text = f"{aspects} triple all {{ A -> B -> C }}"
    after = annotator.annotate(compile_rules(Rulebook.parse(text), "en"))
    assert after.mentions is mentions
    assert (fired[4], after.fired[4]) == ((), ("all",))
