"""The layouts of SentiLex, OpLexicon and SenticNet."""

import re
from collections.abc import Iterator

from ....dsl.model import Entry
from ..gold.semeval import parse_xml
from ..gold.texts import Flaw
from .tables import Line, number

SENTILEX = re.compile(r"(?P<word>[^,]+?)(,.+?)?\.PoS=.*?(?P<polarities>;POL[:=].*)")
OPLEXICON = re.compile(r"(?P<word>.+),(adj|vb|emot|htag)[a-z ]*,(?P<score>-?[01])(,[AM])?")
SENTICNET = re.compile(r"""\w+\[u?(['"])(?P<word>.+)\1\] *= *\[(?P<values>.*)\]""")
_PYTHON_SETUP = re.compile(r"#.*|\w+ *= *(\{\}|dict\(\))")


def read_sentilex(lines: list[Line]) -> Iterator[Entry]:
    """Takes the polarity towards the subject, or where that is neutral, towards the object."""
    for line in lines:
        found = _fitted(SENTILEX, line, "bonito.PoS=Adj;TG=HUM:N0;POL:N0=1")
        scores = map(int, re.findall(r"POL(?::N\d)?=([+-]?\d)", found["polarities"]))
        # The published files have a few slips, such as -3 for -1.
        yield Entry(found["word"], max(-1, min(1, next(filter(None, scores), 0))))


def read_oplexicon(lines: list[Line]) -> Iterator[Entry]:
    for line in lines:
        found = _fitted(OPLEXICON, line, "bonito,adj,1,A")
        yield Entry(found["word"], int(found["score"]))


def read_senticnet_python(lines: list[Line]) -> Iterator[Entry]:
    """Reads the file as text. The polarity is the first number after the four emotions."""
    for line in (line for line in lines if not _PYTHON_SETUP.fullmatch(line.text)):
        found = _fitted(SENTICNET, line, "senticnet['word'] = [...]")
        values = (number(value.strip(" '\"")) for value in found["values"].split(",")[4:])
        if (score := next((value for value in values if value is not None), None)) is None:
            raise Flaw(line.number, "no polarity value", "Mend the line, or remove it.")
        yield Entry(re.sub(r"\\(['\"])", r"\1", found["word"]), score)


def read_senticnet_xml(xml: str) -> Iterator[Entry]:
    root, lines = parse_xml(xml)
    for concept in root.iterfind("{*}Description"):
        word = concept.findtext("{*}text")
        places = concept.findall(".//{*}intensity") or concept.findall(".//{*}polarity")
        score = number((places[0].text or "").strip()) if places else None
        if not word or score is None:
            remedy = "Only SenticNet's RDF/XML is read as a word list."
            raise Flaw(lines[concept], "a concept with no text or no polarity", remedy)
        yield Entry(word, score)


def _fitted(layout: re.Pattern[str], line: Line, example: str) -> re.Match[str]:
    if found := layout.fullmatch(line.text):
        return found
    raise Flaw(line.number, "this line is unlike the others", f"Write it like {example}")
