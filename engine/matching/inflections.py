"""The inflected forms of a dictionary word, from simplemma's tables: receber, recebi, recebeu.

Turning a table round takes a second or two, so the result is kept in the cache folder.
"""

import re
from collections import defaultdict
from collections.abc import Mapping
from functools import cache, partial

from ..nlp.spelling import strip_accents
from ..nlp.word_tables import load_table

# The model knows English comparatives, and a table would make "later" a form of "late".
_LEFT_TO_THE_MODEL = {"en": ("er", "st")}
# Portuguese participles that reviews use mostly as nouns.
_NOUNS = re.findall(
    r"\w+",
    """bebida batida camada chamada chegada comida corrida cuidado dado descida empregado entrada
    estado ferida jogada lado medida mercado olhada parada partida passado pedido pegada pousada
    resultado retirada sentido significado subida tecido teclado tomada vestido""",
)
# Common Portuguese words that differ from another only by an accent or a cedilla.
_OTHER_WORDS = re.findall(
    r"\w+",
    """camelo carne carnes cocada cocadas cocas cortes facas forma formas louca loucas macas metros
    pelos sabia seria serias troco vilas""",
)


@cache
def inflect(word: str, language: str) -> list[str]:
    """The forms of a word, less those that are words in their own right, as "gosto" is."""
    forms = _load(language).get(word, "").split()
    if language == "pt":
        forms += _list_participles(word, forms)
        forms += [] if word.isascii() else _list_unaccented([word, *forms])
    return forms


def _list_unaccented(forms: list[str]) -> list[str]:
    """Anuncio for anúncio, which the speller leaves. A short word, as "dá" is, needs its accent."""
    bare = (strip_accents(form) for form in forms if len(form) > 4)
    return [form for form in bare if form not in _OTHER_WORDS]


def _list_participles(word: str, forms: list[str]) -> list[str]:
    """Quebrado, quebrada and their plurals, from one of the two or from the verb.

    The tables hold participles as words of their own, and lack many of their forms.
    """
    if word.endswith(("ar", "er", "ir")) and f"{word[:-1]}ndo" in forms:
        stem = word[:-2] + ("ad" if word.endswith("ar") else "id")
    elif re.fullmatch(r".{3,}[aií]d[oa]", word) and word not in _NOUNS:
        stem = word[:-1]
    else:
        return []
    singulars = (each for each in (f"{stem}o", f"{stem}a") if each not in _NOUNS)
    return [each + ending for each in singulars for ending in ("", "s")]


@cache
def _load(language: str) -> Mapping[str, str]:
    return load_table(f"{language}-forms", "simplemma", partial(_invert, language))


def _invert(language: str) -> dict[str, str]:
    from simplemma.strategies import DefaultDictionaryFactory

    lemmas = dict(DefaultDictionaryFactory(cache_max_size=0).get_dictionary(language).items())
    headwords, forms = set(lemmas.values()), defaultdict(list)
    for form, lemma in lemmas.items():
        plain = form.isalpha() and form.islower() and form not in headwords
        if plain and not form.endswith(_LEFT_TO_THE_MODEL.get(language, ())):
            forms[lemma].append(form)
    return {lemma: " ".join(each) for lemma, each in forms.items()}
