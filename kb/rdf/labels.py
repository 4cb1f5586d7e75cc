"""SKOS labels that were given to an aspect from outside, taken in as its keywords and clues."""

import logging
from dataclasses import replace

from ...dsl.model import WordKind
from ..edits.words import with_words
from ..knowledge import Knowledge
from .turtle import link, turtle
from .vocabulary import expand, is_in_language

_KINDS: dict[str, WordKind] = {
    f"<{expand('skos:altLabel')}>": "keywords",
    f"<{expand('skos:hiddenLabel')}>": "clues",
}

log = logging.getLogger(__name__)


def adopt_labels(knowledge: Knowledge) -> Knowledge:
    """Labels in other languages stay annotations."""
    if not (labels := sorted(each for each in knowledge.annotations if each[1] in _KINDS)):
        return knowledge
    from pyoxigraph import Literal, RdfFormat, parse

    names = {link(knowledge.base, a.key): a.name for a in knowledge.rulebook.aspects.values()}
    for statement in labels:
        term = next(parse(turtle([statement]), RdfFormat.TURTLE)).object
        name = names.get(statement[0])
        if name and isinstance(term, Literal) and is_in_language(term.language, knowledge.language):
            word = " ".join(term.value.split())
            knowledge = replace(knowledge, annotations=knowledge.annotations - {statement})
            if (owner := knowledge.rulebook.owners.get(word.lower(), name)) != name:
                log.warning('"%s" belongs to %s, so %s goes without it.', word, owner, name)
            elif word:
                knowledge = with_words(knowledge, name, _KINDS[statement[1]], [word])
    return knowledge
