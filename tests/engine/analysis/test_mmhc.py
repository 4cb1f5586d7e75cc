from graphlib import CycleError, TopologicalSorter
from itertools import combinations, permutations

import numpy as np
import pytest

from aspectry.engine.analysis.bootstrap import Bootstrap
from aspectry.engine.analysis.contingency import members
from aspectry.engine.analysis.mmhc import HillClimber, find_skeletons
from aspectry.engine.analysis.probabilities import find_compelled


def unsampled(reference):
    return Bootstrap(reference.matrix.present, 0, np.random.default_rng(0))


def skeleton(samples):
    count = samples.aspects
    return find_skeletons(samples, [0], [2**count - 1] * count, [0] * count)[0]


def climbed(samples):
    climber = HillClimber(samples, 0, skeleton(samples), range(samples.aspects))
    climber.climb()
    return climber.parents


def named(reference, graph):
    names = reference.matrix.aspects
    return {(names[a], names[b]) for b, each in enumerate(graph) for a in members(each)}


def test_chi_square_tests_match_bnlearn(reference):
    samples = unsampled(reference)
    place = reference.matrix.aspects.index
    for test in reference.table("ci_tests").itertuples():
        asked = place(test.x), [place(test.y)], sum(1 << place(name) for name in test.z.split())
        assert samples.chi_square(*asked).item() == pytest.approx(test.statistic, abs=1e-9)
        assert samples.p_values(*asked).item() == pytest.approx(test.p, rel=1e-9, abs=0)


def test_the_skeleton_matches_bnlearn(reference):
    samples = unsampled(reference)
    found = named(reference, skeleton(samples))
    assert set(map(frozenset, found)) == set(map(frozenset, reference.arcs("mmpc_skeleton")))


def test_arcs_scores_and_equivalence_class_match_bnlearn(reference):
    samples = unsampled(reference)
    parents = climbed(samples)
    arcs = named(reference, parents)
    assert arcs == reference.arcs("mmhc_arcs")
    scores = [samples.scores(node, each)[0] for node, each in enumerate(parents)]
    assert scores == pytest.approx(list(reference.table("mmhc_bic").bic), abs=1e-9)
    either_way = {(b, a) for a, b in arcs - find_compelled(arcs)}
    assert arcs | either_way == reference.arcs("mmhc_cpdag")


@pytest.mark.parametrize("seed", range(30))
def test_compelled_arcs_are_those_that_all_equivalent_graphs_share(seed):
    random = np.random.default_rng(seed)
    arcs = {pair for pair in combinations(range(5), 2) if random.random() < 0.6}

    def colliders(graph):
        meeting = ((a, b, c) for a, b in graph for c, d in graph if b == d and a < c)
        return {(a, b, c) for a, b, c in meeting if (a, c) not in arcs}

    orders = permutations(range(5))
    graphs = ({tuple(sorted(arc, key=order.index)) for arc in arcs} for order in orders)
    shared = set.intersection(*(g for g in graphs if colliders(g) == colliders(arcs)))
    assert find_compelled(arcs) == shared


@pytest.mark.parametrize("seed", range(5))
def test_a_climb_ends_where_no_move_gains(seed):
    random = np.random.default_rng(seed)
    present = random.random((2000, 7)) < random.random((2000, 1))
    samples = Bootstrap(present, 0, random)
    climber = HillClimber(samples, 0, [127 ^ 1 << node for node in range(7)], range(7))
    climber.climb()
    climber.escape()

    def score(graph):
        try:
            TopologicalSorter(dict(enumerate(map(members, graph)))).prepare()
        except CycleError:
            return -np.inf
        return sum(samples.scores(node, parents)[0] for node, parents in enumerate(graph))

    reached = score(climber.parents)
    for a, b in permutations(range(7), 2):
        moved = list(climber.parents)
        moved[a] &= ~(1 << b)
        moved[b] ^= 1 << a
        assert score(moved) < reached + 1e-6


def test_rounding_in_a_huge_corpus_is_no_gain():
    random = np.random.default_rng(0)
    present = random.random((300, 6)) < np.where(random.random((300, 1)) < 0.5, 0.2, 0.7)
    samples = Bootstrap(present, 20, random)
    samples.reviews *= 20_001
    samples.tables.weights *= 20_001
    for sample in range(21):
        climber = HillClimber(samples, sample, [63 ^ 1 << node for node in range(6)], range(6))
        assert climber.climb()
        climber.escape()
        assert not climber.climb()
