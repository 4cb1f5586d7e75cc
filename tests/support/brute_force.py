"""docs/reference/language.md, read literally and slowly. It shares no code with the engine."""

import operator
import re

from aspectry.dsl.model import OWNED_KINDS, Extract, Opinion, Scale, Veto

FORMS = {"cats": "cat", "dogs": "dog"}  # the dictionary's, for the random words
NUMBERS = {"2": 2, "40": 40, "ten": 10}
SCORES = {"complaints": -0.5, "praise": 0.5, "bad": -0.5, "good": 0.5}

READERS = {
    "text": lambda t: {t.text},
    "lower": lambda t: {t.lower_},
    "lemma": lambda t: {t.lemma_.lower()},
    "word": lambda t: {t.lower_, t.lemma_.lower(), FORMS.get(t.lower_, t.lower_)},
    "pos": lambda t: {t.pos_},
    "tag": lambda t: {t.tag_},
    "dep": lambda t: {t.dep_},
    "shape": lambda t: {t.shape_},
    "morph": lambda t: {f"{k}={v}" for k, vs in t.morph.to_dict().items() for v in vs.split(",")},
}


def root(token):
    return [token, *token.ancestors][-1]


class Reader:
    def __init__(self, book, doc):
        self.book, self.doc = book, doc

    def entry(self, token, attribute, entries):
        """The longest entry that a token heads: (start, end, score)."""
        found = []
        for word, score in entries:
            words = word.split()
            for start in range(max(0, token.i - len(words) + 1), token.i + 1):
                span = self.doc[start : start + len(words)]
                if (
                    len(span) == len(words)
                    and all(w in READERS[attribute](t) for w, t in zip(words, span, strict=True))
                    and all(root(t) == root(token) for t in span)
                    and (token.head == token or not span.start <= token.head.i < span.end)
                ):
                    by_lemma = [
                        (w != t.lower_, w not in (t.lower_, t.lemma_.lower()))
                        for w, t in zip(words, span, strict=True)
                    ]
                    found.append((-len(words), start, by_lemma[::-1], span.end, score))
        return next(
            ((start, end, score) for _, start, _, end, score in sorted(found, key=lambda f: f[:3])),
            None,
        )

    def entries(self, values, lexicons):
        listed = [(e.word, e.score) for name in lexicons for e in self.book.lexicon(name).entries]
        return listed + [(value, None) for value in values]

    def extents(self, token, conditions):
        """Each span that a token can stand for while it meets the conditions."""
        spans = {(token.i, token.i + 1)}
        for condition in conditions:
            options = set()
            for test in condition.tests:
                if test.attribute == "number":
                    compare = {">=": operator.ge, "<": operator.lt, None: operator.eq}
                    value, limit = NUMBERS.get(token.text), float(min(test.values))
                    found = value and compare[test.inequality](value, limit)
                    found = found and (token.i, token.i + 1)
                elif test.regex:
                    seen = READERS[test.attribute](token) - (
                        {FORMS.get(token.lower_)} - {token.lemma_}
                    )
                    found = any(re.search(test.regex, s) for s in seen)
                    found = found and (token.i, token.i + 1)
                else:
                    found = self.entry(
                        token, test.attribute, self.entries(test.values, test.lexicons)
                    )
                if bool(found) != test.negated:
                    options.add(found[:2] if found else (token.i, token.i + 1))
            spans = {(min(a, c), max(b, d)) for a, b in spans for c, d in options}
        return spans

    def flat(self, block, rename, path):
        """Each way to take the branches: lists of nodes, links, and inner parts."""
        own = (
            [(rename(node.name), node.conditions) for node in block.nodes],
            [(rename(link.source), link, rename(link.target)) for link in block.links],
            [(part, rename, (*path, "u", n)) for n, part in enumerate(block.unless)],
            [(part, rename, (*path, "m", n)) for n, part in enumerate(block.maybe)],
        )
        groups = [
            [
                way
                for m, b in enumerate(choice.branches)
                for way in self.flat(b, rename, (*path, n, m))
            ]
            for n, choice in enumerate(block.either)
        ]
        for n, call in enumerate(block.calls):
            pattern, here = self.book.patterns[call.pattern], (*path, "c", n)
            given = dict(zip(pattern.parameters, map(rename, call.arguments), strict=True))
            groups.append(
                self.flat(pattern.body, lambda x, g=given, h=here: g.get(x, (h, x)), here)
            )
        ways = [own]
        for group in groups:
            ways = [tuple(map(list.__add__, way, more)) for way in ways for more in group]
        return ways

    def matches(self, block, rename=lambda name: name, path=(), bound=None):
        """Bindings of each name to (token, start, end)."""
        bound = bound or {}
        for nodes, links, unless, maybe in self.flat(block, rename, path):
            new = list(dict.fromkeys(name for name, _ in nodes if name not in bound))
            for match in self.bindings(new, links, bound):
                yield from self.completed(match, nodes, unless, maybe)

    def bindings(self, names, links, match):
        known = ((a, link, b) for a, link, b in links if a in match and b in match)
        if all(related(match[a][0], link, match[b][0]) for a, link, b in known):
            yield from [] if names else [match]
            for token in set(self.doc) - {each[0] for each in match.values()} if names else ():
                wider = match | {names[0]: (token, token.i, token.i + 1)}
                yield from self.bindings(names[1:], links, wider)

    def completed(self, match, nodes, unless, maybe):
        found = [match]
        for name, conditions in nodes:
            found = [
                each | {name: (token, min(start, a), max(end, b))}
                for each in found
                for token, start, end in [each[name]]
                for a, b in self.extents(token, conditions)
            ]
        found = [each for each in found if not any(any(self.matches(*u, each)) for u in unless)]
        for part in maybe:
            found = [wider for each in found for wider in list(self.matches(*part, each)) or [each]]
        return found

    def grown(self, action, heads, start, end):
        def joins(token, label):
            return any(
                g.label == label and self.extents(token, g.conditions) for g in action.growths
            )

        for head in (heads := list(heads)):
            for child in (child for child in head.children if joins(child, child.dep_)):
                start, end = min(start, child.i), max(end, child.i + 1)
                heads.append(child)
        tree, doc = root(heads[0]), self.doc
        while start and root(doc[start - 1]) == tree and joins(doc[start - 1], "left"):
            start -= 1
        while end < len(doc) and root(doc[end]) == tree and joins(doc[end], "right"):
            end += 1
        return start, end

    def extracted(self, action, match):
        if not match.keys() & action.nodes:
            return
        tokens, starts, ends = zip(*(match[n] for n in action.nodes if n in match), strict=True)
        yield self.grown(action, tokens, min(starts), max(ends))
        for spread in action.spreads:
            joined = [tokens[0]]
            for token in joined:
                near = [c for c in token.children if c.dep_ == spread.label]
                near += [token.head] if token.dep_ == spread.label else []
                joined += [other for other in near if other not in joined]
            for token in joined[1:]:
                if self.extents(token, spread.conditions):
                    yield self.grown(action, [token], token.i, token.i + 1)

    def spans(self, words, exact=False):
        found = (self.entry(token, "word", self.entries(words, ())) for token in self.doc)
        spans, tokens = {each[:2] for each in found if each}, " ".join(words).split()
        return {
            (a, b)
            for a, b in spans
            if not exact or {self.doc[a].lower_, self.doc[b - 1].lower_} <= {*tokens}
        }

    def listed(self, words):
        """The spans of an aspect's list, less inflections that a list names outright."""
        lists = (a.words(kind) for a in self.book.aspects.values() for kind in OWNED_KINDS)
        named = {span for each in lists for span in self.spans(each, exact=True)}
        return self.spans(words) - named | self.spans(words, exact=True)

    def aspect_opinions(self, terms, vetoes):
        """The scores, ties and terms that aspects' own opinion words give."""
        listed = [s for s, _ in self.mentions([t for t in terms if "." in t[-1]], vetoes)]
        words = [
            (span, aspect, kind)
            for aspect in self.book.aspects.values()
            for kind in SCORES
            for span in self.listed(aspect.words(kind))
            if not any(
                overlap(span, s) and p >= 0 and a in (None, aspect.name) for s, p, a in vetoes
            )
            and not any(a <= span[0] < b and b - a > span[1] - span[0] for a, b in listed)
        ]
        scored = [
            (s, 1, 1, SCORES[kind]) for s, _, kind in words if kind in ("complaints", "praise")
        ]
        ties, implied, mentions = [], [], self.mentions(terms, vetoes)
        every = {w for aspect in self.book.aspects.values() for w in aspect.words("good", "bad")}
        for match in self.matches(self.book.patterns["said_of"].body):
            word, thing = match["word"][0], match["thing"][0].i
            about = next((facts[0] for (a, b), facts in mentions if a <= thing < b), None)
            if not about or not self.entry(word, "word", self.entries(every, ())):
                continue
            line = self.book.lineage(about)
            ranked = [
                (
                    line.index(a.name) if a.name in line else -1 if a.parent == about else 9,
                    s,
                    a,
                    kind,
                )
                for s, a, kind in words
                if kind in ("good", "bad") and s[0] <= word.i < s[1] and not s[0] <= thing < s[1]
                if a.name in line or a.parent in line
            ]
            for rank, span, aspect, kind in ranked:
                if rank == min(each[0] for each in ranked):
                    scored.append((span, 1, 2, SCORES[kind]))
                    ties.append((span[0], thing, 3))
                    if aspect.name not in line:
                        implied.append((span, 0, aspect.name, True, f"{aspect.name}.{kind}"))
        return scored, ties, implied

    def read(self):
        """The mentions, as (start, end, aspect, implicit, rules, score), and the review's score."""
        terms, vetoes, scored, ties, scales = [], [], [], [], {}
        for aspect in self.book.aspects.values():
            for kind in "keywords", "clues", "complaints", "praise":
                name, spans = f"{aspect.name}.{kind}", self.listed(aspect.words(kind))
                terms += [(span, 0, aspect.name, kind != "keywords", name) for span in spans]
            vetoes += [(span, 0, aspect.name) for span in self.spans(aspect.exceptions)]
        for rule in self.book.rules.values():
            for match in self.matches(rule.body):
                extracts = [action for action in rule.actions if isinstance(action, Extract)]
                spans = [(span, a) for a in extracts for span in self.extracted(a, match)]
                terms += [
                    (span, rule.priority, a.aspect, a.implicit, rule.name) for span, a in spans
                ]
                for number, action in enumerate(rule.actions):
                    if isinstance(action, Extract) or action.node not in match:
                        continue
                    token, *span = match[action.node]
                    if isinstance(action, Veto):
                        vetoes.append((span, rule.priority, action.aspect))
                    elif isinstance(action, Scale):
                        scales.setdefault((rule.name, number, action.factor), set()).update(
                            (token.i, other.i) for other, _, _ in match.values()
                        )
                    elif isinstance(action, Opinion):
                        entries = self.entries((), [action.lexicon] if action.lexicon else [])
                        *span, score = self.entry(token, "word", entries) or (*span, action.score)
                        scored += [] if score is None else [(tuple(span), rule.priority, 0, score)]
                        aimed = [match[action.target][0].i] if action.target in match else []
                        targets = aimed if action.target else [start for (start, _), _ in spans]
                        ties += [(token.i, target, action.weight) for target in targets]
        more = self.aspect_opinions(terms, vetoes)
        scored, ties, terms = scored + more[0], ties + more[1], terms + more[2]
        scored.sort(key=lambda o: (-o[1], o[0][0] - o[0][1], o[0][0], -o[2], o[3]))
        won = first_come((span, (own, score)) for span, _, own, score in scored)
        opinions = {span: score for span, (_, score) in won}
        for (*_, factor), pairs in scales.items():
            for a, b in opinions:
                others = [(word, other) for word, other in pairs if a <= word < b]
                if others and not any(a <= other < b and other != word for word, other in others):
                    opinions[a, b] *= factor
        ties += [(start, start, 1) for start, _ in opinions]
        mentions = []
        for (start, end), facts in sorted(self.mentions(terms, vetoes)):
            decided = any(own and start <= s[0] < end and opinions[s] for s, (own, _) in won)
            weights = (
                (score, [w for word, target, w in ties if a <= word < b and start <= target < end])
                for (a, b), score in opinions.items()
                if start <= a < end or not decided
            )
            heaviest = [(s, max(sorted(ws), key=abs)) for s, ws in weights if ws]
            glowing = pool(opinions.values()) > 0.25
            scores = [s * w for s, w in heaviest if not (glowing and s < 0 and abs(w) < 1)]
            mentions.append((start, end, *facts, pool(scores)))
        return mentions, pool(opinions.values())

    def mentions(self, terms, vetoes):
        claims = {}
        for span, priority, aspect, implicit, rule in terms:
            if not any(
                overlap(span, s) and p >= priority and a in (None, aspect) for s, p, a in vetoes
            ):
                claims.setdefault(span, []).append((priority, aspect, implicit, rule))
        top = {span: max(claim[0] for claim in own) for span, own in claims.items()}
        said = {
            span: min(
                own,
                key=lambda c: (
                    not c[1],
                    -c[0],
                    "." in c[3],
                    not c[3].endswith("bad"),
                    not c[3].endswith("good"),
                    c[1] or "",
                    c[2] != (not c[1]),
                ),
            )[1:3]
            for span, own in claims.items()
        }
        facts = dict(said)
        for start, end in (span for span in said if not said[span][0]):

            def preference(span, start=start, end=end):
                last = self.doc[span[1] - 1]
                hangs = last.head != last and start <= last.head.i < end
                return said[span][1], -top[span], span[0] - span[1], hangs, -span[0]

            if held := [s for s in said if said[s][0] and start <= s[0] and s[1] <= end]:
                facts[start, end] = said[min(held, key=preference)]
        order = sorted(claims, key=lambda s: (-top[s], not facts[s][0], s[0] - s[1], s[0]))
        return first_come((s, (*facts[s], tuple(sorted({c[3] for c in claims[s]})))) for s in order)


