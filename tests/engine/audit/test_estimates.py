import numpy as np
import pytest

from aspectry.engine.audit.estimates import estimate_scores
from aspectry.engine.audit.sampling import draw_sample, stratify


def population(rng, size=5000):
    """The truth, the rules' labels, and a relevance that says a little of the truth."""
    truth = rng.choice(3, size, p=[0.88, 0.07, 0.05])
    kept = rng.random(size) < np.where(truth > 0, 0.65, 0.97)
    labels = np.where(kept, truth, np.where(truth > 0, 0, rng.integers(1, 3, size)))
    return truth, labels, (truth > 0) * 1.5 + rng.normal(size=size)


def true_scores(truth, labels):
    about, found = truth > 0, labels > 0
    return about[found].mean(), found[about].mean(), (truth[about] == 2).mean()


@pytest.mark.parametrize("edited", [False, True], ids=["as sampled", "after an edit"])
def test_intervals_cover_the_truth_and_say_something(edited):
    rng, covered, errors, widths = np.random.default_rng(0), [], [], []
    for _ in range(60):
        truth, labels, relevance = population(rng)
        strata = stratify(labels, relevance)
        asked = np.array(draw_sample(strata, rng.permutation(len(truth)), truth < 0, 100))
        if edited:  # a new clue, right half of the time
            labels = np.where((labels == 0) & (relevance > 2.3), 1, labels)
        found = estimate_scores(strata, labels, asked, truth[asked])
        pairs = list(zip(found, true_scores(truth, labels), strict=True))
        covered.append([each.low <= right <= each.high for each, right in pairs])
        errors.append([each.value - right for each, right in pairs])
        widths.append([each.high - each.low for each in found])
    assert np.mean(covered, axis=0).min() >= 0.9
    assert abs(np.mean(errors, axis=0)).max() < 0.06
    assert np.mean(widths, axis=0).max() < 0.55


def test_a_sample_that_is_drawn_in_two_goes_is_the_same():
    rng = np.random.default_rng(1)
    strata, order = stratify(*population(rng)[1:]), rng.permutation(5000)
    first = draw_sample(strata, order, strata < 0, 30)
    second = draw_sample(strata, order, np.isin(np.arange(5000), first), 70)
    assert first + second == draw_sample(strata, order, strata < 0, 100)


def test_answering_everything_leaves_no_doubt():
    truth, labels, relevance = population(np.random.default_rng(2), 300)
    found = estimate_scores(stratify(labels, relevance), labels, np.arange(300), truth)
    for each, right in zip(found, true_scores(truth, labels), strict=True):
        assert each.low == each.high == pytest.approx(right, abs=1e-4)
