"""A spaCy pipeline component that puts a program's mentions on each Doc."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from spacy.tokens import Doc, Span
from spacy.util import minibatch

from ..nlp.tokens import Tokens
from .annotation import Annotator, Mention
from .matchers import DocMatcher, Matcher
from .program import Program

# Kept as plain values, which survive `Doc.to_bytes` and `nlp.pipe(n_process=...)`.
_MENTIONS = "aspectry.mentions"


class Component:
    """Sets `doc._.mentions`, `doc._.polarity`, and a span for each mention in `doc.spans[name]`."""

    def __init__(self, name: str, program: Program) -> None:
        self.name, self.program = name, program
        Doc.set_extension("mentions", getter=_mentions, force=True)
        Doc.set_extension("polarity", default=None, force=True)

    def __call__(self, doc: Doc) -> Doc:
        tokens = (matcher := DocMatcher(doc)).index.tokens
        cut = tokens.cut_long_sentences()  # spaCy's matcher would take hours over a run-on
        self._annotate([doc], matcher if cut is tokens else cut)
        return doc

    def pipe(self, docs: Iterable[Doc], batch_size: int = 256) -> Iterator[Doc]:
        for batch in minibatch(docs, batch_size):
            self._annotate(batch, Tokens.from_docs(batch).cut_long_sentences())
            yield from batch

    def _annotate(self, docs: Sequence[Doc], source: Tokens | Matcher) -> None:
        annotation = Annotator(source).annotate(self.program)
        found, shift = annotation.mentions, annotation.tokens.bounds.take(annotation.documents)
        places = iter(np.column_stack([found.start - shift, found.end - shift]).tolist())
        reviews = annotation.reviews([doc.text for doc in docs], range(len(docs)))
        for doc, review in zip(docs, reviews, strict=True):
            labels = (mention.aspect or "" for mention in review.mentions)
            doc.spans[self.name] = [Span(doc, *next(places), label=label) for label in labels]
            doc.user_data[_MENTIONS] = [vars(mention) for mention in review.mentions]
            doc._.polarity = review.polarity


def _mentions(doc: Doc) -> tuple[Mention, ...]:
    stored = doc.user_data.get(_MENTIONS, ())
    return tuple(Mention(**{**each, "rules": tuple(each["rules"])}) for each in stored)
