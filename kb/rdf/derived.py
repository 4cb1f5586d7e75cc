"""Statements for other tools and for SPARQL. They follow from the rest, and are never read back."""

from collections.abc import Iterator

from ...dsl.model import OWNED_KINDS, Aspect, Definition, Lexicon, Rule, Triple
from ...dsl.references import rule_aspects
from ..knowledge import Knowledge, Origin, Stamp, Statement
from .turtle import MARL, Passage, label, link, literal
from .vocabulary import FORMAT_VERSION, NAMES, escape_segment


def derive_statements(knowledge: Knowledge) -> Iterator[Statement]:
    return (each for passage in derive_passages(knowledge) for each in passage.make_statements())


def derive_passages(knowledge: Knowledge) -> Iterator[Passage]:
    base, language, book = knowledge.base, knowledge.language, knowledge.rulebook
    yield Passage(iter, [(f"<{base}>", "asp:formatVersion", literal(FORMAT_VERSION))])
    yield Passage(iter, list(_link_opinions(knowledge)))
    for definition in book:
        yield Passage(_label_definition, definition, (base, language))
        if isinstance(definition, Rule | Triple):
            kind, aspects = knowledge.kind(definition), rule_aspects(definition, book)
            yield Passage(_classify_rule, definition, (base, kind, *aspects))
    for origin in knowledge.origins:
        made = origin.definition
        yield Passage(_credit_run, origin, (made, f"origin/{made}", base, language))
    measurements = {"analysis": knowledge.analysis, "evaluation": knowledge.evaluation}
    measurements |= {f"slice/{NAMES[type(each)](each)}": each for each in knowledge.slices}
    measurements |= {f"audit/{NAMES[type(each)](each)}": each for each in knowledge.audits}
    for made, measurement in measurements.items():
        if measurement:
            yield Passage(_credit_run, measurement.stamp, (made, f"{made}/stamp", base, language))


def derive_forms(knowledge: Knowledge) -> Iterator[Statement]:
    """Each lexicon entry's OntoLex form. Exports have these; they would double `kb.ttl`."""
    for lexicon in knowledge.rulebook.lexicons.values():
        folder = link(knowledge.base, f"{lexicon.key}/entry")[:-1]
        for entry in lexicon.entries:
            path = f"{folder}/{escape_segment(entry.word)}"
            yield f"{path}>", "ontolex:lexicalForm", f"{path}/form>"
            yield f"{path}/form>", "a", "ontolex:Form"
            yield f"{path}/form>", "ontolex:writtenRep", label(entry.word, knowledge.language)


def _label_definition(definition: Definition, base: str, language: str) -> Iterator[Statement]:
    subject, name = link(base, definition.key), definition.name
    if isinstance(definition, Lexicon):
        yield subject, "lime:language", f'"{language}"^^xsd:language'
    if not isinstance(definition, Aspect):
        yield subject, "rdfs:label", label(name, language)
        return
    # SKOS lets no label be of two kinds.
    preferred = f"{name} (aspect)" if name in definition.words("keywords", "clues") else name
    yield subject, "skos:prefLabel", label(preferred, language)
    yield subject, "skos:inScheme", f"<{base}>"
    if definition.comment:
        yield subject, "skos:definition", label(definition.comment, language)
    if not definition.parent:
        yield subject, "skos:topConceptOf", f"<{base}>"
    for kind in filter(definition.words, (*OWNED_KINDS, "good", "bad")):
        yield (words := link(base, f"rule/{name}.{kind}")), "a", "asp:WordList"
        yield words, "asp:involves", subject


def _classify_rule(rule: Rule | Triple, base: str, kind: str, *aspects: str) -> Iterator[Statement]:
    yield (subject := link(base, rule.key)), "asp:kind", literal(kind)
    yield from ((subject, "asp:involves", link(base, f"aspect/{each}")) for each in aspects)


def _link_opinions(knowledge: Knowledge) -> Iterator[Statement]:
    base = knowledge.base
    measures = knowledge.analysis.findings.triples if knowledge.analysis else ()
    opinions = {m: link(base, f"analysis/findings/triple/{n}") for n, m in enumerate(measures, 1)}
    for measure, opinion in opinions.items():
        yield opinion, "marl:opinionCount", literal(measure.reviews)
        if measure.polarity:
            yield opinion, "marl:hasPolarity", MARL[measure.polarity]
    for triple in knowledge.rulebook.triples.values():
        if measure := knowledge.measure(triple):
            yield link(base, triple.key), "marl:hasOpinion", opinions[measure]


def _credit_run(
    run: Origin | Stamp, made: str, path: str, base: str, language: str
) -> Iterator[Statement]:
    """The provenance of what a run `made`, which like the run's own `path` is under the base."""
    yield link(base, made), "prov:wasGeneratedBy", (subject := link(base, path))
    agent = link("urn:aspectry:", f"release/{run.release}" if run.release else "program")
    yield subject, "prov:wasAssociatedWith", agent
    yield agent, "a", "prov:SoftwareAgent"
    yield agent, "rdfs:label", label(f"aspectry {run.release or ''}".strip(), language)
    for kind, name in _inputs(run).items():
        if name:
            yield subject, "prov:used", (used := f"<{base}input/{kind}/{escape_segment(name)}>")
            yield used, "a", "prov:Entity"
            yield used, "rdfs:label", label(f"{kind} {name}", language)


def _inputs(run: Origin | Stamp) -> dict[str, str | None]:
    if isinstance(run, Stamp):
        return {"rules": run.rules, "corpus": run.corpus, "model": run.model}
    return {"pack": run.method} if run.maker == "pack" else {"data": run.used or "reviews"}
