"""Registers the spaCy component: `nlp.add_pipe("aspectry", config={"kb": "clinic"})`."""

from collections.abc import Callable

from spacy.language import Language
from spacy.tokens import Doc


@Language.factory(
    "aspectry",
    default_config={"kb": "."},
    requires=["token.dep", "token.lemma", "token.pos"],
    assigns=["doc.spans", "doc._.mentions", "doc._.polarity", "doc._.triples"],
)
def make_component(nlp: Language, name: str, kb: str) -> Callable[[Doc], Doc]:
    # spaCy imports this module whenever it makes any pipeline, so the rest waits until now.
    from .matching.component import Component
    from .workspace import Workspace, program_of

    knowledge = Workspace(kb).knowledge
    return Component(name, program_of(knowledge), knowledge.model)
