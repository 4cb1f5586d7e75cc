from dataclasses import replace
from graphlib import TopologicalSorter

import numpy as np
import pytest

from aspectry.engine.analysis.network import learn_network, orient
from aspectry.kb.notes import Note


def links(network):
    return {"".join(sorted((edge.source, edge.target))) for edge in network.edges}


def test_bootstrap_strengths_and_average_match_bnlearn(reference):
    network = learn_network(reference.matrix, "paper")
    averaged = {"".join(sorted(arc)) for arc in reference.arcs("averaged_arcs")}
    for a, b, strength, direction in reference.table("boot_strength").itertuples(index=False):
        i, j = (network.nodes.index((each, "mention")) for each in (a, b))
        found = network.votes[i, j] + network.votes[j, i]
        assert found == pytest.approx(strength, abs=0.25)
        if strength > 0.7:
            assert network.votes[i, j] / found == pytest.approx(direction, abs=0.25)
        if abs(strength - 0.5) > 0.2:
            link = "".join(sorted((a, b)))
            assert (link in links(network)) == (link in averaged)


def test_length_alone_makes_no_edge(length10):
    assert learn_network(length10.matrix).edges == ()


def test_length_alone_makes_no_edge_in_a_large_corpus(world):
    assert learn_network(world(n=200_000, length=1.5)).edges == ()


def test_the_default_finds_true_edges_only(paper10):
    found = links(learn_network(paper10.matrix))
    assert found <= {"".join(sorted(arc)) for arc in paper10.arcs("true_dag")}
    assert len(found) >= 8


@pytest.mark.parametrize("groups", [4, 25])
def test_groups_alone_make_no_edge(world, groups):
    matrix = world(n=10_000, groups=groups, links={"AB": 1.5})
    assert links(learn_network(matrix)) == {"AB"}
    assert links(learn_network(replace(matrix, groups=None))) > {"AB"}


def test_a_chain_has_no_direction_and_a_common_effect_has(world):
    planted = {"AB": 1.5, "BC": -1.5, "DF": 2, "EF": 2}
    edges = learn_network(world(n=20_000, links=planted, length=0.5)).edges
    assert {e.source + e.target for e in edges if e.directed} == {"DF", "EF"}
    assert [{e.source, e.target} for e in edges if e.sign == "negative"] == [{"B", "C"}]
    assert len(edges) == 4


def test_a_copy_does_not_hide_the_links_of_its_twin(world):
    matrix = world(links={"AB": 2})
    matrix.present[:, 5] = matrix.present[:, 0]
    network = learn_network(matrix)
    assert links(network) == {"AB"}
    assert network.notes == (Note("twin_node", "F", name="A"),)


@pytest.mark.parametrize("seed", range(10))
def test_any_arrows_are_oriented_without_a_cycle(seed):
    arrows = np.triu(np.random.default_rng(seed).integers(-1, 2, (8, 8)), 1)
    arrows = ((arrows > 0) | (arrows.T < 0)).astype(float)
    arcs = orient(arrows + arrows.T > 0, arrows, np.zeros((8, 8), bool))
    assert len(arcs) == arrows.sum()
    TopologicalSorter({b: [a for a, end in arcs if end == b] for _, b in arcs}).prepare()


def test_a_search_that_would_not_end_is_cut_short_and_says_so(paper10, monkeypatch):
    monkeypatch.setattr("aspectry.engine.analysis.mmhc.MOST_TABLES", 100)
    network = learn_network(paper10.matrix, "paper")
    assert network.notes == (Note("dense"),)
    assert links(network) >= {"".join(sorted(arc)) for arc in paper10.arcs("true_dag")}


def test_a_group_that_holds_half_of_the_reviews_hides_no_link(world):
    matrix = world(n=4000, links={"AB": 1.5, "CD": 1.5})
    groups = np.maximum(np.random.default_rng(0).integers(-40, 40, 4000), 0)
    assert links(learn_network(replace(matrix, groups=groups))) == {"AB", "CD"}


def test_a_hub_keeps_all_its_links_among_many_aspects(world):
    names = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
    planted = {f"A{other}": 1.2 for other in names[1:13]}
    assert links(learn_network(world(n=4000, aspects=names, links=planted))) == set(planted)
