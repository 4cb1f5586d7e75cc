"""Intervals, p-values, and the correction for making many tests."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from statsmodels.stats.contrast import ContrastResults
from statsmodels.stats.multitest import multipletests

Key = TypeVar("Key")

ALPHA = 0.05  # the paper's level, for every kind of finding


@dataclass(frozen=True)
class WaldTest:
    """A value with its 95% interval, and the p-value of its being zero."""

    value: float = 0.0
    low: float = 0.0
    high: float = 0.0
    p: float = 1.0

    @property
    def sign(self) -> int:
        """Zero unless the value is clearly not."""
        return int(np.sign(self.value)) if self.p < ALPHA else 0


def t_test(value: float, se: float, freedom: float, alpha: float = ALPHA) -> WaldTest:
    se = max(se, 1e-12)
    test = ContrastResults(t=value / se, sd=se, effect=np.array([value]), df_denom=freedom)
    low, high = test.conf_int(alpha)[0].tolist()
    return WaldTest(float(value), low, high, float(test.pvalue))


def adjust_p_values(
    p_values: Mapping[Key, float],
    family: Callable[[Key], object] = lambda _: None,
    shared: bool = True,
) -> dict[Key, float]:
    """Hochberg's correction within each family, so that many small questions do not drown a main
    one. If the level is `shared`, the families split it equally."""
    families: dict[object, list[Key]] = {}
    for key in p_values:
        families.setdefault(family(key), []).append(key)
    adjusted = {}
    for keys in families.values():
        found = multipletests([p_values[key] for key in keys], method="simes-hochberg")[1]
        found = np.minimum(np.asarray(found) * (len(families) if shared else 1), 1)
        adjusted |= dict(zip(keys, found.tolist(), strict=True))
    return {key: adjusted[key] for key in p_values}
