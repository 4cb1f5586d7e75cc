"""Method 4: dependency patterns, chosen by Laplace precision and support."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, product

import numpy as np

from ....dsl.model import Definition, Rule
from ....kb.edits.files import free_name
from ..parsed import ParsedGold
from ..task import LearningTask
from .candidates import PatternCandidate, TokenCoverage, list_candidates
from .evidence import add_evidence

TENTHS = range(10, 0, -1)  # the least Laplace precision, from 1.0 down to 0.1
SUPPORTS = range(60, 0, -1)
FOLDS = 5


@dataclass(frozen=True)
class GridChoice:
    """The best point of the grid, and every candidate that passes it, with its support."""

    precision: float
    support: int
    passed: Mapping[PatternCandidate, int]
    coverage: TokenCoverage


def learn(task: LearningTask) -> list[Definition]:
    chosen = select(task.gold)
    note = f"Passed Laplace precision {chosen.precision} and support {chosen.support}."
    rules = write_patterns(find_common([chosen]), [*task.given.rules, *task.given.triples])
    return add_evidence(task, [replace(rule, comment=note) for rule in rules])


def select(gold: ParsedGold) -> GridChoice:
    """The paper judges its grid on the test set. Here, folds of the training data stand in."""
    coverage = TokenCoverage(gold)
    edges = gold.tokens.bounds[np.arange(FOLDS + 1) * len(gold) // FOLDS].tolist()
    folds = [(1 << high) - (1 << low) for low, high in pairwise(edges)]
    cells: defaultdict[tuple[int, int], int] = defaultdict(int)  # the held-out tokens found
    figures = {}
    for candidate in list_candidates(gold):
        covered = coverage.of(candidate)
        right = covered & coverage.aspects
        hits, found = right.bit_count(), covered.bit_count()
        figures[candidate] = _tenths(hits, found), hits
        for fold in folds:
            if (held := covered & fold) and (support := hits - (right & fold).bit_count()):
                cells[_tenths(support, found - held.bit_count()), min(support, SUPPORTS[0])] |= held
    for tenths, support in product(TENTHS, SUPPORTS):  # each point also takes all stricter ones
        cells[tenths, support] |= cells[tenths + 1, support] | cells[tenths, support + 1]

    def f1(point: tuple[int, int]) -> float:
        hits = (cells[point] & coverage.aspects).bit_count()
        return hits and 2 * hits / (cells[point].bit_count() + len(gold.spans))

    best = max(product(TENTHS, SUPPORTS), key=f1)
    tenths, support = best if f1(best) else (5, 1)  # too few aspects to judge by
    passed = {
        c: hits for c, (level, hits) in figures.items() if level >= tenths and hits >= support
    }
    return GridChoice(tenths / 10, support, passed, coverage)


def _tenths(hits: int, found: int) -> int:
    """Laplace precision, (hits + 1) / (found + 2), in whole tenths."""
    return 10 * (hits + 1) // (found + 2)


def find_common(selections: Sequence[GridChoice]) -> list[PatternCandidate]:
    """The candidates that passed in every domain, best supported first, as in Table 5.

    One that finds no aspect beyond those before it is left out.
    """
    shared = [c for c in selections[0].passed if all(c in each.passed for each in selections)]
    support = Counter({c: sum(each.passed[c] for each in selections) for c in shared})
    missing, kept = [each.coverage.aspects for each in selections], []
    for candidate, _ in support.most_common():
        left = [m & ~s.coverage.of(candidate) for m, s in zip(missing, selections, strict=True)]
        if left != missing:
            missing = left
            kept.append(candidate)
    return kept


def write_patterns(chosen: Iterable[PatternCandidate], taken: Iterable[str] = ()) -> list[Rule]:
    names, rules = list(taken), []
    for candidate in chosen:
        names.append(free_name(candidate.name, names))
        rules.append(candidate.rule(names[-1]))
    return rules
