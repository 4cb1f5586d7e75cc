import pytest

from aspectry.engine.nlp.languages import detect_language, is_foreign


@pytest.mark.parametrize(
    ("text", "lang", "foreign"),
    [
        ("Elle est très gentille et ne presse pas ses patients.", "en", True),
        ("La doctora es muy amable y siempre explica todo.", "en", True),
        ("Очень внимательный врач", "en", True),
        ("The parcel came late and it was broken.", "pt", True),
        ("El producto llegó muy tarde y sin la caja.", "pt", True),
        ("Dr. de la Cruz was kind to my son.", "en", False),
        ("Dr. De La Cruz: rude, late, careless.", "en", False),
        ("Juan Carlos De La Cruz Rodríguez: rude", "en", False),
        ("Entrega dentro do prazo, recomendo", "pt", False),
        ("Superb", "en", False),
        ("👍👍", "en", False),
        ("Notebook top, chegou antes do prazo", "pt", False),
        ("Whatever it is, it is not known", "xx", False),
    ],
)
def test_only_a_text_plainly_in_another_language_is_foreign(text, lang, foreign):
    assert is_foreign(text, lang) is foreign


def test_the_language_of_a_set_of_texts_is_that_of_most():
    assert detect_language(["Entrega dentro do prazo", "Muito bom", "", "Nice"]) == "pt"
    assert detect_language(["The nurse was kind.", "Long wait", "Très bien"]) == "en"
    assert detect_language([""]) is None
