"""Query sources over the stored reviews. Their rows are loaded by `columns.py`, with numpy."""

from ...dsl.model import POLARITIES
from ...kb.knowledge import Knowledge
from ..workspace import Workspace, program_of
from .schema import Field, Rows, Schema, aspect_names


def _reviews(workspace: Workspace, knowledge: Knowledge) -> Rows:
    from .columns import review_rows

    return review_rows(workspace.corpus(), workspace.annotation(knowledge), _REVIEW)


def _mentions(workspace: Workspace, knowledge: Knowledge) -> Rows:
    from .columns import mention_rows

    return mention_rows(workspace.corpus(), workspace.annotation(knowledge), _MENTION)


def _terms(workspace: Workspace, knowledge: Knowledge) -> Rows:
    from ..discovery.suggestions import uncovered_terms
    from ..discovery.workflow import draw_sample

    sample = draw_sample(workspace, knowledge)
    return Rows.of(uncovered_terms(sample), sample.notes)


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


def _rule_names(knowledge: Knowledge) -> list[str]:
    return list(program_of(knowledge).named)


_REVIEW = [
    Field("id", "cell"),
    Field("polarity", choices=POLARITIES),
    Field("rating", "number"),
    Field("aspects", "list", aspect_names),
    Field("text"),
    Field("score", "number", shown=False),
]
_MENTION = [
    Field("review", "cell"),
    Field("text"),
    Field("aspects", "list", aspect_names),
    Field("implicit", "flag"),
    Field("polarity", choices=POLARITIES),
    Field("rules", "list", _rule_names),
    Field("context"),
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
        "aspects polarity rules context",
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
        "corpora",
        "The files of reviews that were added",
        [Field("name"), Field("reviews", "number"), Field("scale"), Field("columns")],
        _corpora,
    ),
]
