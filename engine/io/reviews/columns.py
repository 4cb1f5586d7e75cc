"""Which columns hold the text, the rating, the group, the date and the id."""

import logging
import re
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, groupby
from statistics import fmean

from ....dsl.diagnostics import AspectryError, did_you_mean
from ..rows.cells import fold, lookup
from ..rows.sheets import InputRow, Sheet
from .dates import looks_like_date
from .names import EXCLUDED, FIELDS, NAMES, QUESTION, normalize_name
from .options import ReadOptions, ReviewColumns
from .ratings import is_missing, parse_rating

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class SampledColumn:
    """A column, with its cells in the file's first rows."""

    name: str
    question: str  # what a survey asked, where the name is a code; else the name
    cells: Sequence[str]

    @cached_property
    def values(self) -> list[str]:
        return [cell for cell in self.cells if not is_missing(cell)]

    def share(self, test: Callable[[str], object]) -> float:
        return fmean(bool(test(value)) for value in self.values) if self.values else 0

    def is_named(self, pattern: str) -> bool:
        return any(re.fullmatch(pattern, normalize_name(n)) for n in (self.name, self.question))

    def is_excluded(self, role: str) -> bool:
        """A survey's question may hold any word."""
        named = re.search(rf"\b({EXCLUDED[role]})\b", fold(self.name))
        return bool(named) and not re.search(r"\?|(\S+ ){6}", self.name)

    @cached_property
    def length(self) -> float:
        """The mean number of words in its distinct values. Links and JSON have none."""
        texts = [re.sub(r'^[\[{]\W*["\'].*|\S*://\S*', "", text) for text in set(self.values)]
        return fmean([len(re.findall(r"[^\W\d_]{2,}", text)) for text in texts] or [0])

    @cached_property
    def has_words(self) -> bool:
        return self.length > 0 and self.share(_is_rating) < 1 and not _holds("date", self)

    @cached_property
    def has_phrases(self) -> bool:
        return self.has_words and self.share(re.compile(r"[^\W\d] [^\W\d]").search) > 0

    @cached_property
    def is_prose(self) -> bool:
        """Whether people wrote its values, and did not pick them from a list."""
        varied = len(set(self.values)) / max(1, len(self.values))
        is_typed = self.share(lambda value: value.endswith((".", "!"))) > 0.5
        is_varied = varied > 0.5 or (varied > 0.2 and len(set(self.values)) > 30)
        is_option = self.share(self.name.endswith) > 0.5  # a survey's tick box
        return self.has_phrases and self.length >= 2.5 and (is_typed or is_varied) and not is_option


def choose_columns(
    source: str,
    sheet: Sheet,
    sample: Sequence[InputRow],
    options: ReadOptions,
    roles: Collection[str],
) -> ReviewColumns:
    """The columns that the options name and, for the other `roles`, the obvious ones."""
    columns = {
        name: SampledColumn(name, sheet.questions.get(name, name), [r.cells[i] for r in sample])
        for i, name in enumerate(sheet.header)
    }
    known = {question: columns[name] for name, question in sheet.questions.items()} | columns

    def find(name: str) -> SampledColumn:
        if not (found := lookup(name, known)):
            raise AspectryError(f'{source} has no column "{name}". {did_you_mean(name, columns)}')
        return known[found]

    given = {role: name for role in roles if role != "text" and (name := getattr(options, role))}
    chosen = {role: find(name) for role, name in given.items() if str(name).casefold() != "none"}
    free = [column for column in columns.values() if column not in chosen.values()]
    names = ([text] if lookup(text, known) else text.split(",") for text in options.texts)
    texts = list(dict.fromkeys(map(find, chain(*names)))) or _choose_texts(source, free)
    for role in roles:
        free = [column for column in free if column not in (*texts, *chosen.values())]
        if role not in (*given, "text") and (found := _choose(source, role, free, texts, options)):
            chosen[role] = found
    main = max(texts, key=lambda column: sum(map(len, column.values)))
    several = tuple(column.name for column in texts) if texts[1:] else ()
    return ReviewColumns(main.name, several=several, **{role: c.name for role, c in chosen.items()})


def _choose_texts(source: str, columns: Sequence[SampledColumn]) -> list[SampledColumn]:
    """Whatever the reviewer wrote: a title, a body, pros and cons, or a survey's answers."""
    allowed = [column for column in columns if not column.is_excluded("text")]
    free = [column for column in allowed if column.has_words]
    prose = [column for column in free if column.is_prose]
    titles = _choose_titles([column for column in allowed if column.length], columns)
    texts = _find_named(NAMES["text"], [c for c in free if c.has_phrases] or free)
    texts += [c for c in free if any(c.is_named(FIELDS[k]) for k in ("pros", "cons", "advice"))]
    texts += [c for c in prose if c.is_named(QUESTION) or c.question.endswith("?")]
    others = [c for c in prose if c not in texts and not c.is_named(FIELDS["title"])]
    filled = list(map(any, zip(*(column.cells for column in texts), strict=True)))
    if 2 * sum(filled) < len(filled):
        texts += others
    elif not texts:
        blank = [c for c in _find_named(NAMES["text"][:1], allowed) if not c.values]
        named = [c for c in free if c in titles or any(map(c.is_named, NAMES["group"]))]
        others = others or [c for c in free if c.has_phrases and not (blank or c in named)]
        texts = [c for c in others if 3 * c.length > max(other.length for other in others)]
        texts = texts or _find_named(NAMES["text"], allowed)[:1] or titles or list(columns)
        if len(texts) != 1:
            raise AspectryError(
                f"{source}: cannot tell which column holds the text. Candidates: {_list(texts)}.\n"
                "Name it with --text, once for each if there are several."
            )
    if left := [column for column in others if column not in texts and column.length > 8]:
        log.info("Not read as review text: %s. To choose, give --text for each.", _list(left))
    return list(dict.fromkeys([*titles, *(column for column in columns if column in texts)]))


