"""The inflected forms of a dictionary word, from simplemma's tables: receber, recebi, recebeu.

Turning a table round takes a second or two, so the result is kept in the cache folder.
"""

import json
from collections import defaultdict
from contextlib import suppress
from functools import cache
from importlib.metadata import version

from ...dsl.diagnostics import AspectryError
from ...kb.store.disk import write_whole
from ..nlp.models import cache_folder

# The model knows English comparatives, and a table would make "later" a form of "late".
_LEFT_TO_THE_MODEL = {"en": ("er", "st")}


def inflect(word: str, language: str) -> list[str]:
    """The forms of a word, less those that are words in their own right, as "gosto" is."""
    forms = _load(language).get(word, "").split()
    if language == "pt" and word.endswith(("ado", "ido")) and len(word) > 6:
        forms += [word[:-1] + ending for ending in ("a", "os", "as")]  # the tables lack many
    return forms


@cache
def _load(language: str) -> dict[str, str]:
    path = cache_folder() / "words" / f"{language}-forms-{version('simplemma')}.json"
    with suppress(OSError, ValueError):
        return json.loads(path.read_bytes())
    table = _invert(language)
    with suppress(OSError, AspectryError):
        path.parent.mkdir(parents=True, exist_ok=True)
        write_whole(path, json.dumps(table, ensure_ascii=False).encode())
    return table


def _invert(language: str) -> dict[str, str]:
    from simplemma.strategies import DefaultDictionaryFactory

    lemmas = dict(DefaultDictionaryFactory(cache_max_size=0).get_dictionary(language).items())
    headwords, forms = set(lemmas.values()), defaultdict(list)
    for form, lemma in lemmas.items():
        plain = form.isalpha() and form.islower() and form not in headwords
        if plain and not form.endswith(_LEFT_TO_THE_MODEL.get(language, ())):
            forms[lemma].append(form)
    return {lemma: " ".join(each) for lemma, each in forms.items()}
