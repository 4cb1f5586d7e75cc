"""Records an analysis: its findings in the graph, and its mined triples as a rule file."""

from dataclasses import replace

from ..dsl.model import Triple
from .edits import free_name, generated, without_generated
from .findings import TripleMeasure
from .knowledge import Analysis, Knowledge
from .queries import shape

FILE = "rules/triples.rules"
HEADER = """Triples mined by "aspectry analyze", with their figures as they were then.
The next analysis replaces them. One that you edit stays, and is measured as your hypothesis."""


def hypotheses(knowledge: Knowledge) -> list[Triple]:
    """The triples that a person wrote or edited."""
    triples = knowledge.rulebook.triples.values()
    return [triple for triple in triples if not knowledge.untouched(triple, "analyze")]


def with_analysis(knowledge: Knowledge, analysis: Analysis) -> Knowledge:
    knowledge = replace(without_generated(knowledge, "analyze"), analysis=analysis)
    book = knowledge.rulebook
    written, taken = set(map(shape, book.triples.values())), [*book.rules, *book.triples]
    triples = []
    for measure in analysis.findings.triples:
        if measure.mined and shape(measure) not in written:
            aspects = measure.first, measure.middle, measure.last
            taken.append(free_name("_".join(name[:30] for name in aspects).lower(), taken))
            triples.append(
                Triple(taken[-1], *aspects, measure.connection, comment=_figures(measure))
            )
    return generated(knowledge, FILE, triples, "analyze", analysis.findings.method, header=HEADER)


def _figures(measure: TripleMeasure) -> str:
    if not measure.reviews:
        return measure.note or ""
    return (
        f"{measure.share:.0%} {measure.polarity} in {measure.reviews:,} reviews,"
        f" lift {measure.lift:.2f}.\n{measure.note or ''}"
    )
