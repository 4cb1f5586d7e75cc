import pytest

from aspectry.engine.nlp.languages import is_foreign


@pytest.mark.parametrize(
    ("text", "lang", "foreign"),
    [
        ("Elle est très gentille et ne presse pas ses patients.", "en", True),
        ("La doctora es muy amable y siempre explica todo.", "en", True),
        ("Очень внимательный врач", "en", True),
        ("The parcel came late and it was broken.", "pt", True),
        ("El producto llegó muy tarde y sin la caja.", "pt", True),
        ("Dr. de la Cruz was kind to my son.", "en", False),
        ("Superb", "en", False),
        ("👍👍", "en", False),
        ("Notebook top, chegou antes do prazo", "pt", False),
        ("Whatever it is", "fi", False),
    ],
)
def test_only_a_text_plainly_in_another_language_is_foreign(text, lang, foreign):
    assert is_foreign(text, lang) is foreign
