"""A stratified random sample of sentences that may stop, or grow, at any size."""

from itertools import islice

import numpy as np

from ..nlp.tokens import Floats, Ints, Mask
from .sentences import COMPLAINT, MENTION, UNRELATED

# The strata, and each one's share of the questions. Unmatched sentences are split by how likely
# they are to be about the aspect, since a plain sample of them would hold hardly any that is.
FAR, MIDDLE, NEAR, MENTIONED, COMPLAINED = range(5)
SHARES = np.array([0.14, 0.2, 0.22, 0.24, 0.2])
KINDS = len(SHARES)


def stratify(labels: Ints, relevance: Floats) -> Ints:
    strata = np.select([labels == COMPLAINT, labels == MENTION], [COMPLAINED, MENTIONED], FAR)
    rest = np.flatnonzero(labels == UNRELATED)
    rest = rest[np.argsort(-relevance[rest], kind="stable")]
    near = int(np.clip(len(labels) - len(rest), len(rest) / 50, len(rest) / 6))
    strata[rest[: near + len(rest) // 4]] = MIDDLE
    strata[rest[:near]] = NEAR
    return strata


def draw_sample(strata: Ints, order: Ints, answered: Mask, count: int) -> list[int]:
    """The next sentences to ask about. Within a stratum they come in `order`, which is random.

    Sentences that were added later have strata of their own, numbered on from `KINDS`.
    """
    sizes = np.bincount(strata)
    kinds = np.arange(len(sizes)) % KINDS
    wanted = SHARES[kinds] * sizes / np.bincount(kinds, sizes)[kinds].clip(1)
    asked = np.bincount(strata[answered], minlength=len(sizes))
    waiting = order[~answered[order]]
    queues = [iter(waiting[strata[waiting] == h][:count].tolist()) for h in range(len(sizes))]
    drawn: list[int] = []
    while len(drawn) < count and (asked < sizes).any():
        behind = np.argmax(np.where(asked < sizes, wanted / (asked + 0.5), -1))
        drawn += islice(queues[behind], 1)
        asked[behind] += 1
    return drawn
