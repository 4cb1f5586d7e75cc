"""Reviews and their mentions as NIF 2.1 strings with Marl opinions."""

from collections.abc import Iterator

from ...kb.knowledge import Statement
from ...kb.rdf.turtle import MARL, link, literal
from .annotation import Mention, Review


def review_statements(review: Review, base: str, number: int) -> Iterator[Statement]:
    """`number` is the review's place in the corpus: ids need not be unique across files."""
    context = link(base, f"review/{number}")
    yield from _string(context, 0, len(review.text), review)
    yield context, "a", "nif:Context"
    yield context, "nif:isString", literal(review.text)
    yield context, "rdfs:label", literal(str(review.id))
    for mention in review.mentions:
        phrase = link(base, f"review/{number}/offset_{mention.start}_{mention.end}")
        yield from _string(phrase, mention.start, mention.end, mention)
        yield phrase, "a", "nif:Phrase"
        yield phrase, "nif:referenceContext", context
        yield phrase, "nif:anchorOf", literal(mention.text)
        yield phrase, "itsrdf:taClassRef", f"asp:{'Im' if mention.implicit else 'Ex'}plicitMention"
        if mention.aspect:
            aspect = link(base, f"aspect/{mention.aspect}")
            yield phrase, "itsrdf:taIdentRef", aspect
            yield _opinion(phrase), "marl:describesFeature", aspect
        for rule in mention.rules:
            name, dot, _ = rule.partition(".")  # Price.keywords is the aspect's own list
            yield phrase, "prov:wasDerivedFrom", link(base, f"{'aspect' if dot else 'rule'}/{name}")


def _string(string: str, start: int, end: int, judged: Review | Mention) -> Iterator[Statement]:
    yield string, "a", "nif:OffsetBasedString"
    yield string, "nif:beginIndex", f'"{start}"^^xsd:nonNegativeInteger'
    yield string, "nif:endIndex", f'"{end}"^^xsd:nonNegativeInteger'
    yield string, "marl:hasOpinion", _opinion(string)
    yield _opinion(string), "a", "marl:Opinion"
    yield _opinion(string), "marl:hasPolarity", MARL[judged.polarity]
    yield _opinion(string), "marl:polarityValue", literal(judged.score)


def _opinion(string: str) -> str:
    return f"{string[:-1]}/opinion>"
