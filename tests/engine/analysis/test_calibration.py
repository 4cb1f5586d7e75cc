"""Every kind of finding, under every awkward shape of data: seldom false, and found when planted.

A run is false if it makes any false claim of that kind. The suite makes a few runs of each shape;
CALIBRATION_RUNS=200 pytest -s prints the rates that the manual reports.
"""

import os
from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit
from scipy.stats import binom

from aspectry.engine.analysis.comparisons import compare
from aspectry.engine.analysis.factors import find_factors
from aspectry.engine.analysis.matrix import OPINIONS, AspectMatrix
from aspectry.engine.analysis.mining import find_triples
from aspectry.engine.analysis.network import learn_network
from aspectry.engine.analysis.rising import find_rises
from aspectry.engine.analysis.segments import find_standings
from aspectry.engine.analysis.trends import find_periods, find_trends

RUNS = int(os.environ.get("CALIBRATION_RUNS", 6))
N = 2000

# The chance of each group. Long reviews mention more and are angrier, in every shape.
SHAPES = {
    "no groups": None,
    "nine groups": np.ones(9),
    "twelve groups": np.ones(12),
    "one holds half": np.array([40, *[1] * 40]),
    "many skewed": 1 / np.arange(5, 305),
}


class World:
    """Groups lean their own way on everything, and each has its heyday. Planted: complaints about
    A, B and C form a chain and anger reviewers; those about D rise. E and F do nothing."""

    def __init__(self, shape, seed):
        self.random = random = np.random.default_rng(seed)
        weights = np.ones(1) if SHAPES[shape] is None else SHAPES[shape]
        self.group = group = random.choice(len(weights), N, p=weights / weights.sum())
        size, heyday = random.normal(size=N), random.random(len(weights))
        time = random.random(N) ** np.exp(2 * heyday[group] - 1)

        def draw(pull):
            lean = random.normal(0, 0.5, len(weights))[group] * (len(weights) > 1)
            return random.random(N) < expit(0.6 * size + lean + pull)

        a = draw(-1.3)
        b = draw(2 * a - 1.8)
        c = draw(2 * b - 1.8)
        complaints = np.column_stack([a, b, c, draw(1.8 * time - 2.5), draw(-1.5), draw(-4)])
        praise = np.column_stack([draw(-2) for _ in range(6)]) & ~complaints
        self.matrix = AspectMatrix(
            tuple("ABCDEF"),
            complaints | praise,
            np.where(draw(1.0 * a + b + c - 2), 1, 3),
            np.exp(4 + 0.8 * size).astype(int) + 1,
            group if len(weights) > 1 else None,
            complaints=complaints,
            praise=praise,
            dates=np.datetime64("2020-01-01") + (time * 730).astype("timedelta64[D]"),
        )

    def slice(self):
        """Whole groups drawn at random, or else reviews. Complaints about F are planted in it."""
        units = self.group if self.group.any() else np.arange(N)
        first = (self.random.permutation(units.max() + 1) % 2 == 0)[units]
        self.matrix.complaints[first & (self.random.random(N) < 0.3), 5] = True
        return first


def factor(world):
    found = {e.aspect for e in find_factors(world.matrix).aspects if e.effect != "none"}
    return found - set("ABC"), "B" in found


def impact(world):
    effects = find_factors(world.matrix, measures=OPINIONS).effects
    found = {part for part, each in effects.items() if each.effect != "none"}
    return found - {(a, "complaint") for a in "ABC"}, ("B", "complaint") in found


def edges_of(matrix):
    return learn_network(matrix, parts=[(a, "complaint") for a in matrix.aspects]).edges


def link(world):
    found = {"".join(sorted(e.source + e.target)) for e in edges_of(world.matrix)}
    return found - {"AB", "BC"}, "AB" in found


def triple(world):
    """False: any triple once the ratings are shuffled, or any synergy, as the effects add up."""
    edges = edges_of(world.matrix)

    def mine(matrix):
        effects = find_factors(matrix, measures=OPINIONS).effects
        return find_triples(matrix, (), edges, effects, (), "default", 0)[0]

    found = mine(world.matrix)
    noise = mine(replace(world.matrix, tags=world.random.permutation(world.matrix.tags)))
    false = noise or [each for each in found if each.synergy != "none" or each.middle != "B"]
    return false, any(each.middle == "B" for each in found)


def trend(world):
    trends = find_trends(world.matrix, find_periods(world.matrix.dates))
    found = {each.aspect for each in trends if each.direction != "none"}
    return found - {"D"}, "D" in found


def rise(world):
    matrix, calendar = world.matrix, find_periods(world.matrix.dates)
    reasons = {(a, "old"): matrix.column(a, "complaint") for a in "ABCEF"}
    reasons["D", "fresh"] = (calendar.period >= 20) & (world.random.random(N) < 0.08)
    found = {(each.reason, each.status) for each in find_rises(matrix, calendar, reasons.items())}
    return [each for each in found if each[0] == "old"], ("fresh", "new") in found


def comparison(world):
    first = world.slice()
    found = {row.aspect for row in compare(world.matrix, first, ~first) if row.higher != "neither"}
    return found - {"F"}, "F" in found


def standing(world):
    """Forty alike segments, unequal in size, of which one has more complaints about F."""
    matrix, segment = world.matrix, (world.random.random(N) ** 2 * 40).astype(int)
    matrix.complaints[(segment == 1) & (world.random.random(N) < 0.25), 5] = True
    rows = find_standings(matrix, segment.astype(str), matrix.subjects(5)[:7])
    found = {(row.segment, row.aspect) for row in rows if row.standing != "typical"}
    return [each for each in found if each[1] != "F"], ("1", "F") in found


def segment(world):
    """Segments that are made of whole groups."""
    names = np.where(world.slice(), "in", "out")
    rows = find_standings(world.matrix, names, world.matrix.subjects(5)[:7])
    found = {row.aspect for row in rows if row.standing != "typical"}
    return found - {"F"}, "F" in found


@pytest.mark.parametrize(
    "kind", [factor, impact, link, triple, trend, rise, comparison, standing, segment]
)
def test_false_claims_are_rare_and_planted_ones_are_found(kind):
    rates = {}
    for number, shape in enumerate(SHAPES):
        runs = [kind(World(shape, [number, seed])) for seed in range(RUNS)]
        rates[shape] = np.mean([(bool(false), found) for false, found in runs], axis=0)
    print("\n", kind.__name__, *(f"| {f:.1%} / {t:.0%}" for f, t in rates.values()))
    false, found = np.transpose(list(rates.values()))
    assert false.max() * RUNS <= binom.isf(0.003, RUNS, 0.05)
    assert false.sum() * RUNS <= binom.isf(0.02, RUNS * len(SHAPES), 0.05)
    assert found.mean() >= 0.7
