from types import SimpleNamespace

import numpy as np
import pytest
import spacy

from aspectry import AspectryError
from aspectry.engine.matching.index import Index
from aspectry.engine.matching.tags import check_direction, measure_tone
from aspectry.engine.nlp.tokens import Tokens

TEXTS = ["awful", "we went", "excellent"] * 20


def check(tags, index):
    info = SimpleNamespace(name="r", scale=SimpleNamespace(stated=False))
    rows = np.zeros(len(tags), int)
    check_direction(
        SimpleNamespace(corpora=[info], source=rows, tags=tags, usable=rows == 0),
        measure_tone(index),
    )


def test_a_reversed_scale_is_refused_and_noise_is_not():
    index = Index(Tokens.from_docs(spacy.blank("en").pipe(TEXTS)))
    random = np.random.default_rng(0)
    for _ in range(500):
        check(random.integers(1, 4, 60), index)
    with pytest.raises(AspectryError, match="look reversed"):
        check(np.where(random.random(60) < 0.2, 2, np.resize([3, 2, 1], 60)), index)
