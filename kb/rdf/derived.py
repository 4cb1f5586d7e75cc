"""Statements for other tools and for SPARQL. They follow from the rest, and are never read back."""

from collections.abc import Iterator

from ...dsl.model import OWNED_KINDS, Aspect, Lexicon, Rule, Triple
from ...dsl.references import rule_aspects
from ..knowledge import Knowledge, Origin, Stamp, Statement
from .turtle import MARL, label, link, literal
from .vocabulary import FORMAT_VERSION, NAMES, escape_segment


def derive_statements(knowledge: Knowledge) -> Iterator[Statement]:
    yield f"<{knowledge.base}>", "asp:formatVersion", literal(FORMAT_VERSION)
    yield from _definitions(knowledge)
    yield from _opinions(knowledge)
    yield from _provenance(knowledge)


def derive_forms(knowledge: Knowledge) -> Iterator[Statement]:
    """Each lexicon entry's OntoLex form. Exports have these; they would double `kb.ttl`."""
    for lexicon in knowledge.rulebook.lexicons.values():
        folder = link(knowledge.base, f"{lexicon.key}/entry")[:-1]
        for entry in lexicon.entries:
            path = f"{folder}/{escape_segment(entry.word)}"
            yield f"{path}>", "ontolex:lexicalForm", f"{path}/form>"
            yield f"{path}/form>", "a", "ontolex:Form"
            yield f"{path}/form>", "ontolex:writtenRep", label(entry.word, knowledge.language)


def _definitions(knowledge: Knowledge) -> Iterator[Statement]:
    base, language = knowledge.base, knowledge.language
    for definition in knowledge.rulebook:
        subject, name = link(base, definition.key), definition.name
        if isinstance(definition, Aspect):
            # SKOS lets no label be of two kinds.
            preferred = (
                f"{name} (aspect)" if name in definition.words("keywords", "clues") else name
            )
            yield subject, "skos:prefLabel", label(preferred, language)
            yield subject, "skos:inScheme", f"<{base}>"
            if definition.comment:
                yield subject, "skos:definition", label(definition.comment, language)
            if not definition.parent:
                yield subject, "skos:topConceptOf", f"<{base}>"
            for kind in filter(definition.words, (*OWNED_KINDS, "good", "bad")):
                yield (words := link(base, f"rule/{name}.{kind}")), "a", "asp:WordList"
                yield words, "asp:involves", subject
        else:
            yield subject, "rdfs:label", label(name, language)
        if isinstance(definition, Lexicon):
            yield subject, "lime:language", f'"{language}"^^xsd:language'
        if isinstance(definition, Rule | Triple):
            yield subject, "asp:kind", literal(knowledge.kind(definition))
            for aspect in rule_aspects(definition, knowledge.rulebook):
                yield subject, "asp:involves", link(base, f"aspect/{aspect}")


def _opinions(knowledge: Knowledge) -> Iterator[Statement]:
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


def _provenance(knowledge: Knowledge) -> Iterator[Statement]:
    base, language = knowledge.base, knowledge.language
    runs: dict[str, Origin | Stamp] = {}
    for origin in knowledge.origins:
        runs[run := link(base, f"origin/{origin.definition}")] = origin
        yield link(base, origin.definition), "prov:wasGeneratedBy", run
    measurements = {"analysis": knowledge.analysis, "evaluation": knowledge.evaluation}
    measurements |= {f"slice/{NAMES[type(each)](each)}": each for each in knowledge.slices}
    measurements |= {f"audit/{NAMES[type(each)](each)}": each for each in knowledge.audits}
    for path, measurement in measurements.items():
        if measurement:
            runs[run := link(base, f"{path}/stamp")] = measurement.stamp
            yield link(base, path), "prov:wasGeneratedBy", run
    for subject, run in runs.items():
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
