"""The reasons that are new or have become more common, and since when."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy import sparse

from ..nlp.tokens import Mask
from .factors import FEWEST_MENTIONS
from .matrix import AspectMatrix
from .shares import ShareTests
from .significance import ALPHA, adjust_p_values
from .trends import Calendar

NEW_BELOW = 0.1  # a reason is new if it was this much as common before, or less


@dataclass(frozen=True)
class Rise:
    """A reason's share of the reviews since a period, and before it."""

    aspect: str
    reason: str
    status: Literal["new", "rising"]
    since: str
    reviews: int  # that give it, since then
    before_share: float
    share: float
    p_adjusted: float


def find_rises(
    matrix: AspectMatrix, calendar: Calendar, reasons: Iterable[tuple[tuple[str, str], Mask]]
) -> list[Rise]:
    """Tries each period as the onset, and keeps the clearest. A rise must last into the latest
    periods. `reasons` marks the reviews that give each reason of each aspect."""
    dated, count = calendar.period >= 0, len(calendar.periods)
    period = calendar.period[dated]
    since = sparse.csr_array(period >= np.arange(1, count)[:, None], dtype=float)
    tests, latest = ShareTests(matrix.where(dated), since), period >= count - max(1, count // 5)
    rises, p_values = {}, {}
    for key, column in reasons:
        if (column := column[dated]).sum() < FEWEST_MENTIONS:
            continue
        hits, sign, p = tests.test(column, by_length=True)
        onset = int(np.argmin(np.where(sign > 0, p, 1)))
        after, before = column[period > onset].mean(), column[period <= onset].mean()
        lasting = column[latest & (period > onset)].mean() > (before + after) / 2 > before
        # Only a rise is looked for, so the test has one tail.
        p_values[key] = min(1, p[onset] / 2 * (count - 1)) if lasting else 1
        status = "new" if before <= NEW_BELOW * after else "rising"
        name = calendar.periods[onset + 1].name
        rises[key] = Rise(*key, status, name, int(hits[onset]), float(before), float(after), 1)
    found = [
        replace(rises[key], p_adjusted=p)
        for key, p in adjust_p_values(p_values).items()
        if p < ALPHA
    ]
    return sorted(found, key=lambda rise: rise.before_share - rise.share)
