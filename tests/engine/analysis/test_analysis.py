import json
from dataclasses import asdict, replace

import numpy as np
import pytest

from aspectry.dsl.diagnostics import AspectryError
from aspectry.dsl.model import Triple
from aspectry.engine.analysis.analysis import analyze
from aspectry.engine.analysis.comparisons import compare
from aspectry.engine.analysis.controls import renumber
from aspectry.engine.analysis.matrix import AspectMatrix, distinct_rows
from aspectry.engine.analysis.segments import find_standings

CHAIN = {"links": {"AB": 2, "BC": 2}, "effects": {"A": 1, "B": 1, "C": 1}}


def test_the_order_of_columns_and_reviews_changes_nothing(paper10):
    matrix = paper10.matrix
    turned = AspectMatrix(
        matrix.aspects[::-1], matrix.present[::-1, ::-1], matrix.tags[::-1], matrix.lengths[::-1]
    )
    assert analyze(turned) == analyze(matrix)


def test_a_mined_triple_has_its_count_share_and_lift(world):
    matrix = world(**CHAIN)
    (triple,) = analyze(matrix).triples
    tags = matrix.tags[matrix.present[:, :3].all(axis=1)]
    assert (triple.middle, triple.polarity, triple.reviews) == ("B", "negative", len(tags))
    assert triple.share == pytest.approx(np.mean(tags == 1))
    assert triple.lift == pytest.approx(triple.share / np.mean(matrix.tags == 1))
    assert triple.mined and triple.supported and triple.positive_links
    assert not triple.identified


def test_only_factorial_aspects_are_mined(world):
    assert analyze(world(links=CHAIN["links"], effects={"A": 1, "B": 1})).triples == ()


def test_hypotheses_are_judged_by_what_the_data_can_tell(world):
    matrix = world(**CHAIN)
    matrix.present[:, 5] = False
    shapes = [("ABC", "chain"), ("CBA", "chain"), ("ABC", "common cause")]
    shapes += [("ABC", "common effect"), ("ABF", "chain")]
    triples = analyze(matrix, hypotheses=[Triple("h", *abc, kind) for abc, kind in shapes]).triples
    assert [each.supported for each in triples] == [True, True, True, False, False]
    assert not any(each.mined for each in triples)
    assert (triples[-1].reviews, triples[-1].share) == (0, None)
    assert "no link between F and B" in triples[-1].note


def test_a_hypothesis_about_an_unknown_aspect_is_refused(world):
    with pytest.raises(AspectryError, match='unknown aspect "Z"'):
        analyze(world(), hypotheses=[Triple("h", "A", "B", "Z", "chain")])


@pytest.mark.parametrize("method", ["default", "paper"])
def test_a_child_is_never_linked_to_its_parent(world, method):
    matrix = world(links={"AD": 2})
    matrix.present[:, 2] = matrix.present[:, :2].any(axis=1)
    edges = analyze(replace(matrix, parents={"A": "C", "B": "C"}), method).edges
    links = {"".join(sorted(edge.source + edge.target)) for edge in edges}
    assert links == {"CD"} if method == "default" else {"AD"} <= links <= {"AD", "CD"}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(40))
def test_tiny_and_degenerate_matrices_give_plain_finite_values(seed):
    random = np.random.default_rng(seed)
    n, k = random.choice([0, 1, 5, 30, 31, 80, 120]), random.integers(6)
    present = random.random((n, k)) < random.choice([0, 0.05, 0.3, 0.5, 1], k)
    tags = random.choice(random.integers(1, 4, 4), n)
    if k and seed % 3 == 0:
        tags = np.where(present[:, 0], 1, 3)
    groups = random.integers(-1, random.choice([0, 1, 3, 20]), size=n) if seed % 4 < 2 else None
    lengths = random.integers(random.choice([1, 3, 200]), size=n)
    parents = {"B": "A"} if k > 1 and seed % 5 < 2 else {}
    complaints = present & (random.random((n, k)) < random.choice([0, 0.6, 1]))
    tables = present, complaints, present & ~complaints
    for table in tables if parents else ():
        table[:, 0] |= table[:, 1]
    dates = np.datetime64("2020-01-01") + random.integers(3, size=n) * np.timedelta64(400, "D")
    matrix = AspectMatrix(
        tuple("ABCDE"[:k]), present, tags, lengths, groups, parents, *tables[1:], dates
    )
    written = [Triple("h", *"ABC", "chain", False, "negative")] if k > 2 else []
    others = matrix if seed % 7 == 0 else None
    small = matrix.where(np.arange(n) < 0.7 * n) if others else matrix
    results = [analyze(small, "paper" if seed % 2 else "default", written, others=others)]
    if n >= 80:
        first = np.arange(n) < 35
        results += compare(matrix, first, ~first)
        results += find_standings(matrix, first.astype(str), matrix.subjects(5))
    json.dumps(list(map(asdict, results)), allow_nan=False)
    assert all(each.note for each in results[0].aspects if each.coef is None)


def test_rows_stay_distinct_past_64_aspects():
    present = np.eye(200, dtype=bool)[np.arange(400) % 200]
    rows = distinct_rows(present)
    assert (present[rows.examples][rows.row] == present).all()
    assert rows.counts.tolist() == [2] * 200


@pytest.mark.parametrize("spread", [1, 5, 2**40])
def test_codes_are_renumbered_in_order_with_no_gaps(spread):
    codes = np.random.default_rng(0).integers(-spread, spread, 1000)
    assert renumber(codes).tolist() == np.unique(codes, return_inverse=True)[1].tolist()


def test_notes_stored_before_they_had_keys_still_show(world):
    findings = analyze(world(n=20))
    old = replace(findings, remarks=())
    assert [each.key for each in findings.messages] == ["few_reviews"]
    assert [str(each) for each in old.messages] == [
        "Too few reviews to test: 20, where 30 are needed."
    ]
