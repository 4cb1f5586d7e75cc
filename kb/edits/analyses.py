"""Records an analysis: its findings in the graph, and its mined triples as a rule file."""

from dataclasses import replace

from ...dsl.diagnostics import AspectryError
from ...dsl.model import Triple, shape
from ...dsl.query import Query, parse_query
from ..findings import TripleMeasure
from ..knowledge import Analysis, Knowledge
from .files import free_name, without_generated, write_generated

FILE = "rules/triples.rules"
HEADER = """Triples mined by "aspectry analyze", with their figures as they were then.
The next analysis replaces them. One that you edit stays, and is measured as your hypothesis."""
_PREFIXES = {"negative": "bad_", "positive": "good_", None: ""}


def hypotheses(knowledge: Knowledge) -> list[Triple]:
    """The triples that a person wrote or edited, once their aspects exist."""
    triples = knowledge.rulebook.triples.values()
    known = (t for t in triples if knowledge.rulebook.aspects.keys() >= set(t.aspects))
    return [triple for triple in known if not knowledge.is_mined(triple)]


def slice_query(where: str) -> Query:
    """A slice is what the filter of a `reviews` query chooses."""
    query = parse_query(f"reviews where {where.strip()}")
    if query.group or query.order or query.limit is not None:
        raise AspectryError("A slice is a filter alone. Leave out group by, order by and limit.")
    return query


def find_slice(knowledge: Knowledge, where: str) -> Analysis | None:
    """The analysis of this filter, however it was spaced, quoted or capitalised."""
    slice_query(where)  # so that a mistake is shown as it was typed
    wanted = slice_query(where.lower())
    return next((s for s in knowledge.slices if slice_query(s.where.lower()) == wanted), None)


def without_slice(knowledge: Knowledge, where: str) -> Knowledge:
    old = find_slice(knowledge, where)
    return replace(knowledge, slices=tuple(each for each in knowledge.slices if each is not old))


def with_analysis(knowledge: Knowledge, analysis: Analysis) -> Knowledge:
    """A slice's analysis is kept beside the overall one, and writes no rules."""
    if analysis.where:
        slices = (*without_slice(knowledge, analysis.where).slices, analysis)
        return replace(knowledge, slices=tuple(sorted(slices, key=lambda each: each.where)))
    knowledge = replace(without_generated(knowledge, "analyze"), analysis=analysis)
    book = knowledge.rulebook
    written, taken = set(map(shape, book.triples.values())), [*book.rules, *book.triples]
    triples = []
    for measure in analysis.findings.triples:
        if measure.mined and shape(measure) not in written:
            parts = zip(measure.aspects, measure.polarities, strict=True)
            name = "_".join(_PREFIXES[polarity] + aspect[:30] for aspect, polarity in parts)
            taken.append(free_name(name.lower(), taken))
            triples.append(replace(measure.to_rule(taken[-1]), comment=_figures(measure)))
    return write_generated(
        knowledge, FILE, triples, "analyze", analysis.findings.method, header=HEADER
    )


def _figures(measure: TripleMeasure) -> str:
    if measure.share is None:
        return f"In {measure.reviews:,} reviews.\n{measure.note or ''}"
    return (
        f"{measure.share:.0%} {measure.polarity} in {measure.reviews:,} reviews,"
        f" lift {measure.lift:.2f}.\n{measure.note or ''}"
    )
