"""The XML of SemEval-2014 task 4, of SemEval-2015 task 12 and 2016 task 5, and of OATS."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from ..flaws import Flaw, read_each
from ..markup import parse_xml
from .texts import GoldCategory, GoldSpan, GoldText, find_term, make_text, parse_polarity


def read_semeval(xml: str) -> Iterator[GoldText | Flaw]:
    root, lines = parse_xml(xml)
    wanted = (s for s in root.iter("sentence") if s.get("OutOfScope", "").upper() != "TRUE")
    return read_each(_read_sentence, ((sentence, lines) for sentence in wanted))


def _read_sentence(sentence: Element, lines: dict[Element, int]) -> GoldText:
    if (text := sentence.findtext("text")) is None:
        raise Flaw(lines[sentence], "this sentence has no <text>", "Add it, or drop it.")
    spans, categories = [], []
    terms = [*sentence.iter("aspectTerm"), *sentence.iter("Opinion")]
    for element in [*terms, *sentence.iter("aspectCategory")]:
        line, aspect = lines[element], element.get("category")
        polarity = parse_polarity(element.get("polarity", ""), line)
        term = element.get("term") or element.get("target") or "NULL"
        if term != "NULL":
            offset = re.match(r"\d{1,9}", element.get("from") or element.get("target_from", ""))
            place = find_term(text, term, int(offset[0]) if offset else 0, line)
            spans.append(GoldSpan(*place, aspect, False, polarity))
        if aspect:
            named = bool(spans) if element.tag == "aspectCategory" else term != "NULL"
            categories.append(GoldCategory(aspect, polarity, named))
    return make_text(text, spans, categories, lines[sentence])
