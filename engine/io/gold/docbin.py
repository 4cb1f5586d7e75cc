"""spaCy's DocBin. The spans are each document's entities and span groups."""

import zlib
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from ....dsl.diagnostics import AspectryError
from .. import limits
from ..flaws import Flaw, read_each
from .texts import GoldCategory, GoldText, make_text, parse_label


def read_docbin(data: bytes, name: str, language: str) -> Iterator[GoldText | Flaw]:
    """A document's number stands in for its line. Its own parse, if any, is not used."""
    import spacy
    from spacy.tokens import DocBin

    limit = limits.WHOLE_FILE
    try:
        size = len(zlib.decompressobj().decompress(data, limit + 1))
        docs = (
            DocBin().from_bytes(data).get_docs(spacy.blank(language).vocab) if size <= limit else ()
        )
        docs = list(docs)
    except Exception as error:  # zlib, msgpack and spaCy each fail in their own way
        raise AspectryError(f"{name} is not a whole DocBin. Save it again from spaCy.") from error
    limits.check(f"{name}, unpacked,", size, limit, "bytes", "Split it.")
    return read_each(_read_doc, enumerate(docs, 1))


def _read_doc(number: int, doc: Any) -> GoldText:
    marked = [*doc.ents, *(span for group in doc.spans.values() for span in group)]
    spans = [replace(parse_label(s.label_), start=s.start_char, end=s.end_char) for s in marked]
    held = [GoldCategory(c, None, bool(spans)) for c, score in doc.cats.items() if score >= 0.5]
    return make_text(doc.text, spans, held, number)
