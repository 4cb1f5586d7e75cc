"""Seeded random parse trees and rule files that use every part of the language."""

from spacy.tokens import Doc

from aspectry.dsl.check import check
from aspectry.dsl.rulebook import Rulebook

WORDS = ["cat", "Cat", "dog", "dogs", "é", "run", "it", "hot", "40", "ten"]
LABELS = ["amod", "conj", "nmod:x"]
PRELUDE = """# Shared by the random rules.

lexicon pets { cat: 0.5, "cat dog": -1, "é run dog": 0.25, run }  # some have scores
aspect Pet { keywords cat, "dog run" clues é good ten complaints "it hot" }
aspect Raça { parent Pet keywords dog bad hot, "ten it" except "hot cat" }
aspect Heat { parent Pet praise 40 good hot, é bad ten }
pattern said_of(word, thing) { either { thing -> word } or { word just before thing } }
pattern pair(x, y) { x -> y unless { y -amod-> _ } }
"""
TESTS = [
    "lemma=cat",
    "lower!=cat",
    "text in (Cat, é)",
    "word in (dog, run)",
    "word in @pets",
    "word not in @pets",
    'lemma in (@pets, "dog dog")',
    "pos=NOUN",
    "pos not in (VERB, ADJ)",
    "tag!=NN",
    "dep=conj",
    'morph="Number=Plur"',
    'morph!="Case=Acc"',
    "shape=xxx",
    "number>=10",
    "number<40",
    "number!=10",
    "word in @scored",
    "word not in @keywords",
    "lower ~ /^d/",
    "word !~ /s$|é/",
]
KIN = ["->", "<-", "->>", "<<-", "-amod->", "<-conj|nmod:x-", "-amod|conj->>", "sibling of"]
ORDER = ["before", "after", "just before", "just after", "up to 2 before", "up to 3 after"]
ACROSS = ["refers to", "in the sentence before", "in the sentence after"]


def random_doc(rng, vocab):
    """A few sentences. Arcs may cross, but not so that spaCy mistakes where a subtree ends."""
    while True:
        doc = _random_doc(rng, vocab)
        below = [[other.i for other in doc if token in (other, *other.ancestors)] for token in doc]
        if all(
            (t.left_edge.i, t.right_edge.i) == (own[0], own[-1])
            for t, own in zip(doc, below, strict=True)
        ):
            return doc


def _random_doc(rng, vocab):
    heads = []
    for _ in range(rng.randint(0, 3)):
        places = [len(heads) + place for place in range(rng.randint(1, 6))]
        order = rng.sample(places, len(places))
        tree = {token: rng.choice(order[:n] or [token]) for n, token in enumerate(order)}
        heads += [tree[token] for token in places]
    words = [rng.choice(WORDS) for _ in heads]
    return Doc(
        vocab,
        words,
        heads=heads,
        deps=["ROOT" if head == n else rng.choice(LABELS) for n, head in enumerate(heads)],
        lemmas=[rng.choice([w.removesuffix("s")] * 4 + ["run"]) for w in words],
        pos=["PRON" if w == "it" else rng.choice(["NOUN", "NOUN", "VERB", "ADJ"]) for w in words],
        tags=[rng.choice(["NN", "VB"]) for _ in heads],
        morphs=[rng.choice(["", "Number=Plur", "Case=Acc,Nom|Number=Sing"]) for _ in heads],
    )


def _conditions(rng, chance=0.4):
    if rng.random() > chance:
        return ""
    sizes = rng.choice([[1], [1], [1], [2], [1, 1]])
    return f"[{', '.join(' or '.join(rng.sample(TESTS, size)) for size in sizes)}]"


def _gap(rng):
    return rng.choice([" ", " ", "\n  ", "\n\n\t", ' # a "note" }\\ \n', "\n# ação\n"])


def _block(rng, bound, fresh, depth):
    """The text of a block's facts, and the names that it binds."""
    facts, bound = [], list(bound)
    for _ in range(rng.choice([1, 1, 2])):
        old, kind = rng.choice(bound), rng.random()
        if kind < 0.1:
            facts.append(old + _conditions(rng, 1))
        elif kind < 0.2 and len(bound) > 1:
            facts.append(f" {rng.choice(KIN + ORDER + ACROSS)} ".join(rng.sample(bound, 2)))
        elif kind < 0.3:
            facts.append(f"{old} {rng.choice(KIN + ORDER)} _{_conditions(rng)}")
        else:
            bound.append(new := next(fresh))
            relation = rng.choice(KIN + KIN + ORDER + ACROSS)
            facts.append(
                f"{old} {relation} {new}{_conditions(rng)}" if kind < 0.9 else f"pair({old}, {new})"
            )
            if rng.random() < 0.3 and relation not in ACROSS:
                facts.append(f"{new} {rng.choice(ORDER)} {old}")
    if depth and rng.random() < 0.25:
        facts.append(f"{rng.choice(['unless', 'maybe'])} {{ {_block(rng, bound, fresh, 0)[0]} }}")
    return "".join(fact + _gap(rng) for fact in facts), bound


def _action(rng, names):
    one, other = rng.choice(names), rng.choice(names)
    growth = rng.choice(
        ["", "", " with amod", f" with left{_conditions(rng, 1)}, conj, right[pos=ADJ]"]
    )
    spread = rng.choice(["", "", f" across conj{_conditions(rng)}"])
    naming = rng.choice(["", "", " implicit", " as Pet", " implies Raça"])
    return rng.choice(
        [
            f"extract {one}{growth}{spread}{naming}",
            f"extract {one}{growth}{spread}{naming}",
            f"extract {one} + {other}{growth}{naming}",
            f"veto {one}{rng.choice(['', ' as Pet'])}",
            f"opinion {one} {rng.choice(['positive', '-0.5', 'from @pets'])}",
            f"opinion {one} about {other} weight {rng.choice([0.5, 1, 2, -2])}",
            f"scale {one} by -2",
        ]
    )


def random_rule(rng, name):
    fresh = (f"n{number}" for number in range(99))
    text, bound = _block(rng, ["a"], fresh, 1) if rng.random() < 0.85 else ("", ["a"])
    parts, names = [f"match {{ a{_conditions(rng)} {text}}}"], set(bound)
    for keyword in ("either", "unless", "maybe"):
        if rng.random() < 0.3:
            blocks = [_block(rng, bound, fresh, 1) for _ in range(1 + (keyword == "either"))]
            parts.append(f"{keyword} " + " or ".join(f"{{ {text}}}" for text, _ in blocks))
            names.update(*(inner for _, inner in blocks if keyword != "unless"))
    parts += [_action(rng, sorted(names)) for _ in range(rng.choice([1, 1, 2]))]
    parts += rng.choice(
        [[], [], ["priority 1"], ["priority -1"], [r'expect "A [\"b\"] \\ c" negative']]
    )
    return f"rule {name} {{" + "".join(_gap(rng) + part for part in parts) + " }"


def random_file(rng, rules=4):
    """The text of a file that loads."""
    while True:
        text = PRELUDE + "".join(_gap(rng) + random_rule(rng, f"r{n}") for n in range(rules))
        text += rng.choice(
            [
                "",
                "\n",
                "\n\n# The end",
                "\ntriple t { praise Pet <- Raça -> complaint X }\naspect X {}\n",
            ]
        )
        if all(problem.warning for problem in check(Rulebook.parse(text))):
            return text
