from pathlib import Path

import numpy as np
import pandas as pd
import pytest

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
