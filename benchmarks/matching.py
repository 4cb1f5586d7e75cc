"""Rules over a stored corpus, against DependencyMatcher on the same parses."""

from collections import Counter
from collections.abc import Iterator
from random import Random
from time import perf_counter

import numpy as np
import spacy
from spacy.matcher import DependencyMatcher
from spacy.tokens import DocBin

from aspectry.dsl.rulebook import Rulebook
from aspectry.engine.matching.compiler import compile_rules
from aspectry.engine.matching.matchers import ColumnMatcher
from aspectry.engine.matching.patterns import multiply_out, plain
from aspectry.engine.nlp.splicing import select
from aspectry.engine.nlp.tokens import Tokens

from .peers import Timing, to_docs

PEER_SECONDS = 2  # after which the peer's time is scaled up from the documents that it has done


def random_rules(tokens: Tokens, count: int, style: str) -> Rulebook:
    """Rules of two or three nodes, each drawn from a piece of a real tree so that it matches."""
    rng, rules = Random(count), {}
    while len(rules) < count:
        chain = [rng.randrange(len(tokens))]
        for _ in range(rng.choice([1, 2])):
            chain.append(int(tokens.head[chain[-1]]))
        lemmas, tags, labels = (tokens.strings(a, np.array(chain)) for a in ("LEMMA", "POS", "DEP"))
        if len(set(chain)) < len(chain) or not all(map(str.isalpha, lemmas)):
            continue
        if style == "lemma":
            nodes = [f"n{n}[lemma={lemma}]" for n, lemma in enumerate(lemmas)]
        else:
            nodes = [f"n{n}" + rng.choice(["", f"[pos={tag}]"]) for n, tag in enumerate(tags)]
        arrows = [
            f" <-{label}- " if style == "lemma" or rng.random() < 0.7 else " <- "
            for label in labels
        ]
        body = "".join(a + b for a, b in zip(nodes, [*arrows[:-1], ""], strict=True))
        rules.setdefault(body, f"rule r{len(rules)} {{ match {{ {body} }} extract n0 }}")
    return Rulebook.parse("\n".join(rules.values()))


def matching_timings(
    corpus: Tokens, language: str, size: int, counts: list[int]
) -> Iterator[Timing]:
    """Our time includes building every index. The peer's leaves out reading its DocBin."""
    documents = np.arange(np.searchsorted(corpus.bounds[:-1], size))
    tokens, vocab = select(corpus, documents), spacy.blank(language).vocab
    stored = DocBin(docs=to_docs(select(tokens, documents[:3000]), vocab))
    docs = list(stored.get_docs(vocab))
    for style, count in ((style, count) for style in ("lemma", "wildcard") for count in counts):
        rules = compile_rules(random_rules(tokens, count, style), language).rules
        patterns = [plan.steps for rule in rules for plan in rule.plans]
        peer = DependencyMatcher(vocab)
        for number, steps in enumerate(patterns):
            peer.add(f"p{number}", list(map(plain, multiply_out(steps))))
        ours = min(_our_seconds(tokens, patterns) for _ in range(1 if count > 100 else 3))
        found, done, start = Counter(), 0, perf_counter()
        while done < len(docs) and perf_counter() - start < PEER_SECONDS:
            found.update(vocab.strings[key] for key, _ in peer(docs[done]))
            done += 1
        seconds = (perf_counter() - start) * len(tokens) / tokens.bounds[done]
        assert found == _counts(select(tokens, documents[:done]), patterns), "the matchers disagree"
        case = f"{count:,} {style} rules, {len(tokens):,} tokens ({language})"
        yield "Rules over a stored corpus", case, ours, "DependencyMatcher", seconds


def _counts(tokens: Tokens, patterns: list) -> Counter:
    matcher = ColumnMatcher(tokens)
    sizes = (sum(len(rows) for rows, _ in matcher.search(steps)) for steps in patterns)
    return Counter({f"p{number}": size for number, size in enumerate(sizes)})


def _our_seconds(tokens: Tokens, patterns: list) -> float:
    start = perf_counter()
    _counts(tokens, patterns)
    return perf_counter() - start
