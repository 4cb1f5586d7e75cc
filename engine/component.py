"""The spaCy component: `nlp.add_pipe("aspectry", config={"kb": "clinic"})`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from spacy.language import Language
from spacy.tokens import Doc, Span

if TYPE_CHECKING:
    from collections.abc import Callable


@Language.factory(
    "aspectry",
    default_config={"kb": "."},
    requires=["token.dep", "token.lemma", "token.pos"],
    assigns=["doc.spans", "doc._.mentions", "doc._.polarity"],
)
def make_component(nlp: Language, name: str, kb: str) -> Callable[[Doc], Doc]:
    """Sets `doc._.mentions`, `doc._.polarity`, and a span for each mention in `doc.spans[name]`."""
    # spaCy imports this module whenever it makes any pipeline, so the rest waits until now.
    from dataclasses import asdict

    from .api.workspace import Workspace, program_of
    from .matching.annotation import Annotator, Mention
    from .matching.matchers import SpacyPatterns

    program = program_of(Workspace(kb).knowledge)
    patterns = SpacyPatterns(program.steps(), nlp.vocab)

    def mentions(doc: Doc) -> tuple[Mention, ...]:
        stored = doc.user_data.get("aspectry.mentions", ())
        return tuple(Mention(**{**each, "rules": tuple(each["rules"])}) for each in stored)

    Doc.set_extension("mentions", getter=mentions, force=True)
    Doc.set_extension("polarity", default=None, force=True)

    def component(doc: Doc) -> Doc:
        annotation = Annotator(patterns(doc)).annotate(program)
        (review,) = annotation.reviews([doc.text], [""])
        found = annotation.mentions
        spans = zip(found.start.tolist(), found.end.tolist(), review.mentions, strict=True)
        doc.spans[name] = [Span(doc, start, end, each.aspect or "") for start, end, each in spans]
        # As plain values, which survive `Doc.to_bytes` and `nlp.pipe(n_process=...)`.
        doc.user_data["aspectry.mentions"] = [asdict(each) for each in review.mentions]
        doc._.polarity = review.polarity
        return doc

    return component
