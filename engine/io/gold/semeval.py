"""The XML of SemEval-2014 task 4, and of SemEval-2015 task 12 and 2016 task 5."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, ParseError, TreeBuilder
from xml.parsers.expat import ErrorString

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import XMLParser

from .texts import Flaw, GoldCategory, GoldSpan, GoldText, gold_text, polarity_of


def read_semeval(xml: str) -> Iterator[GoldText]:
    root, lines = parse_xml(xml)
    for sentence in root.iter("sentence"):
        if sentence.get("OutOfScope", "").upper() == "TRUE":
            continue
        if (text := sentence.findtext("text")) is None:
            raise Flaw(lines[sentence], "this sentence has no <text>", "Add it, or drop it.")
        spans, categories = [], []
        terms = [*sentence.iter("aspectTerm"), *sentence.iter("Opinion")]
        for element in [*terms, *sentence.iter("aspectCategory")]:
            line, aspect = lines[element], element.get("category")
            polarity = polarity_of(element.get("polarity", ""), line)
            term = element.get("term") or element.get("target", "NULL")
            if term != "NULL":
                start = _place(text, term, element.get("from", ""), line)
                spans.append(GoldSpan(start, start + len(term), aspect, False, polarity))
            if aspect:
                named = bool(spans) if element.tag == "aspectCategory" else term != "NULL"
                categories.append(GoldCategory(aspect, polarity, named))
        yield gold_text(text, spans, categories, lines[sentence])


def _place(text: str, term: str, offset: str, line: int) -> int:
    """Where the term stands nearest to its offset, which an editor's line ends can shift."""
    if not re.fullmatch(r"\d{1,9}", offset):
        raise Flaw(line, f'the term "{term[:40]}" has no offset', 'Give it from="0" or the like.')
    places = [found.start() for found in re.finditer(f"(?={re.escape(term)})", text, re.IGNORECASE)]
    if not places:
        raise Flaw(line, f'the term "{term[:40]}" is not in its sentence', "Spell the two alike.")
    return min(places, key=lambda place: abs(place - int(offset)))


def parse_xml(xml: str) -> tuple[Element, dict[Element, int]]:
    """The tree, and the line of each element. Entities are refused, as they can read files."""
    lines: dict[Element, int] = {}

    def element(tag: str, attributes: dict[str, str]) -> Element:
        made = Element(tag, attributes)
        lines[made] = parser.parser.CurrentLineNumber + blank
        return made

    blank = xml[: len(xml) - len(xml.lstrip())].count("\n")
    parser = XMLParser(target=TreeBuilder(element))
    try:
        parser.feed(xml.lstrip())
        return parser.close(), lines
    except ParseError as error:
        line, column = error.position
        remedy = "Write & as &amp; and < as &lt;, use straight quotes, and close every tag."
        raise Flaw(
            line + blank, f"bad XML: {ErrorString(error.code)}", remedy, column + 1
        ) from None
    except DefusedXmlException:
        line = xml[: max(0, xml.find("<!ENTITY"))].count("\n") + 1
        raise Flaw(line, "XML entities are not read", "Write out their text instead.") from None
