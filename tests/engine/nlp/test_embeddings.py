import numpy as np
import pytest

from aspectry import AspectryError
from aspectry.engine.nlp import embeddings
from aspectry.engine.nlp.embeddings import embed


@pytest.mark.parametrize(
    ("language", "texts"),
    [
        ("en", ["It costs too much.", "overpriced", "The parcel came late."]),
        ("pt", ["Custa muito caro.", "preço alto", "A encomenda chegou atrasada."]),
    ],
)
def test_texts_that_mean_the_same_are_nearest(language, texts):
    vectors = embed(texts, language)
    assert np.allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-5)
    assert vectors[0] @ vectors[1] > vectors[0] @ vectors[2] + 0.2


def test_the_encoder_can_come_from_a_folder(monkeypatch, tmp_path):
    expected = embed(["battery"], "en")
    monkeypatch.setenv("ASPECTRY_ENCODER", str(tmp_path))
    with pytest.raises(AspectryError, match=r"lacks config\.json"):
        embed(["battery"], "en")
    for path in embeddings._fetch(embeddings.ENCODERS["en"]):
        (tmp_path / path.name).symlink_to(path)
    assert np.allclose(embed(["battery"], "en"), expected, atol=1e-5)
