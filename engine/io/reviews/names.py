"""What review files call their columns: model-written patterns over folded names."""

import re
from collections.abc import Iterable

from ..rows.cells import fold, lookup

_REVIEW = (
    "(reviews?|comments?|feedback|opinion|verbatim|message"
    "|avaliacao|comentarios?|resenha|opiniao|mensagem)"
)
_RATING = "(rating|stars?|score|nota|estrelas|classificacao|pontuacao)"
_RATED = (
    "(doctor|physician|provider|clinic|hospital|product|business|hotel|restaurant|store|listing"
    "|airline|airport|branch|company|employer|firm|brand|drug|place|property|clothing|item"
    "|medico|produto|loja|empresa|restaurante|unidade|filial)"
)
_TITLE = "(title|headline|heading|summary|subject|titulo|assunto)"
_WHEN = "(date|data|time|timestamp|datetime|at|on|em)"
_SENT = "(submit|submitted|submission|create|created|posted|published|recorded|written|review)"

NPS = r".*\b(nps|net promoter|likel(y|ihood) .*recommend|(probabilidade|chance) .*recomend).*"
# For each role, the surest names first.
NAMES = {
    "text": [
        f"({_REVIEW} )?(text|texto|body|content)( d[ao] {_REVIEW}| published)?",
        f"(\\w+ )?{_REVIEW}",
    ],
    "rating": [
        f"((overall|star|review) )?{_RATING}( geral| out of \\d+| \\d+( to| a)? \\d+)?|overall",
        rf".*\b(overall|geral)\b.*\b({_RATING}|rate|satisf\w+|experience)\b.*"
        rf"|.*\b({_RATING}|rate|satisf\w+)\b.*\b(overall|geral)\b.*",
        NPS,
        rf"(.* )?{_RATING}( .*)?|avaliacao|csat|(.* )?(how .*\brate|satisf\w+)\b.*",
    ],
    "group": [
        "group( id)?|grupo",
        f"{_RATED} id|id (d[ao] )?{_RATED}|asin",
        f"{_RATED}( name| title)?|nome d[ao] {_RATED}|location (name|id)",
    ],
    "date": [
        f"({_REVIEW} )?(date|data)( d[ao] {_REVIEW})?",
        rf"(.* )?({_SENT}( .*)?( {_WHEN}| utc)|{_WHEN} {_SENT})\b.*|{_SENT}",
        f"(end )?{_WHEN}|carimbo de data hora",
        f"(.* )?({_WHEN}|{_SENT}|updated)( .*)?",
    ],
    "id": [f"({_REVIEW}|response) id|id (d[ao] )?{_REVIEW}", "id|uuid|respondent id"],
}
# Text columns that go with the main one. A rule can call each by its key, whatever its name.
FIELDS = {
    "title": f"({_REVIEW} )?{_TITLE}( d[ao] {_REVIEW})?",
    "pros": f"({_REVIEW} )?(pros|liked?|likes|positives?|(pontos )?positivos|vantagens)"
    f"( {_REVIEW})?",
    "cons": f"({_REVIEW} )?(cons|disliked?|dislikes|negatives?|(pontos )?negativos|desvantagens"
    f"|contras)( {_REVIEW})?",
    "advice": "advice( to (management|mgmt))?",
}
_REPLY = (
    r"repl(y|ies|ied)|responded|response (from|by|of)|(owner|developer|moderator|admin|internal)"
    rf"|(company|{_RATED}|merchant|seller|vendor|manager|management|host|our|official|support|agent"
    r"|staff)( s)? (response|answer)|resposta d[ao] (?!cliente)\w+"
)
# Words that rule a column out of a role, unless the user names it.
EXCLUDED = {
    "text": f"{_REPLY}|url|link|address|endereco|name|nome|e ?mail|author|question|pergunta|tags"
    f"|categor(y|ies)|translated|clean(ed)?|processed|{_RATED} (title|description)",
    "rating": f"{_REPLY}|average|avg|mean|media|total|count|number|num|counts|helpful|group|id",
    "group": _REPLY,
    "date": f"{_REPLY}|birth|birthday|dob|born|nascimento|joined|member|since|expiry|release",
    "id": _REPLY,
}
QUESTION = r"q ?\d+( .*)?|(what|why|how|please|tell|anything|o que|por que|como) .*|(\S+ ){4}.*"


def normalize_name(name: str) -> str:
    """Folded, and without the keys that JSON exports wrap values in."""
    return re.sub(r"^(im|properties|attributes) | (label|value)$", "", fold(name))


def is_usual_name(cell: str) -> bool:
    usual = [patterns[0] for patterns in NAMES.values()]
    usual += [_REVIEW, "id|respondent id|timestamp|pros|cons"]
    return bool(re.fullmatch("|".join(usual), normalize_name(cell)))


def is_field(column: str, names: Iterable[str]) -> bool:
    """Whether a rule means this text column: by its name, or as "title", "pros" or "cons"."""
    kinds = [kind for kind in FIELDS if re.fullmatch(FIELDS[kind], normalize_name(column))]
    return any(lookup(name, [column, *kinds]) for name in names)
