"""An open knowledge base: its store, its reviews, and the rules' results on them, kept warm."""

from __future__ import annotations

from collections import deque
from pathlib import Path
from typing import TYPE_CHECKING

from ..dsl.check import PARTS_OF_SPEECH, Labels, check_vocabulary, refuse
from ..kb.knowledge import Analysis, Audit, Evaluation, Knowledge, Stamp
from ..kb.store.store import Store
from .corpus.corpora import Corpora, Progress
from .corpus.index import CorpusInfo
from .nlp import models

if TYPE_CHECKING:
    from .corpus.corpus import Corpus
    from .matching.annotation import Annotation
    from .matching.program import Program
    from .matching.results import Results
    from .matching.shards import Shard, Shards

_compiled: deque[tuple[str, Program]] = deque(maxlen=4)  # each with its model, the latest first


class Workspace:
    def __init__(self, folder: str | Path = ".", progress: Progress | None = None) -> None:
        self.folder, self.progress = Path(folder), progress
        self.store = Store(self.folder, labels_of)
        self._shards: Shards | None = None
        self._results: Results | None = None
        self._listed: tuple[CorpusInfo, ...] = ()

    @property
    def knowledge(self) -> Knowledge:
        """The latest knowledge, with any rule files that have changed taken in."""
        return self.store.read()

    def corpora(self) -> Corpora:
        knowledge = self.store.stored()
        return Corpora(self.folder / "corpora", knowledge.language, knowledge.model)

    def corpus(self) -> Corpus:
        """All the stored reviews, without their parses."""
        return self.shards().corpus

    def shards(self) -> Shards:
        """The stored reviews, ready for matching. They stay open until they change on disk."""
        from .matching.shards import Shards

        corpora = self.corpora()
        state = corpora.digest, corpora.list()
        if not self._shards or (self._shards.corpus.digest, self._listed) != state:
            self._shards = Shards(corpora.open(self.progress), corpora.folder / "matches")
            self._listed, self._results = state[1], None
        return self._shards

    def sample(self) -> Shard:
        """The reviews for a tool that needs no exact counts: all of them, if they are one shard."""
        return self.shards().sample

    def annotate_sample(self, knowledge: Knowledge | None = None) -> Annotation:
        return self.sample().annotator.annotate(program_of(knowledge or self.knowledge))

    def results(self, knowledge: Knowledge | None = None) -> Results:
        """The rules' results on all the stored reviews. Only rules that changed run again."""
        from .matching.results import Results

        shards, program = self.shards(), program_of(knowledge or self.knowledge)
        if not self._results or self._results.program != program:
            self._results = Results(shards, program, self.progress)
        return self._results

    def stamp(self, knowledge: Knowledge, corpus: str | None, seed: int = 0) -> Stamp:
        """What a measurement made now, with this knowledge on that corpus, comes from."""
        return Stamp(knowledge.rules_digest, corpus, models.require(knowledge.model).identity, seed)

    def changed_since(
        self, measurement: Analysis | Audit | Evaluation | None, knowledge: Knowledge
    ) -> str:
        """Why a measurement is stale, or "" if it is not.

        A model or corpus that is not on this machine is taken to be the one that was used.
        """
        if measurement is None:
            return ""
        stamp, model, corpora = measurement.stamp, models.describe(knowledge.model), self.corpora()
        reviewed = (
            isinstance(measurement, Analysis | Audit) and (corpora.folder / "index.json").exists()
        )
        changes = {
            "the rules have changed": stamp.rules != knowledge.rules_digest,
            "the language model has changed": model and stamp.model != model.identity,
            "the reviews have changed": reviewed and stamp.corpus != corpora.digest,
        }
        return next((text for text, changed in changes.items() if changed), "")


def labels_of(knowledge: Knowledge) -> Labels | None:
    """None while the model is not on this machine: queries must not wait for a download.

    A model with no tagger copies the part of speech to the tag.
    """
    model = models.describe(knowledge.model)
    return model and Labels(model.dependencies, model.tags or PARTS_OF_SPEECH, model.features)


def program_of(knowledge: Knowledge) -> Program:
    """The compiled rules. After an edit, only those that it changed are compiled again."""
    from .matching.compiler import compile_rules

    book, language, model = knowledge.rulebook, knowledge.language, knowledge.model
    recent = [program for name, program in list(_compiled) if name == model]
    if same := [each for each in recent if (each.book, each.language) == (book, language)]:
        return same[0]
    refuse(check_vocabulary(book, labels_of(knowledge), *(each.book for each in recent[:1])))
    _compiled.appendleft((model, program := compile_rules(book, language, *recent[:1])))
    return program
