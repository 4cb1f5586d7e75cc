from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from aspectry.engine.analysis.matrix import AspectMatrix


class Reference:
    """A simulated matrix with R's answers for it."""

    def __init__(self, name):
        self.name = name
        data = self.table("data")
        tags = data.pop("tag").to_numpy()
        lengths = data.pop("n_words").to_numpy() if "n_words" in data else np.full(len(data), 50)
        self.matrix = AspectMatrix(tuple(data.columns), data.to_numpy(bool), tags, lengths)

    def table(self, part):
        path = Path(__file__).parent / "reference" / f"{self.name}.{part}.csv"
        return pd.read_csv(path, keep_default_na=False, na_values="NA")

    def arcs(self, part):
        return set(self.table(part).itertuples(index=False, name=None))


@pytest.fixture(params=["paper10", "small7", "length10"])
def reference(request):
    return Reference(request.param)


@pytest.fixture
def paper10():
    return Reference("paper10")


@pytest.fixture
def length10():
    return Reference("length10")


@pytest.fixture
def world():
    return simulate


def simulate(seed=0, n=2000, aspects="ABCDEF", links=(), effects=(), length=0.0, groups=0):
    """Reviews with planted links and effects. Each group leans its own way on every column."""
    random = np.random.default_rng(seed)
    size = random.normal(size=n)
    group = random.integers(max(groups, 1), size=n)

    def background():
        return length * size + (random.normal(size=groups)[group] if groups else 0)

    columns = {}
    for aspect in aspects:
        pull = sum(weight * columns[a] for (a, b), weight in dict(links).items() if b == aspect)
        columns[aspect] = random.random(n) < expit(background() + pull - 1)
    anger = sum(weight * columns[aspect] for aspect, weight in dict(effects).items())
    tags = 3 - np.digitize(background() + anger + random.logistic(size=n), [0.5, 1.0])
    lengths = np.exp(4 + 0.8 * size).astype(int) + 1
    present = np.column_stack(list(columns.values()))
    return AspectMatrix(tuple(aspects), present, tags, lengths, group if groups else None)


@pytest.fixture
def voiced():
    return simulate_voices


def simulate_voices(seed=0, n=6000, rates=(0.3, 0.05, 0.1), costs=(1.0, 2.0, 0.0), gain=1.0):
    """Aspects A, B and C, each complained of at its rate and praised in a fifth of the rest.

    Also gives, for each aspect, the true share of negative reviews that its complaints add.
    """
    random = np.random.default_rng(seed)
    complaints = random.random((n, 3)) < rates
    praise = ~complaints & (random.random((n, 3)) < 0.2)
    anger = complaints @ costs - gain * praise[:, 0] - 1.5
    tags = 3 - np.digitize(anger + random.logistic(size=n), [-0.5, 0])
    added = [
        (expit(anger) - expit(anger - c * complaints[:, i])).sum() for i, c in enumerate(costs)
    ]
    lengths = random.integers(10, 100, n)
    matrix = AspectMatrix(
        tuple("ABC"), complaints | praise, tags, lengths, complaints=complaints, praise=praise
    )
    return matrix, np.array(added) / expit(anger).sum()