def sentence(token):
    return len({root(other) for other in token.doc[: token.i + 1]})


def antecedent(word):
    """For the random trees, whose one pronoun is "it" and which have no subjects."""
    pronoun = word.pos_ == "PRON" and word.lower_ == "it"
    if not pronoun and not (word.head == word and word.pos_ in ("VERB", "ADJ")):
        return None
    nouns = [
        (root(noun) == root(word), noun.dep_ in ("conj", "ROOT"), noun.i)
        for noun in word.doc[: word.i]
        if noun.pos_ == "NOUN" and noun.head != word.head
        if sentence(word) - sentence(noun) in ((0, 1) if pronoun else (1,))
        if word.lower_ != "it" or "Number=Plur" not in noun.morph
    ]
    return max(nouns)[-1] if nouns else None


def related(a, link, b):
    if link.relation == "refers to":
        return antecedent(a) == b.i
    if link.relation == "in the sentence before":
        return sentence(b) - sentence(a) == 1
    if link.relation == "before":
        return root(a) == root(b) and 0 < b.i - a.i <= (link.distance or 99)
    if link.relation == "sibling of":
        return a.head == b.head and a != b and a.head not in (a, b)
    above = list(b.ancestors)[: 1 if link.relation == "head of" else None]
    return a in above and (not link.labels or b.dep_ in link.labels)


def overlap(one, other):
    return one[0] < other[1] and other[0] < one[1]


def first_come(spans):
    taken = []
    for span, value in spans:
        if not any(overlap(span, other) for other, _ in taken):
            taken.append((span, value))
    return taken


def pool(scores):
    return round(sum(scores) / (1 + sum(map(abs, scores))), 6)