def _choose_titles(
    free: Sequence[SampledColumn], columns: Sequence[SampledColumn]
) -> list[SampledColumn]:
    """The reviewer's title, and not the name of the book, film or place that is reviewed."""

    def names_the_thing(title: SampledColumn) -> bool:
        runs = sum(1 for _ in groupby(title.values))
        if len(title.values) >= max(20, 3 * runs) or title.share(_is_salutation) > 0.5:
            return True
        for other in (c for c in columns if c is not title and not c.is_prose and c.has_words):
            pairs = [(a, b) for a, b in zip(other.cells, title.cells, strict=True) if a and b]
            echoes = sum(len(a) > 3 and fold(a) in fold(b) and a != b for a, b in pairs)
            if 2 * echoes > len(title.values):
                return True
        return False

    titles = [c for c in free if c.is_named(FIELDS["title"]) and not names_the_thing(c)]
    return sorted(titles, key=lambda column: (column.is_named(r"\w+"), -column.length))[:1]


def _choose(
    source: str,
    role: str,
    columns: Sequence[SampledColumn],
    texts: Sequence[SampledColumn],
    options: ReadOptions,
) -> SampledColumn | None:
    free = [column for column in columns if not column.is_excluded(role)]
    named = _find_named(NAMES[role], [column for column in free if _holds(role, column)])
    if role == "id":  # some exports call the product's id "id"
        rows = ((c, set(zip(c.cells, texts[-1].cells, strict=True))) for c in named)
        return next((c for c, pairs in rows if len(set(c.cells)) > 0.7 * len(pairs)), None)
    if role == "date":
        dates = named or [c for c in free if c.share(_is_written_date) == 1]
        if not dates and (unread := _find_named(NAMES[role], [c for c in free if c.values])):
            message = '%s: the column "%s" is not read as dates. It has cells such as "%s".'
            log.warning(message, source, unread[0].name, unread[0].values[0][:60])
        return max(dates, key=lambda column: len(column.values), default=None)
    if role == "group":
        if others := named[1:] or ([] if named else list(filter(_may_group, free))):
            log.info("To group the reviews by %s, give --group.", _list(others, " or "))
        return next(iter(named), None)
    if not named:  # the first rows may have no rating
        named = _find_named(NAMES[role][:1], [column for column in free if not column.values])
    worded = [c for c in free if c.share(_is_rating) == 1 and c.length and c.is_named(QUESTION)]
    if len(candidates := named or worded) == 1:
        return candidates[0]
    if candidates := candidates or list(filter(_may_rate, free)):  # small numbers can be anything
        listed = _list(candidates)
        doubt = f"{source}: cannot tell which column holds the rating. Candidates: {listed}."
        remedy = 'Name it with --rating, or give "--rating none".'
        if candidates[1:] and (named or not options.texts):
            raise AspectryError(f"{doubt}\n{remedy}")
        log.warning("%s None is used. %s", doubt, remedy)
    return None


def _find_named(patterns: Iterable[str], columns: Sequence[SampledColumn]) -> list[SampledColumn]:
    """The columns that fit the first pattern that any of them fits."""
    fitting = ([column for column in columns if column.is_named(pattern)] for pattern in patterns)
    return next(filter(None, fitting), [])


def _holds(role: str, column: SampledColumn) -> bool:
    """Whether a column with a fitting name has fitting values."""
    if role == "date":
        return column.length < 12 and column.share(looks_like_date) >= 0.5
    if role == "rating" and not column.is_named(NAMES[role][0]):
        return column.share(_is_rating) >= 0.5
    return column.share(lambda value: len(value) < 200) > 0.5


def _may_rate(column: SampledColumn) -> bool:
    ratings = set(map(parse_rating, column.values))
    small = all(rating is not None and 0 <= rating <= 10 for rating in ratings)
    return small and 3 <= len(ratings) < len(column.values)


def _may_group(column: SampledColumn) -> bool:
    person = "(user|reviewer|author|customer|consumer|profile|respondent|first|last|collector)"
    repeats = 1 < len(set(column.values)) <= len(column.values) / 3
    return repeats and column.is_named(rf"(?!.*{person}|.*version).* (name|id)")


def _is_rating(cell: str) -> bool:
    return parse_rating(cell) is not None


def _is_written_date(cell: str) -> bool:
    return not re.fullmatch(r"[\d.,]{1,8}|\d+", cell) and looks_like_date(cell)


def _is_salutation(cell: str) -> bool:
    return fold(cell) in ("mr", "mrs", "ms", "miss", "dr", "sr", "sra")


def _list(columns: Sequence[SampledColumn], separator: str = ", ") -> str:
    return separator.join(f'"{column.name}"' for column in columns[:20])
