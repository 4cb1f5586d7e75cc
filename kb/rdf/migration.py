"""Brings the triples of an older format up to the current one."""

from typing import Any

from pyoxigraph import Literal, NamedNode

from .vocabulary import escape_path, expand

BySubject = dict[str, dict[str, list[Any]]]  # the values of each subject's predicates


def migrate(facts: BySubject, base: str, version: int) -> None:
    for step in (_from_1,)[version - 1 :]:
        step(facts, base)


def _from_1(facts: BySubject, base: str) -> None:
    """A word's score left Marl, scores link to their rules, and names have a language."""
    language = facts[base][expand("asp:language")][0].value
    score, rule, name, preferred, label = map(
        expand, ("marl:polarityValue", "asp:rule", "asp:name", "skos:prefLabel", "rdfs:label")
    )
    for subject, values in facts.items():
        if subject.startswith(f"{base}lexicon/") and score in values:
            values[expand("asp:score")] = values.pop(score)
        if rule in values:
            values[rule] = [NamedNode(f"{base}rule/{escape_path(t.value)}") for t in values[rule]]
        for predicate in values.keys() & {preferred, label} if name in values else ():
            values[predicate] = [
                Literal(term.value, language=language) if term in values[name] else term
                for term in values[predicate]
            ]
