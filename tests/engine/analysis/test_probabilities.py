from dataclasses import replace

import pytest

from aspectry.dsl.diagnostics import AspectryError
from aspectry.engine.analysis.analysis import analyze
from aspectry.engine.analysis.probabilities import independent, probability, to_pgmpy


@pytest.mark.parametrize(("method", "length"), [("default", 1), ("paper", 0)])
def test_the_stored_network_gives_back_the_rates_of_the_reviews(world, method, length):
    matrix = world(n=20_000, links={"AC": 2, "BC": -2}, length=length)
    findings = analyze(matrix, method)
    assert to_pgmpy(findings).check_model()
    a, b, c, d = matrix.present.T[:4]
    chance = probability(findings, "C", {"A": True, "B": False})
    assert chance == pytest.approx(c[a & ~b].mean(), abs=0.02)
    assert probability(findings, "D", {"A": True}) == pytest.approx(d[a].mean(), abs=0.02)
    assert independent(findings, "A", "B")
    assert not independent(findings, "A", "B", ["C"])


def test_a_child_implies_its_parent_in_the_network(world):
    matrix = world(aspects="ABC")
    matrix.present[:, 1] |= matrix.present[:, 0]
    findings = analyze(replace(matrix, parents={"A": "B"}))
    assert probability(findings, "B", {"A": True}) == 1
    with pytest.raises(AspectryError, match="No review can meet"):
        probability(findings, "C", {"A": True, "B": False})
    with pytest.raises(AspectryError, match='no aspect "Z"'):
        probability(findings, "Z", {})
