"""Text as people type it, to the standard text that the parser was trained on.

Each character of the result remembers where it came from, so tokens point into the typed text.
"""

from __future__ import annotations

import html
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import regex
from spacy.lang.lex_attrs import word_shape

from .spelling import Speller, get_speller
from .splicing import canonicalize
from .tokens import Tokens

WRAP_WIDTH = 40  # characters; no text is wrapped more narrowly than this
FRAGMENT = 3  # tokens that are too few to be a sentence of their own
TITLE_RUN = 4  # capitalised words in a row that are A Way Of Writing and no name

_TRAIL = "[\x80-\xbf€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]"  # a UTF-8 continuation, read as Windows-1252
_GARBLED = regex.compile(
    rf"(?:[ÂÃ]{_TRAIL}|[âï]{_TRAIL}{{2}}|ð{_TRAIL}{{3}})+|&#?\w{{2,8}};|\p{{L}}\p{{Mn}}+"
)
_SYMBOLS = regex.compile(
    r"""(?P<line>(?i:</?(?:br|p|li)\s*/?>)|\r\n?|[\u2028\u2029\x85])
    |(?P<apostrophe>[’‘ʼ′]|(?<=\p{L})[´`](?=\p{L})|(?<=[nN])[";](?=[tT]\b))
    |(?P<smile>(?<![\d:])(?:[:;]-?\)+|(?<!\S)(?:=\)+|:-?D+|\^_?\^))(?!\w))
    |(?P<frown>(?<![\d:])(?::'?-?\(+|(?<!\S)(?:=\(+|:-?/|-_-))(?![\w/]))
    |(?P<heart>(?<!\S)<3+(?![\w.,]\w|\ \w))
    |(?P<emoji>(?![©®™])(?P<face>\p{Extended_Pictographic})
        (?:[\ufe0f\p{Emoji_Modifier}]|\u200d.|(?P=face))*)
    |(?P<dash>(?<=[\p{L}.!?)]\ )[-–—]+(?=\ ?\p{L})|(?<=\p{L})[-–—]+(?=\ (?!(?:and|or|e|ou)\b)\p{L}))
    |(?P<invisible>[\u200b-\u200d\ufeff\xad\ufe0f]+)
    |(?P<glued>(?<=\p{L})[,;!?]+(?=\p{L})|(?<=\p{L}{2})(?<!(?:www|[@/])\S{0,60})\.
        (?!(?:\w{1,30}\.)?(?i:com|net|org|gov|edu|co|uk|br|pt|io|exe|pdf|jpg)\b)
        (?=\p{L}{2}|[IAOÉEiaoée]\b))
    """,
    regex.VERBOSE,
)
_REPLACEMENTS = {
    "line": "\n",
    "apostrophe": "'",
    "smile": " :) ",
    "frown": " :( ",
    "heart": " ❤ ",
    "dash": " -- ",
    "invisible": "",
}
_WORD = regex.compile(r"(?<![\w@/'])(?<!\w[.-](?=\p{L}{1,3}\b))\p{L}+(?:'\p{L}+)*(?![\w@])")
_LINE_BREAK = regex.compile(r"\n\s*(?P<bullet>(?:[-*•·+>]+|\d\d?[.)](?!\d))[ \t]*)?")
_SPACES = regex.compile(r"[^\S\n]{2,}|[^\S\n ]")
_SENTENCE_END = regex.compile(r"""\n|(?:[!?]|(?<![.\s])\ ?\.)["”)]*\ (?=["“(]?\p{L})""")
_STOPS = frozenset(".!?\n")
_LAST_WORD = regex.compile(r"(?r)[\w']*$")


