"""Query sources over the stored reviews. Their rows are loaded by `columns.py`, with numpy."""

from collections.abc import Callable

from ...dsl.model import POLARITIES
from ...dsl.names import fold_name
from ...dsl.query import Query
from ...kb.edits.analyses import slice_query
from ...kb.knowledge import Knowledge
from ...kb.query.selection import select_rows
from ..discovery.workflow import measure_coverage
from ..workspace import Workspace
from .findings import NO_OPINIONS
from .schema import Field, Rows, Schema, aspect_names

RARE_REASONS = 'Reasons that only one review gives are left out. "where reviews>=1" lists them.'


def _reviews(workspace: Workspace, knowledge: Knowledge) -> Rows:
    from .columns import review_rows

    return review_rows(workspace.results(knowledge), _REVIEW)


def _mentions(workspace: Workspace, knowledge: Knowledge) -> Rows:
    from .columns import mention_rows

    return mention_rows(workspace.results(knowledge), _MENTION)


def _terms(workspace: Workspace, knowledge: Knowledge) -> Rows:
    from ..discovery.coverage import list_terms

    coverage = measure_coverage(workspace, knowledge)
    return Rows.of(list_terms(coverage), coverage.sample.notes)


def _uncovered(workspace: Workspace, knowledge: Knowledge) -> Rows:
    from ..discovery.coverage import list_uncovered

    coverage = measure_coverage(workspace, knowledge)
    return Rows.of(list_uncovered(coverage), coverage.notes)


def _corpora(workspace: Workspace, knowledge: Knowledge) -> Rows:
    return Rows.of(
        {
            "name": info.name,
            "reviews": info.reviews,
            "scale": info.scale and str(info.scale),
            "columns": str(info.columns),
        }
        for info in workspace.corpora().list()
    )


def _matrix(workspace: Workspace, knowledge: Knowledge) -> Rows:
    from .columns import matrix_rows

    return matrix_rows(workspace.results(knowledge), _MATRIX)


def _reasons(workspace: Workspace, knowledge: Knowledge) -> Callable[[Query], Rows]:
    """Of the reviews that the analysis in hand is a slice of, or else of all."""
    import numpy as np

    from .reasons import count_reasons

    results, among = workspace.results(knowledge), None
    if knowledge.analysis and knowledge.analysis.where:
        query = slice_query(knowledge.analysis.where)
        _, rows = select_rows(query, SCHEMAS[0].open(workspace, knowledge))
        among = np.isin(np.arange(results.size), rows)
    notes = () if results.program.has_opinions else (NO_OPINIONS,)

    def answer(query: Query) -> Rows:
        asked, aspects = query.compared_with("aspect"), knowledge.rulebook.aspects.values()
        children = [a.name for a in aspects if a.parent and fold_name(a.name) in asked]
        keep_rare = bool(query.compared_with("reviews") or query.compared_with("reason"))
        rows, rare = count_reasons(results, among, children, keep_rare)
        return Rows.of(rows, (*notes, RARE_REASONS * rare))

    return answer


def _rule_names(knowledge: Knowledge) -> list[str]:
    return [*knowledge.rulebook.word_lists, *knowledge.rulebook.rules]


_MATRIX = [Field("id", "cell"), Field("polarity", choices=POLARITIES), Field("rating", "number")]
_REVIEW = [
    *_MATRIX,
    Field("aspects", "list", aspect_names),
    Field("text"),
    Field("score", "number"),
    Field("complaints", "list", aspect_names),
    Field("praise", "list", aspect_names),
    Field("reasons", "list"),
    Field("triples", "list", lambda knowledge: knowledge.rulebook.triples),
]
_MENTION = [
    Field("review", "cell"),
    Field("text"),
    Field("aspects", "list", aspect_names),
    Field("implicit", "flag"),
    Field("polarity", choices=POLARITIES),
    Field("rules", "list", _rule_names),
    Field("context"),
    Field("reason"),
    Field("opinions", "list"),
    Field("field"),
    *(Field(name, "number") for name in ("score", "start", "end", "rating")),
]

SCHEMAS = [
    Schema(
        "reviews",
        "The stored reviews",
        _REVIEW,
        _reviews,
        "id polarity aspects text",
        own_columns=True,
    ),
    Schema(
        "mentions",
        "What today's rules find in the stored reviews",
        _MENTION,
        _mentions,
        "aspects polarity reason rules context",
        own_columns=True,
    ),
    Schema(
        "reasons",
        "What exactly is wrong with each topic, and what is right",
        [
            Field("aspect", choices=aspect_names),
            Field("reason"),
            Field("polarity", choices=POLARITIES),
            *(Field(name, "number") for name in ("reviews", "share", "negative_share")),
            Field("words", "list"),
            Field("example"),
        ],
        _reasons,
        "aspect reason polarity reviews share negative_share example",
        sliced=True,
    ),
    Schema(
        "matrix",
        "The reviews, with a column for what each says of each aspect",
        _MATRIX,
        _matrix,
        own_columns=True,
    ),
    Schema(
        "terms",
        "Frequent terms that no aspect covers",
        [
            Field("term"),
            *(Field(n, "number") for n in ("reviews", "frequency", "negative_share", "extracted")),
            Field("example"),
        ],
        _terms,
    ),
    Schema(
        "uncovered",
        "Complaints that no aspect covers",
        [Field("term"), Field("review", "cell"), Field("score", "number"), Field("text")],
        _uncovered,
    ),
    Schema(
        "corpora",
        "The files of reviews that were added",
        [Field("name"), Field("reviews", "number"), Field("scale"), Field("columns")],
        _corpora,
    ),
]
