"""Proposing aspects, keywords and opinion words from the stored reviews."""

from __future__ import annotations

from dataclasses import astuple
from typing import TYPE_CHECKING, Literal, get_args

from ...dsl.diagnostics import AspectryError, did_you_mean
from ...dsl.model import Aspect
from ...kb.edits.files import without_generated
from ...kb.knowledge import Knowledge
from ...kb.query.table import Table
from ..workspace import Workspace, program_of

if TYPE_CHECKING:
    from .sample import Sample

DiscoveryMethod = Literal["default", "paper", "gensim"]
MOST_ASPECTS = 100
MOST_SEED = 2**32 - 1


def discover(
    workspace: Workspace, method: DiscoveryMethod, aspects: int | None, seed: int
) -> Table:
    from . import clusters, lda, proposals

    if method not in (methods := get_args(DiscoveryMethod)):
        raise AspectryError(f'Unknown method "{method}". {did_you_mean(method, methods)}')
    if aspects is not None and not 1 <= aspects <= MOST_ASPECTS:
        raise AspectryError(f"Ask for 1 to {MOST_ASPECTS} aspects, not {aspects}.")
    finders = clusters.clustered_topics, lda.paper_topics, lda.gensim_topics
    sample = draw_sample(workspace, without_generated(workspace.knowledge, "discover"))
    topics = finders[methods.index(method)](sample, aspects, seed)
    found = proposals.proposed(sample, topics)
    written = workspace.store.update(lambda latest: proposals.with_proposals(latest, found, method))
    return proposals.summary(
        found, workspace.annotation(written), workspace.corpus().usable, aspects
    )


def suggest(workspace: Workspace, aspect: str, limit: int) -> Table:
    from .suggestions import suggestions

    knowledge = workspace.knowledge
    name = knowledge.rulebook.find(aspect, Aspect).name
    return suggestions(draw_sample(workspace, knowledge), name, limit)


def learn_opinions(workspace: Workspace) -> Table:
    from ..matching.tags import check_direction
    from .opinion_words import learned_words, with_edited_words, with_words
    from .wording import wording

    knowledge = workspace.knowledge
    check_direction(workspace.corpus(), workspace.annotation(knowledge).annotator.runner.index)
    sample = draw_sample(workspace, with_edited_words(knowledge, wording(knowledge)))
    words = learned_words(sample)
    workspace.store.update(lambda latest: with_words(latest, words, sample.wording))
    return Table.of("word score negative positive", map(astuple, words), sample.notes)


def check_tags(workspace: Workspace, seed: int) -> Table:
    from ..matching.tags import review_tags
    from .classifiers import checked_tags

    knowledge = workspace.knowledge
    tags = review_tags(workspace.corpus(), workspace.annotation(knowledge))
    return checked_tags(draw_sample(workspace, knowledge), tags, seed)


def draw_sample(workspace: Workspace, knowledge: Knowledge) -> Sample:
    from .sample import Sample

    return Sample(workspace.corpus(), knowledge, program_of(knowledge))
