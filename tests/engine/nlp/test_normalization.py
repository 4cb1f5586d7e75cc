import random

import numpy as np
import pytest

from aspectry.engine.nlp.normalization import normalize, split_sentences
from aspectry.engine.nlp.parsing import parse_texts


@pytest.mark.parametrize(
    ("language", "typed", "standard"),
    [
        ("en", "THE ROOM WASN'T CLEAN. A PITY", "The room wasn't clean. A pity"),
        ("en", "It was NOT clean, said the NHS", "It was not clean, said the NHS"),
        ("en", "The Room Was Not Clean", "The room was not clean"),
        ("en", "We saw Mary Brown", "We saw Mary Brown"),
        ("en", "i don´t, don`t, donâ€™t, don’t, dont, don&#39;t", "I don't" + ", don't" * 5),
        ("en", "looooove it, sooo goood", "love it, so good"),
        ("en", "dissapointed, freindly, competant", "disappointed, friendly, competent"),
        ("en", "a flowy, laggy Zorblax at my.shop.com", "a flowy, laggy Zorblax at my.shop.com"),
        ("en", "good👍🏽👍🏽 bad:-(( at 10:30", "good 👍 bad :( at 10:30"),
        ("en", "Wifi - staff, check-in", "Wifi -- staff, check-in"),
        ("pt", "NAO GOSTEI, PESSIMO", "Não gostei, péssimo"),
        ("pt", "vc n sabe, nao e mto rapido", "você não sabe, não é muito rápido"),
        ("pt", "ameiii, nÃ£o atrazou, pe\u0301ssimo", "amei, não atrasou, péssimo"),
        ("pt", "bom mais nao da, facas da marca", "bom mas não dá, facas da marca"),
        ("pt", "esta capa e a caixa, vou devolvê-la", "esta capa e a caixa, vou devolvê-la"),
        ("de", "NICHT  gut", "NICHT gut"),
    ],
)
def test_words_get_their_standard_spelling(language, typed, standard):
    assert normalize(typed, language).text == standard


@pytest.mark.parametrize(
    ("typed", "sentences"),
    [
        ("No parking\nFriendly staff", ["No parking", "Friendly staff"]),
        ("no parking<br/>friendly staff", ["no parking", "friendly staff"]),
        ("Cons:\r\n- no pool\r\n2) slow lift", ["Cons:", "no pool", "slow lift"]),
        ("great.the bed too", ["great.", "the bed too"]),
        ("The room was not\nclean", ["The room was not clean"]),
        (
            "We did not think that anyone would call it\nclean",
            ["We did not think that anyone would call it clean"],
        ),
        ("Dr. Lee took 2.5 hrs. to come. Why? No idea", None),
    ],
)
def test_lists_and_full_stops_end_sentences_and_wrapping_does_not(typed, sentences):
    found = [sentence for _, sentence in split_sentences(normalize(typed, "en").text, "en")]
    assert found == (sentences or ["Dr. Lee took 2.5 hrs. to come.", "Why?", "No idea"])


def test_tokens_point_into_the_typed_text_in_order(tiny_model):
    pieces = [*"\n\t .,-:)('´😀\ufe0f\u200b\u0301aIu", " - ", "<br>", "&amp;", "â€™", "Ã©", "👍🏽"]
    pieces += ["dont", " alot ", "WASN", "looove", " cuz ", "the", " im ", "ß", "İ"]
    rng = random.Random(0)
    texts = ["".join(rng.choices(pieces, k=rng.randrange(14))) for _ in range(400)]
    tokens = parse_texts(texts, tiny_model)
    for text, low, high in zip(texts, tokens.bounds, tokens.bounds[1:], strict=False):
        places = np.arange(low, high)
        starts, ends = tokens.characters(places, places + 1)
        words = [text[start:end] for start, end in zip(starts, ends, strict=True)]
        assert words == tokens.strings("ORTH", places), text
        assert all(words), text
        assert (np.diff(starts) >= 0).all(), text
        assert set(tokens.head[places]) <= set(places), text


def test_a_token_is_written_as_typed_and_read_as_meant(tiny_model):
    tokens = parse_texts(["I DON´T looove it"], tiny_model)
    assert tokens.strings("ORTH", slice(None)) == ["I", "DO", "N´T", "looove", "it"]
    assert tokens.strings("LOWER", slice(None)) == ["i", "do", "n't", "love", "it"]
