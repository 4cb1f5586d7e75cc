"""A spaCy pipeline component that puts a program's mentions on each Doc."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from typing import Any

from spacy.tokens import Doc
from spacy.util import minibatch

from ..nlp.normalization import normalize
from ..nlp.parsing import parse_texts
from ..nlp.splicing import concatenate
from ..nlp.tokens import Tokens
from .annotation import Annotator, Mention, ScoredWord
from .matchers import DocMatcher, Matcher
from .program import Program

# Kept as plain values, which survive `Doc.to_bytes` and `nlp.pipe(n_process=...)`.
_MENTIONS = "aspectry.mentions"


class Component:
    """Sets `doc._.mentions`, `doc._.polarity`, `doc._.triples` and `doc.spans[name]`.

    A text that needs normalising is parsed again, by `model`, just as `extract` parses it.
    """

    def __init__(self, name: str, program: Program, model: str) -> None:
        self.name, self.program, self.model = name, program, model
        Doc.set_extension("mentions", getter=_mentions, force=True)
        Doc.set_extension("polarity", default=None, force=True)
        Doc.set_extension("triples", default=(), force=True)

    def __call__(self, doc: Doc) -> Doc:
        if not self._is_standard(doc):
            return next(self.pipe([doc]))
        tokens = (matcher := DocMatcher(doc)).index.tokens
        cut = tokens.cut_long_sentences()  # spaCy's matcher would take hours over a run-on
        self._annotate([doc], matcher if cut is tokens else cut)
        return doc

    def pipe(self, docs: Iterable[Doc], batch_size: int = 256) -> Iterator[Doc]:
        for batch in minibatch(docs, batch_size):
            standard, others = [], []
            for doc in batch:
                (standard if self._is_standard(doc) else others).append(doc)
            parts = [Tokens.from_docs(standard).cut_long_sentences()] if standard else []
            parts += [parse_texts([doc.text for doc in others], self.model)] if others else []
            self._annotate(standard + others, concatenate(parts))
            yield from batch

    def _is_standard(self, doc: Doc) -> bool:
        return normalize(text := doc.text, self.program.language).text == text

    def _annotate(self, docs: Sequence[Doc], source: Tokens | Matcher) -> None:
        annotation = Annotator(source).annotate(self.program)
        reviews = annotation.reviews([doc.text for doc in docs], range(len(docs)))
        for doc, review in zip(docs, reviews, strict=True):
            places = ((m.start, m.end, m.aspect or "") for m in review.mentions)
            spans = (doc.char_span(*place, alignment_mode="expand") for place in places)
            doc.spans[self.name] = [span for span in spans if span is not None]
            doc.user_data[_MENTIONS] = [asdict(mention) for mention in review.mentions]
            doc._.polarity, doc._.triples = review.polarity, review.triples


def _mentions(doc: Doc) -> tuple[Mention, ...]:
    return tuple(map(_mention, doc.user_data.get(_MENTIONS, ())))


def _mention(stored: dict[str, Any]) -> Mention:
    opinions = tuple(ScoredWord(**word) for word in stored["opinions"])
    return Mention(**stored | {"rules": tuple(stored["rules"]), "opinions": opinions})