@dataclass(frozen=True)
class AlignedText:
    """Character i of `text` stands for the typed characters from starts[i] up to ends[i]."""

    text: str
    starts: Sequence[int]
    ends: Sequence[int]

    def substitute(
        self, pattern: regex.Pattern[str], rewrite: Callable[[regex.Match[str]], str]
    ) -> AlignedText:
        """As `pattern.sub`."""
        return self.replace((match, rewrite(match)) for match in pattern.finditer(self.text))

    def replace(self, changes: Iterable[tuple[regex.Match[str], str]]) -> AlignedText:
        """Old and new characters pair off in order, and the last ones meet."""
        pieces, starts, ends, done = [], [], [], 0
        for match, new in changes:
            if new == match[0]:
                continue
            low, high = match.span()
            sources = [min(low + n - new.count(" ", 0, n), high - 1) for n in range(len(new))]
            last = len(new.rstrip(" ")) - 1
            pieces += [self.text[done:low], new]
            starts += [*self.starts[done:low], *(self.starts[source] for source in sources)]
            ends += self.ends[done:low]
            ends += (self.ends[high - 1 if n == last else s] for n, s in enumerate(sources))
            done = high
        if not pieces:
            return self
        text = "".join(pieces) + self.text[done:]
        return AlignedText(text, [*starts, *self.starts[done:]], [*ends, *self.ends[done:]])


def normalize(text: str, language: str) -> AlignedText:
    """Mends characters and spellings. A line break is left only where a list's item ends."""
    aligned = AlignedText(text, range(len(text)), range(1, len(text) + 1))
    if "&" in text or not text.isascii():
        aligned = aligned.substitute(_GARBLED, _decode)
    aligned = aligned.substitute(_SYMBOLS, _replace_symbol)
    if speller := get_speller(language):
        aligned = aligned.substitute(_LINE_BREAK, _Unwrapper(aligned.text, speller))
        aligned = aligned.replace(_respell(aligned.text, speller))
    return aligned.substitute(_SPACES, lambda _: " ")


def split_sentences(text: str, language: str) -> Iterator[tuple[int, str]]:
    """The start and text of each part of a normalised text. The parser may split one further."""
    speller, cuts = get_speller(language), [0]
    for match in _SENTENCE_END.finditer(text):
        word = _last_word(text, match.start())
        unsure = not speller or len(word) == 1 or word in speller.abbreviations
        if not (unsure and match[0].startswith(".")):
            cuts.append(match.end())
    for start, end in pairwise([*cuts, len(text)]):
        if sentence := text[start:end].strip():
            yield text.index(sentence, start), sentence


def parse_normalized(
    texts: Sequence[str], language: str, parse: Callable[[Sequence[str]], Tokens]
) -> Tokens:
    """Parses the normalised sentences. The tokens' offsets, ORTH and SHAPE are as typed."""
    aligned = [normalize(text, language) for text in texts]
    split = [list(split_sentences(each.text, language)) for each in aligned]
    parsed = _join_fragments(parse([sentence for each in split for _, sentence in each]))
    bounds = parsed.bounds[np.cumsum([0, *map(len, split)])]
    every = np.arange(len(parsed))
    shifts = np.array([start for sentences in split for start, _ in sentences], np.int64)
    edges = np.add(parsed.characters(every, every + 1), shifts[parsed.document_of(every)])
    offsets, numbers, typed = [], [], dict[tuple[int, str], int]()
    forms: list[int] = parsed.form.tolist()
    for text, each, (low, high) in zip(texts, aligned, pairwise(bounds.tolist()), strict=True):
        for form, start, end in zip(forms[low:high], *edges[:, low:high].tolist(), strict=True):
            offsets.append(each.starts[start])
            word = text[offsets[-1] : each.ends[end - 1]]
            numbers.append(typed.setdefault((form, word), len(typed)))
    origin = np.array([form for form, _ in typed], np.intp)
    values, codes = {**parsed.values}, {name: each[origin] for name, each in parsed.codes.items()}
    words = [word for _, word in typed]
    for name, strings in ("ORTH", words), ("SHAPE", map(word_shape, words)):
        known: dict[str, int] = {}
        codes[name] = np.array([known.setdefault(each, len(known)) for each in strings], np.int32)
        values[name] = list(known)
    form, offset = np.array(numbers, np.int32), np.array(offsets, np.int32)
    return canonicalize(values, codes, form, parsed.head, offset, bounds).cut_long_sentences()


