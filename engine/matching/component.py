"""A spaCy pipeline component that puts a program's mentions on each Doc."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
from spacy.tokens import Doc, Span
from spacy.util import minibatch

from ..nlp.tokens import Tokens
from .annotation import Annotator, Mention, ScoredWord
from .matchers import DocMatcher, Matcher
from .program import Program

# Kept as plain values, which survive `Doc.to_bytes` and `nlp.pipe(n_process=...)`.
_MENTIONS = "aspectry.mentions"


class Component:
    """Sets `doc._.mentions`, `doc._.polarity`, `doc._.triples` and `doc.spans[name]`."""

    def __init__(self, name: str, program: Program) -> None:
        self.name, self.program = name, program
        Doc.set_extension("mentions", getter=_mentions, force=True)
        Doc.set_extension("polarity", default=None, force=True)
        Doc.set_extension("triples", default=(), force=True)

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
            doc.user_data[_MENTIONS] = [asdict(mention) for mention in review.mentions]
            doc._.polarity, doc._.triples = review.polarity, review.triples


def _mentions(doc: Doc) -> tuple[Mention, ...]:
    return tuple(map(_mention, doc.user_data.get(_MENTIONS, ())))


def _mention(stored: dict[str, Any]) -> Mention:
    opinions = tuple(ScoredWord(**word) for word in stored["opinions"])
    return Mention(**stored | {"rules": tuple(stored["rules"]), "opinions": opinions})
