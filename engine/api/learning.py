"""Learning extraction rules from gold data, and scoring rules against it."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from ...dsl.diagnostics import AspectryError
from ...dsl.model import Rule
from ...dsl.printer import print_definition
from ...kb.knowledge import Evaluation, Knowledge
from ...kb.query.table import Table
from ...kb.scores import Scores
from ..learning.methods import learner
from .workspace import Workspace, program_of

if TYPE_CHECKING:
    from ..learning.cache import GoldCache
    from ..learning.lesson import Lesson
    from ..learning.mistakes import Assessment
    from ..learning.parsed import ParsedGold

File = str | Path

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Learned:
    """The rules that `learn` wrote and switched off, and all rules' scores on the training data."""

    method: str
    file: str
    rules: tuple[str, ...]
    switched_off: tuple[str, ...]
    scores: Scores


class Learning(Workspace):
    _gold: tuple[Evaluation | None, str, ParsedGold] | None = None

    def learn(
        self,
        gold: File,
        method: str = "default",
        *,
        clues: File | None = None,
        vectors: File | None = None,
        seed: int = 0,
    ) -> Learned:
        """Writes rules/learned.rules, in place of whatever the last run wrote and nobody edited.

        Unedited pack rules are switched off where the training data scores better without them.
        """
        from ..learning.recording import FILE, with_outcome
        from ..learning.training import train

        knowledge = self.knowledge
        lesson = self._lesson(knowledge, gold, method, clues, vectors, seed)
        outcome = train(knowledge, method, lesson)
        scores = self._assess(
            lesson.gold, lambda latest: with_outcome(latest, outcome), seed
        ).scores
        rules = tuple(each.name for each in outcome.definitions if isinstance(each, Rule))
        return Learned(method, FILE, rules, tuple(outcome.needless), scores)

    def unlearn(self) -> None:
        """Removes the unedited learned rules, and switches on again what `learn` switched off."""
        from ..learning.recording import unlearned

        self.store.update(unlearned)

    def evaluate(self, gold: File, *, clues: File | None = None) -> Assessment:
        """Scores the rules and stores the scores. `clues` lists the terms that are implicit."""
        return self._assess(self._parsed(self.knowledge, gold, clues), lambda latest: latest)

    def cross_validate(
        self,
        gold: File,
        method: str = "default",
        folds: int = 5,
        *,
        clues: File | None = None,
        vectors: File | None = None,
        seed: int = 0,
    ) -> Assessment:
        """Scores what `learn` would write, on contiguous folds. Changes nothing."""
        from ..learning.metrics import score
        from ..learning.mistakes import Assessment, mistakes
        from ..learning.training import cross_validate

        knowledge = self.knowledge
        lesson = self._lesson(knowledge, gold, method, clues, vectors, seed)
        found = cross_validate(knowledge, method, lesson, folds)
        return Assessment(score(lesson.gold, found), mistakes(lesson.gold, found))

    def common_rules(self, golds: Iterable[File]) -> Table:
        """The rules that the paper's learner chooses in every one of some domains."""
        from ..learning.paper.patterns import common, rules_for, select

        knowledge = self.knowledge
        selections = [select(self._parsed(knowledge, gold, None)) for gold in golds]
        if len(selections) < 2:
            raise AspectryError("Common rules need two gold files or more, one for each domain.")
        shared = common(selections)
        rows = (
            (
                rule.name,
                [s.passed[each] for s in selections],
                " ".join(print_definition(rule).split()),
            )
            for each, rule in zip(shared, rules_for(shared), strict=True)
        )
        return Table.of("name support rule", rows)

    def gold(self) -> ParsedGold | None:
        """The gold data of the last evaluation, if it is on this machine. It stays in memory."""
        from ..learning.cache import gold_digest

        knowledge = self.store.stored()
        if self._gold and self._gold[:2] == (knowledge.evaluation, knowledge.model):
            return self._gold[2]
        last = knowledge.evaluation and self._cache().last()
        if (
            not last
            or not knowledge.evaluation
            or gold_digest(last.gold) != knowledge.evaluation.stamp.corpus
        ):
            return None
        parsed = self._cache().parsed(last.gold, knowledge.model)
        self._gold = knowledge.evaluation, knowledge.model, parsed
        return parsed

    def _cache(self) -> GoldCache:
        from ..learning.cache import GoldCache

        return GoldCache(self.folder / "corpora" / "cache" / "gold")

    def _parsed(self, knowledge: Knowledge, path: File, clues: File | None) -> ParsedGold:
        from ..io.gold.clues import with_clues
        from ..io.gold.reading import read_gold

        program_of(knowledge)  # faulty rules are refused before a long parse
        gold = read_gold(path, knowledge.language)
        parsed = self._cache().parsed(with_clues(gold, clues) if clues else gold, knowledge.model)
        if parsed.unaligned:
            log.warning(
                "%s: %d spans start or end inside a word, and count as misses. One is at line %d.",
                gold.name,
                len(parsed.unaligned),
                gold.texts[parsed.unaligned[0].document].line,
            )
        return parsed

    def _lesson(
        self,
        knowledge: Knowledge,
        gold: File,
        method: str,
        clues: File | None,
        vectors: File | None,
        seed: int,
    ) -> Lesson:
        from ..learning.lesson import Lesson

        learner(method)
        if vectors and method != "frequency-w2v":
            raise AspectryError('Only the method "frequency-w2v" loads vectors. Name it too.')
        parsed = self._parsed(knowledge, gold, clues)
        reads = method in ("default", "frequency-w2v") and self.corpora().list()
        return Lesson(
            parsed,
            knowledge.rulebook,
            knowledge.language,
            knowledge.model,
            self.corpus().tokens if reads else None,
            seed,
            Path(vectors) if vectors else None,
        )

    def _assess(
        self, parsed: ParsedGold, change: Callable[[Knowledge], Knowledge], seed: int = 0
    ) -> Assessment:
        """Stores a change and its scores in one step."""
        from ..learning.cache import LastRun, gold_digest
        from ..learning.metrics import score
        from ..learning.mistakes import Assessment, absent_from, mistakes
        from ..learning.predictions import predict

        made: list[Assessment] = []

        def evaluated(latest: Knowledge) -> Knowledge:
            before, latest = latest.evaluation, change(latest)
            stamp = self.stamp(latest, gold_digest(parsed.gold), seed)
            found = predict(latest.rulebook, latest.language, parsed)
            now = Assessment(score(parsed, found), mistakes(parsed, found))
            if before and before.stamp.corpus == stamp.corpus:
                now, last = replace(now, previous=before.scores), self._cache().last()
                if last and (last.gold.texts, last.rules) == (
                    parsed.gold.texts,
                    before.stamp.rules,
                ):
                    fixed = absent_from(last.mistakes, now.mistakes)
                    now = replace(
                        now, fixed=fixed, introduced=absent_from(now.mistakes, last.mistakes)
                    )
            made.append(now)
            return replace(latest, evaluation=Evaluation(stamp, now.scores))

        knowledge = self.store.update(evaluated)
        self._cache().remember(LastRun(parsed.gold, knowledge.rules_digest, made[-1].mistakes))
        self._gold = knowledge.evaluation, knowledge.model, parsed
        return made[-1]
