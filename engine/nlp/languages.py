"""Tells a review in another language, which the rules cannot read, by its commonest words."""

import re

# Model-written lists. A word that two languages share counts for both.
_FUNCTION_WORDS = {
    "en": """the and to i a is was he she my of in for with very me his her it that you have has not
        this on at be they are had would but so we an as all no do great good""",
    "pt": """o a e é de do da que não nao um uma com para pra em no na os as muito mais mas foi meu
        minha eu se por bem bom boa ótimo otimo produto recomendo ele ela tem está já como me ao dos
        das só até pelo sem são estou ainda gostei chegou excelente este esta todo antes porque""",
    "es": """el la los las y es de del que no un una con para en muy más pero fue mi yo se por bien
        bueno buena él ella tiene está ya como me al lo su sus le sin son estoy excelente este esta
        todo antes porque siempre gracias a""",
    "fr": """le la les et est de du des que ne pas un une avec pour en très tres mais mon ma mes je
        il elle se bien bon bonne qui au ce son sa ses nous vous sur dans à a me plus c'est j'ai été
        suis médecin merci toujours on""",
    "de": """der die das und ist nicht ein eine mit für in sehr aber war mein ich er sie es zu den
        dem von auf sich auch gut hat wir bei mir nur wird man immer so was an""",
    "it": """il la le gli e è di del della che non un una con per in molto ma mio mia io si bene lui
        lei ha sono mi al lo ho più anche questo ottimo stato a i sempre""",
    "nl": """de het een en is niet met voor in zeer heel maar was mijn ik hij zij ze te van op dat
        ook goed heeft wij bij zijn er naar erg we had""",
}
FUNCTION_WORDS = {lang: frozenset(words.split()) for lang, words in _FUNCTION_WORDS.items()}
WORD = re.compile(r"[^\W\d_]+(?:'[^\W\d_]+)?")
LATIN = re.compile("[a-z\u00c0-\u024f]")


def is_foreign(text: str, lang: str) -> bool:
    """Whether the text is plainly not in `lang`. A text too short to tell is not."""
    if not (own := FUNCTION_WORDS.get(lang)):
        return False
    text = text.lower()
    spaced = text.split(maxsplit=40)
    if sum(map(own.__contains__, spaced)) > len(spaced) / 4 and lang == "en":
        return False  # the usual case, settled cheaply: English shares few words with the others
    words = WORD.findall(text)
    if 2 * sum(len(word) for word in words if not LATIN.match(word)) > sum(map(len, words)):
        return True
    distinct = set(words)
    for other in FUNCTION_WORDS.values():
        against = len(distinct & other - own)
        if (
            against >= 2
            and against > 2 * len(distinct & own - other)
            and against > len(distinct) / 12
        ):
            return True
    return False
