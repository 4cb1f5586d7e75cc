"""Reviews and their mentions as NIF 2.1 strings with Marl opinions, linked to from the findings."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from ...kb.knowledge import Knowledge, Statement
from ...kb.rdf.turtle import MARL, label, link, literal
from ...kb.rdf.vocabulary import NAMES
from ..corpus.parses import split_rows
from ..matching.annotation import Mention, Review
from ..matching.results import Results
from ..nlp.tokens import Ints

BATCH = 1000  # reviews


def describe_reviews(
    results: Results, rows: Sequence[int], knowledge: Knowledge, fresh: bool
) -> Iterator[list[Statement]]:
    """The statements of some stored reviews, in batches. Only `fresh` findings cite them."""
    base, evidence = knowledge.base, _findings(knowledge) if fresh else {}
    corpus = results.corpus
    groups = corpus.column("group") if corpus.groups is not None else [""] * len(corpus)
    yield [
        (_scoring(base), "a", "marl:SentimentAnalysis"),
        (_scoring(base), "marl:minPolarityValue", literal(-1.0)),
        (_scoring(base), "marl:maxPolarityValue", literal(1.0)),
    ]
    for batch in _read_batches(results, np.array(rows, np.intp)):
        found = []
        for row, review in batch:
            # A review goes by its place in the corpus, as ids need not be unique across files.
            home = link(base, f"review/{row + 1}")[:-1] + ("/" if "#" in base else "#")
            context = f"{home}offset_0_{len(review.text)}>"
            found += _review(review, home, knowledge)
            if not np.isnan(rating := corpus.ratings[row]):
                found.append((context, "asp:rating", literal(float(rating))))
            if not np.isnat(date := corpus.dates[row]):
                found.append((context, "dcterms:date", f'"{date}"^^xsd:date'))
            if groups[row]:
                found.append((context, "asp:group", literal(groups[row])))
            cited = evidence and results.available_tags[row]
            keys = _counted_as(review, knowledge) & evidence.keys() if cited else ()
            found += (
                (finding, "asp:evidence", context) for key in keys for finding in evidence[key]
            )
        yield found


def _read_batches(results: Results, rows: Ints) -> Iterator[Iterable[tuple[int, Review]]]:
    """The reviews with their places in the corpus, shard by shard."""
    corpus = results.corpus
    for shard, places, own in split_rows(results.shards.bounds, rows):
        for batch in (slice(at, at + BATCH) for at in range(0, len(own), BATCH)):
            reviews = rows[places[batch]].tolist()
            given = corpus.texts(reviews), corpus.ids_of(reviews), own[batch]
            yield zip(reviews, results.annotation(shard).reviews(*given), strict=True)


def _findings(knowledge: Knowledge) -> dict[tuple[str, str], list[str]]:
    """The IRIs of the findings, by what they count: an aspect and a measure, or a triple."""
    found: dict[tuple[str, str], list[str]] = {}
    if knowledge.analysis:
        findings, folder = knowledge.analysis.findings, f"<{knowledge.base}analysis/findings"
        for effect in findings.aspects:
            found[effect.aspect, "mention"] = [
                f"{folder}/aspectEffect/{NAMES[type(effect)](effect)}>"
            ]
        for impact in findings.impacts:
            iri = f"{folder}/impact/{NAMES[type(impact)](impact)}>"
            found.setdefault((impact.aspect, impact.measure), []).append(iri)
        for triple in knowledge.rulebook.triples.values():
            if measure := knowledge.measure(triple):
                number = findings.triples.index(measure) + 1
                found[triple.name, "triple"] = [f"{folder}/triple/{number}>"]
    return found


def _counted_as(review: Review, knowledge: Knowledge) -> set[tuple[str, str]]:
    measures = {"negative": "complaint", "objective": "mention", "positive": "praise"}
    return {(name, "triple") for name in review.triples} | {
        (aspect, measure)
        for mention in review.mentions
        for aspect in (knowledge.rulebook.lineage(mention.aspect) if mention.aspect else ())
        for measure in ("mention", measures[mention.polarity])
    }


def _review(review: Review, home: str, knowledge: Knowledge) -> Iterator[Statement]:
    base, context = knowledge.base, f"{home}offset_0_{len(review.text)}>"
    yield from _string(context, 0, len(review.text))
    yield from _opinion(context, f"{home}opinion>", review, base)
    yield context, "a", "nif:Context"
    yield context, "nif:isString", literal(review.text)
    yield context, "dcterms:identifier", literal(str(review.id))
    yield context, "rdfs:label", label(str(review.id), knowledge.language)
    for mention in review.mentions:
        phrase = f"{home}offset_{mention.start}_{mention.end}>"
        opinion = f"{phrase[:-1]}/opinion>"
        yield from _string(phrase, mention.start, mention.end)
        yield from _opinion(phrase, opinion, mention, base)
        yield phrase, "a", "nif:Phrase"
        yield phrase, "nif:referenceContext", context
        yield phrase, "nif:anchorOf", literal(mention.text)
        yield phrase, "itsrdf:taClassRef", f"asp:{'Im' if mention.implicit else 'Ex'}plicitMention"
        yield from ((phrase, "prov:wasDerivedFrom", link(base, f"rule/{r}")) for r in mention.rules)
        for word in mention.opinions:
            yield opinion, "asp:opinionWord", (string := f"{home}offset_{word.start}_{word.end}>")
            yield from _string(string, word.start, word.end)
            yield string, "nif:referenceContext", context
            yield string, "nif:anchorOf", literal(word.text)
            yield string, "asp:score", literal(word.score)
        if mention.reason:
            yield opinion, "asp:reasonGiven", label(mention.reason, knowledge.language)
        if mention.aspect:
            yield phrase, "itsrdf:taIdentRef", (aspect := link(base, f"aspect/{mention.aspect}"))
            yield opinion, "marl:describesFeature", aspect


def _string(string: str, start: int, end: int) -> Iterator[Statement]:
    yield string, "a", "nif:OffsetBasedString"
    yield string, "nif:beginIndex", f'"{start}"^^xsd:nonNegativeInteger'
    yield string, "nif:endIndex", f'"{end}"^^xsd:nonNegativeInteger'


def _opinion(string: str, opinion: str, judged: Review | Mention, base: str) -> Iterator[Statement]:
    yield string, "marl:hasOpinion", opinion
    yield opinion, "a", "marl:Opinion"
    yield opinion, "marl:hasPolarity", MARL[judged.polarity]
    yield opinion, "marl:polarityValue", literal(judged.score)
    yield opinion, "prov:wasGeneratedBy", _scoring(base)


def _scoring(base: str) -> str:
    """The activity that gives every opinion its value, and states their range."""
    return link(base, "review/scoring")
