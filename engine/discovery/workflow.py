"""Proposing aspects, keywords and opinion words from the stored reviews."""

from __future__ import annotations

from dataclasses import astuple
from typing import TYPE_CHECKING

from ...dsl.diagnostics import AspectryError, require_choice
from ...dsl.model import Aspect
from ...kb.edits.files import without_generated
from ...kb.knowledge import DiscoveryMethod, Knowledge
from ...kb.query.table import Table
from ..rules import without_failing_examples
from ..workspace import Workspace

if TYPE_CHECKING:
    from .coverage import AspectCoverage

MOST_ASPECTS = 100
MOST_SEED = 2**32 - 1


def discover(
    workspace: Workspace, method: DiscoveryMethod, aspects: int | None, seed: int, library: bool
) -> Table:
    from . import default, lda
    from .coverage import AspectCoverage
    from .proposals import propose, with_proposals
    from .sample import DISCOVERY_TOKENS, ReviewSample
    from .summary import summarise

    require_choice("method", method, DiscoveryMethod)
    if aspects is not None and not 1 <= aspects <= MOST_ASPECTS:
        raise AspectryError(f"Ask for 1 to {MOST_ASPECTS} aspects, not {aspects}.")
    _check_seed(seed)
    rest = without_generated(workspace.knowledge, "discover")
    sample = ReviewSample(workspace.sample().corpus, rest, DISCOVERY_TOKENS)
    if method == "default":
        proposals = default.find_aspects(sample, aspects, seed, library)
    else:
        find = lda.find_paper_topics if method == "paper" else lda.find_gensim_topics
        proposals = propose(rest, [], find(sample, aspects, seed))
    if not proposals and not rest.rulebook.aspects:
        raise AspectryError(
            f"No aspects stand out in these {len(sample.reviews):,} reviews: too few words recur.\n"
            "Add more reviews, a few hundred at least, or write the aspects in a rule file."
        )

    def write(latest: Knowledge) -> Knowledge:
        corpora = ", ".join(info.name for info in workspace.corpora().list())
        written = with_proposals(latest, proposals, method, corpora)
        written = without_failing_examples(written, "discover")
        # The same result as before leaves alone the triples that were mined from it.
        return latest if written.rules_digest == latest.rules_digest else written

    return summarise(
        proposals, AspectCoverage(sample, workspace.store.update(write).rulebook), aspects
    )


def suggest(workspace: Workspace, aspect: str, limit: int) -> Table:
    from .suggestions import suggest_words

    knowledge = workspace.knowledge
    name = knowledge.rulebook.find(aspect, Aspect).name
    return suggest_words(measure_coverage(workspace, knowledge), name, limit)


def learn_opinions(workspace: Workspace) -> Table:
    from ..matching.tags import check_direction, measure_tone
    from .opinion_words import learn_words, with_edited_words, with_words
    from .word_classes import word_classes_of

    knowledge = workspace.knowledge
    classes = word_classes_of(knowledge)
    sample = workspace.sample()
    check_direction(sample.corpus, measure_tone(sample.annotator.runner.index))
    coverage = measure_coverage(workspace, with_edited_words(knowledge, classes))
    words = learn_words(coverage)
    workspace.store.update(lambda latest: with_words(latest, words, classes))
    return Table.of("word score negative positive", map(astuple, words), coverage.sample.notes)


def check_tags(workspace: Workspace, seed: int) -> Table:
    from .classifiers import cross_validate_tags
    from .sample import ReviewSample

    _check_seed(seed)
    knowledge = workspace.knowledge
    corpus = workspace.sample().corpus
    tags = workspace.results(knowledge).tags[corpus.places]
    return cross_validate_tags(ReviewSample(corpus, knowledge), tags, seed)


def measure_coverage(workspace: Workspace, knowledge: Knowledge) -> AspectCoverage:
    from .coverage import AspectCoverage
    from .sample import ReviewSample

    return AspectCoverage(ReviewSample(workspace.sample().corpus, knowledge), knowledge.rulebook)


def _check_seed(seed: int) -> None:
    if not 0 <= seed <= MOST_SEED:
        raise AspectryError(f"The seed is {seed}. Give a whole number from 0 to {MOST_SEED}.")
