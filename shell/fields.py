"""The fields of the query sources and their values, found without opening the reviews."""

from collections.abc import Callable
from functools import partial

from ..dsl.completion import Fields
from ..engine.analysis.listing import FINDING_SOURCES
from ..engine.api.knowledge_base import KnowledgeBase
from ..kb.knowledge import Knowledge
from ..kb.query.selection import Source
from ..kb.query.sources import SOURCES, Staleness


def source_fields(base: KnowledgeBase, knowledge: Knowledge) -> dict[str, Callable[[], Fields]]:
    """A source whose fields cannot be had so cheaply has none here."""

    def fields(name: str) -> Fields:
        if source := (SOURCES | FINDING_SOURCES).get(name):
            return _fields(source(knowledge, Staleness()))
        return _fields(_blank(name, base, knowledge)) if name in ("reviews", "mentions") else {}

    return {name: partial(fields, name) for name in base.sources()}


def _fields(source: Source) -> Fields:
    """A list goes by its singular, as in `aspect=Price`."""
    return {
        column.name.removesuffix("s") if column.kind == "list" else column.name: (
            ("true", "false") if column.kind == "flag" else column.choices
        )
        for column in source.columns
    }


def _blank(name: str, base: KnowledgeBase, knowledge: Knowledge) -> Source:
    """The source over no reviews, which has the same fields."""
    from ..engine.corpus.corpora import Corpora
    from ..engine.corpus.corpus import Corpus
    from ..engine.matching.annotation import Annotator
    from ..engine.matching.compiler import word_rules
    from ..engine.matching.listing import mention_source, review_source
    from ..engine.matching.program import CompiledRule, Program
    from ..engine.nlp.tokens import Tokens

    book, tokens = knowledge.rulebook, Tokens.from_docs([])
    rules = [*book.rules.values(), *(r for each in book.aspects.values() for r in word_rules(each))]
    lineages = tuple((aspect,) for aspect in book.aspects)
    program = Program(lineages, tuple(CompiledRule(rule.name, "", (), ()) for rule in rules))
    corpus = Corpus(Corpora(base.folder / "corpora", knowledge.language).list(), [], tokens, "")
    annotation = Annotator(tokens).annotate(program)
    if name == "mentions":
        return mention_source(corpus, annotation)
    return review_source(corpus, annotation, lambda: tokens.form)
