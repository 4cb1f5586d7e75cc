"""Which column holds the text, the rating, the group, the date and the id."""

import logging
import re
from collections.abc import Collection, Sequence
from statistics import fmean
from unicodedata import normalize

from ....dsl.diagnostics import AspectryError, did_you_mean
from .dates import looks_like_date
from .options import Columns, ReadOptions
from .ratings import number

ROLES = ("text", "rating", "group", "date", "id")

_REVIEW = "(review|comment|feedback|response|avaliacao|comentario|resenha)"
_RATING = "(rating|stars?|score|nota|estrelas|classificacao|pontuacao)"
_RATED = (
    "(doctor|physician|provider|clinic|hospital|product|business|hotel|restaurant|store|listing"
    "|medico|produto|loja)"
)
# For each role, patterns over folded names, the surest first. The lists are model-written.
NAMES = {
    "text": [
        f"({_REVIEW} )?(text|texto|body|content)( d[ao] {_REVIEW})?",
        f"(\\w+ )?({_REVIEW}s?|opinion|opiniao|verbatim|message)",
    ],
    "rating": [
        f"((overall|star|review) )?{_RATING}( geral)?( \\d+( to| a)? \\d+)?|overall",
        f"(.* )?{_RATING}( .*)?|avaliacao",
    ],
    "group": ["group( id)?|grupo", f"{_RATED} id|id (do )?{_RATED}|asin", f"{_RATED}( name)?"],
    "date": [f"({_REVIEW} )?(date|data)", "(.* )?(date|data|time|timestamp|created|posted)( .*)?"],
    "id": [f"{_REVIEW} id|id (d[ao] )?{_REVIEW}", "id|uuid"],
}

log = logging.getLogger(__name__)


def fold(name: str) -> str:
    """A name without its letter case, accents, punctuation and stray spaces."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    plain = re.sub("[\u0300-\u036f]", "", normalize("NFKD", spaced.casefold()))
    return " ".join(re.findall(r"[^\W_]+", plain))


def lookup(name: str, header: Sequence[str]) -> str | None:
    """The column that a user means by `name`."""
    if (name := str(name)) in header:  # a DataFrame's columns may be numbers
        return name
    wanted = fold(name).replace(" ", "")
    return next((column for column in header if fold(column).replace(" ", "") == wanted), None)


def known_names(row: Sequence[str], options: ReadOptions) -> int:
    """How many cells of a row read like column names."""
    names = [fold(cell) for cell in row if 0 < len(cell) < 200]
    given = {fold(str(name)) for role in ROLES if (name := getattr(options, role))}
    usual = "|".join([*(patterns[0] for patterns in NAMES.values()), f"{_REVIEW}s?", "id"])
    return sum(name in given or bool(re.fullmatch(usual, name)) for name in names)


def choose_columns(
    source: str,
    header: Sequence[str],
    sample: Sequence[Sequence[str]],
    options: ReadOptions,
    roles: Collection[str],
) -> Columns:
    """The columns that the options name and, for the other `roles`, the obvious ones."""
    chosen: dict[str, str] = {}
    for role in roles:
        name = getattr(options, role)
        if name and (column := lookup(name, header)):
            chosen[role] = column
        elif name and (name.casefold() != "none" or role == "text"):
            raise AspectryError(f'{source} has no column "{name}". {did_you_mean(name, header)}')
    cells = {name: [row[i] for row in sample if row[i]] for i, name in enumerate(header)}
    for role in roles:
        if getattr(options, role):
            continue
        free = {name: values for name, values in cells.items() if name not in chosen.values()}
        named = _named(role, free)
        candidates = named or [name for name in free if _suggests(role, free[name])]
        if role == "text" and not candidates:
            candidates = [name for name in free if _has_phrases(free[name]) or len(header) == 1]
        if len(candidates) == 1 and (named or role != "rating"):  # small numbers can be anything
            chosen[role] = candidates[0]
        elif role == "text" or (candidates and role != "id"):
            listed = ", ".join(f'"{name}"' for name in (candidates or header)[:20])
            doubt = f"{source}: cannot tell which column holds the {role}. Candidates: {listed}."
            if role == "text":
                raise AspectryError(f"{doubt}\nName it with --text.")
            remedy = f'Name it with --{role}, or give "--{role} none".'
            if len(candidates) > 1 and (not options.text or (named and role == "rating")):
                raise AspectryError(f"{doubt}\n{remedy}")
            log.warning("%s None is used. %s", doubt, remedy)
    return Columns(**chosen)


def _named(role: str, cells: dict[str, list[str]]) -> list[str]:
    for pattern in NAMES[role]:
        names = [name for name in cells if re.fullmatch(pattern, fold(name))]
        if names := [name for name in names if _allows(role, cells[name])]:
            return names
    return []


def _allows(role: str, values: Sequence[str]) -> bool:
    """Whether a column with a fitting name may hold these values."""
    if not values:
        return True
    if role == "text":
        return any(number(value) is None and re.search(r"[^\W\d]", value) for value in values)
    if role == "date":
        return fmean(map(looks_like_date, values)) >= 0.5
    return fmean(map(len, values)) < 80


def _has_phrases(values: Sequence[str]) -> bool:
    return any(re.search(r"[^\W\d] [^\W\d]", value) for value in values)


def _suggests(role: str, values: Sequence[str]) -> bool:
    """Whether the values alone make a column a candidate."""
    distinct = set(values)
    if not values or role in ("group", "id"):
        return False
    if role == "text":
        prose = fmean(len(re.findall(r"[^\W\d]{2,}", value)) for value in distinct) >= 4
        return prose and len(distinct) > len(values) / 5
    if role == "date":
        return all(not value.isdigit() and looks_like_date(value) for value in distinct)
    small = all((rating := number(value)) is not None and 0 <= rating <= 10 for value in distinct)
    return small and 3 <= len(distinct) < len(values)
