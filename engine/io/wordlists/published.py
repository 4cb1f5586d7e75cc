"""The layouts of SentiLex, OpLexicon, SenticNet, MPQA and NRC."""

import re
from collections.abc import Iterator

from ....dsl.model import Entry
from ..flaws import Flaw
from ..markup import parse_xml
from ..rows.cells import parse_number
from ..rows.sheets import InputRow
from .tables import LABELS

SENTILEX = re.compile(r"(?P<word>[^,]+?)(,.+?)?\.PoS=.*?(?P<polarities>;POL[:=].*)")
OPLEXICON = re.compile(r"(?P<word>.+),(adj|vb|emot|htag)[a-z ]*,(?P<score>-?[01])(,[AM])?")
SENTICNET = re.compile(r"""\w+\[u?(['"])(?P<word>.+)\1\] *= *\[(?P<values>.*)\]""")
MPQA = re.compile(r"type=(?P<type>\w+) .*word1=(?P<word>\S+) .*priorpolarity=(?P<polarity>\w+).*")
EMOTIONS = {"anger", "anticipation", "disgust", "fear", "joy", "sadness", "surprise", "trust"}
_PYTHON_SETUP = re.compile(r"#.*|\w+ *= *(\{\}|dict\(\))")

Lines = list[tuple[int, str]]  # each with its number


def read_sentilex(lines: Lines) -> Iterator[Entry]:
    """Takes the polarity towards the subject, or where that is neutral, towards the object."""
    for line in lines:
        found = _match(SENTILEX, line, "bonito.PoS=Adj;TG=HUM:N0;POL:N0=1")
        scores = map(int, re.findall(r"POL(?::N\d)?=([+-]?\d)", found["polarities"]))
        # The published files have a few slips, such as -3 for -1.
        yield Entry(found["word"], max(-1, min(1, next(filter(None, scores), 0))))


def read_oplexicon(lines: Lines) -> Iterator[Entry]:
    for line in lines:
        found = _match(OPLEXICON, line, "bonito,adj,1,A")
        yield Entry(found["word"], int(found["score"]))


def read_mpqa(lines: Lines) -> Iterator[Entry]:
    """Strongly subjective words score 1 or -1, and the others half of that."""
    for line in lines:
        found = _match(MPQA, line, "type=weaksubj len=1 word1=tidy priorpolarity=positive")
        sign = LABELS.get(re.sub("^(weak|strong)", "", found["polarity"]), 0)
        yield Entry(found["word"], sign * (1 if found["type"] == "strongsubj" else 0.5))


def read_nrc(rows: list[InputRow]) -> Iterator[Entry]:
    """Takes the words that are marked positive or negative. The eight emotions have no sign."""
    for row in rows:
        label, flag = row.cell(1).lower(), parse_number(row.cell(2))
        if (label in EMOTIONS or label in LABELS) and flag not in (0, 1):
            raise Flaw(row.number, "these are scores of emotions", "Give a list of polarities.")
        if flag and label in LABELS:
            yield Entry(row.cell(0), LABELS[label])


def read_senticnet_python(lines: Lines) -> Iterator[Entry]:
    """Reads the file as text. The polarity is the first number after the four emotions."""
    for line in (line for line in lines if not _PYTHON_SETUP.fullmatch(line[1])):
        found = _match(SENTICNET, line, "senticnet['word'] = [...]")
        values = (parse_number(value.strip(" '\"")) for value in found["values"].split(",")[4:])
        if (score := next((value for value in values if value is not None), None)) is None:
            raise Flaw(line[0], "no polarity value", "Mend the line, or remove it.")
        yield Entry(re.sub(r"\\(['\"])", r"\1", found["word"]), score)


def read_senticnet_xml(xml: str) -> Iterator[Entry]:
    root, lines = parse_xml(xml)
    for concept in root.iterfind("{*}Description"):
        word = concept.findtext("{*}text")
        places = concept.findall(".//{*}intensity") or concept.findall(".//{*}polarity")
        score = parse_number((places[0].text or "").strip()) if places else None
        if not word or score is None:
            remedy = "Only SenticNet's RDF/XML is read as a word list."
            raise Flaw(lines[concept], "a concept with no text or no polarity", remedy)
        yield Entry(word, score)


def _match(layout: re.Pattern[str], line: tuple[int, str], example: str) -> re.Match[str]:
    if found := layout.fullmatch(line[1]):
        return found
    raise Flaw(line[0], "this line is unlike the others", f"Write it like {example}")