def _join_fragments(tokens: Tokens) -> Tokens:
    """Undoes a split that the parser made at no punctuation, where it leaves only a few words."""
    starts, sizes = tokens.sentence_bounds[1:-1], np.diff(tokens.sentence_bounds)
    unmarked = np.array([pos != "PUNCT" for pos in tokens.strings("POS", starts - 1)], np.bool_)
    short = np.minimum(sizes[:-1], sizes[1:]) <= FRAGMENT
    joins = np.flatnonzero(unmarked & short & ~np.isin(starts, tokens.bounds))
    head = tokens.head.copy()
    roots = np.flatnonzero(head == np.arange(len(head)))
    last = roots[np.searchsorted(roots, starts[joins]) - 1]
    head[roots[np.searchsorted(roots, starts[joins])]] = last
    return replace(tokens, head=head)


def _decode(match: regex.Match[str]) -> str:
    """Mojibake, an HTML entity, or a letter with combining accents."""
    from ftfy import fix_encoding

    return unicodedata.normalize("NFC", html.unescape(fix_encoding(match[0])))


def _replace_symbol(match: regex.Match[str]) -> str:
    if match["glued"]:
        return f"{match[0]} "
    return f" {match['face']} " if match["emoji"] else _REPLACEMENTS[match.lastgroup or ""]


def _last_word(text: str, end: int) -> str:
    match = _LAST_WORD.search(text[max(end - 40, 0) : end])
    return match[0].lower() if match else ""


class _Unwrapper:
    """Turns a line break into a space where the line was merely wrapped."""

    def __init__(self, text: str, speller: Speller) -> None:
        self._text, self._speller = text, speller
        self._width = max(WRAP_WIDTH, *map(len, text.split("\n")))

    def __call__(self, match: regex.Match[str]) -> str:
        text, start = self._text, match.start()
        line = text[text.rfind("\n", 0, start) + 1 : start].rstrip()
        following = text[match.end() : match.end() + 40].partition("\n")[0].partition(" ")[0]
        if match["bullet"] or match[0].count("\n") > 1 or not line or not following:
            return "\n"
        full = len(line) + len(following) >= 0.85 * self._width
        wrapped = (
            line.endswith(",")
            or _last_word(line, len(line)) in self._speller.openers
            or following in self._speller.continuers
            or (full and (line.isupper() or following == "I" or not following[0].isupper()))
        )
        return " " if wrapped else "\n"


def _respell(text: str, speller: Speller) -> Iterator[tuple[regex.Match[str], str]]:
    """The words of a text that may not be standard, each with its spelling and letter case."""
    words, previous, end = text.split(), "", 0
    shouted = text.isupper() and len(words) > 1
    titled = len(words) >= TITLE_RUN and not any(word[0].islower() for word in words)
    for match in _WORD.finditer(text):
        word, last, end = match[0], end, match.end()
        if speller.is_standard(word):
            previous = word
            continue
        typed, lower, gap = word, word.lower(), text[last : match.start()]
        if len(typed) == 1 and text[end : end + 1] in ".-/º°":
            previous = lower  # an initial, or the start of an abbreviation
            continue
        previous = word = speller.correct(lower, previous if gap == " " else "")
        opens = not last or not _STOPS.isdisjoint(gap)
        if typed.isupper() and (len(typed) > 1 or shouted):
            plain = shouted or word != lower or speller.knows(word)
        else:
            plain = titled and typed[1:] == lower[1:]
        if typed == lower or (plain and not opens):
            yield match, word
        elif plain or (typed[1:] == lower[1:] and (opens or len(typed) > 1)):
            yield match, word[0].upper() + word[1:]
