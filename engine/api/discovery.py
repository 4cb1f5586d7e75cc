"""Proposing aspects, keywords and opinion words from the stored reviews."""

from __future__ import annotations

from dataclasses import astuple
from typing import TYPE_CHECKING, Literal, get_args

from ...dsl.diagnostics import AspectryError, did_you_mean
from ...dsl.model import Aspect
from ...kb.edits.files import without_generated
from ...kb.knowledge import Knowledge
from ...kb.query.selection import Source
from ...kb.query.table import Table
from .workspace import Sources, Workspace, program_of

if TYPE_CHECKING:
    from ..discovery.sample import Sample

DiscoveryMethod = Literal["default", "paper", "gensim"]
MOST_ASPECTS = 100
MOST_SEED = 2**32 - 1


class Discovery(Workspace):
    def discover(
        self, method: DiscoveryMethod = "default", aspects: int | None = None, seed: int = 0
    ) -> Table:
        """Proposes aspects, and more keywords for existing ones, in rules/discovered.rules.

        `aspects` is how many new ones to propose. The result has a row for each aspect.
        """
        from ..discovery import clusters, lda, proposals

        if method not in (methods := get_args(DiscoveryMethod)):
            raise AspectryError(f'Unknown method "{method}". {did_you_mean(method, methods)}')
        if aspects is not None and not 1 <= aspects <= MOST_ASPECTS:
            raise AspectryError(f"Ask for 1 to {MOST_ASPECTS} aspects, not {aspects}.")
        finders = clusters.clustered_topics, lda.paper_topics, lda.gensim_topics
        sample = self._sample(without_generated(self.knowledge, "discover"))
        topics = finders[methods.index(method)](sample, aspects, seed)
        found = proposals.proposed(sample, topics)
        written = self.store.update(lambda latest: proposals.with_proposals(latest, found, method))
        return proposals.summary(found, self.annotation(written), self.corpus().usable, aspects)

    def suggest(self, aspect: str, limit: int = 20) -> Table:
        """Keywords and clues that an aspect lacks, with counts and examples. Nothing is written."""
        from ..discovery.suggestions import suggestions

        knowledge = self.knowledge
        name = knowledge.rulebook.find(aspect, Aspect).name
        return suggestions(self._sample(knowledge), name, limit)

    def learn_opinions(self) -> Table:
        """Learns opinion words from the ratings, into rules/learned_opinions.rules."""
        from ..analysis.tags import check_direction
        from ..discovery.opinion_words import learned_words, with_edited_words, with_words
        from ..discovery.wording import wording

        knowledge = self.knowledge
        check_direction(self.corpus(), self.annotation(knowledge).annotator.runner.index)
        sample = self._sample(with_edited_words(knowledge, wording(knowledge)))
        words = learned_words(sample)
        self.store.update(lambda latest: with_words(latest, words, sample.wording))
        return Table.of("word score negative positive", map(astuple, words), sample.notes)

    def check_tags(self, seed: int = 0) -> Table:
        """How well naive Bayes and an SVM predict the tags, under 10-fold cross-validation."""
        from ..analysis.tags import review_tags
        from ..discovery.classifiers import checked_tags

        knowledge = self.knowledge
        tags = review_tags(self.corpus(), self.annotation(knowledge))
        return checked_tags(self._sample(knowledge), tags, seed)

    def sources(self) -> Sources:
        return super().sources() | {"terms": self._terms}

    def _terms(self) -> Source:
        from ..discovery.suggestions import uncovered_terms

        return uncovered_terms(self._sample(self.knowledge))

    def _sample(self, knowledge: Knowledge) -> Sample:
        from ..discovery.sample import Sample

        return Sample(self.corpus(), knowledge, program_of(knowledge))
