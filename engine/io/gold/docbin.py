"""spaCy's DocBin. The spans are each document's entities and span groups."""

import zlib
from collections.abc import Iterator

from ....dsl.diagnostics import AspectryError
from .. import limits
from .columns import labelled
from .texts import GoldCategory, GoldText, gold_text


def read_docbin(data: bytes, name: str, language: str, limit: int) -> Iterator[GoldText]:
    """A document's number stands in for its line. Its own parse, if any, is not used."""
    import spacy
    from spacy.tokens import DocBin

    try:
        size = len(zlib.decompressobj().decompress(data, limit + 1))
        docs = (
            DocBin().from_bytes(data).get_docs(spacy.blank(language).vocab) if size <= limit else ()
        )
        docs = list(docs)
    except Exception as error:  # zlib, msgpack and spaCy each fail in their own way
        raise AspectryError(f"{name} is not a whole DocBin. Save it again from spaCy.") from error
    limits.check(f"{name}, unpacked,", size, limit, "bytes", "Split it.")
    for number, doc in enumerate(docs, 1):
        marked = [*doc.ents, *(span for group in doc.spans.values() for span in group)]
        spans = [labelled(span.start_char, span.end_char, span.label_) for span in marked]
        held = [GoldCategory(c, None, bool(spans)) for c, score in doc.cats.items() if score >= 0.5]
        yield gold_text(doc.text, spans, held, number)
