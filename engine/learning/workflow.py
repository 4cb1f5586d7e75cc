"""Learning extraction rules from gold data, and scoring rules against it."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from ...dsl.diagnostics import AspectryError
from ...dsl.model import Aspect, Rule
from ...dsl.printer import print_definition
from ...kb.knowledge import Evaluation, Knowledge, Stamp
from ...kb.query.table import Table
from ...kb.scores import Scores
from ..workspace import Workspace, program_of
from .methods import load_learner

if TYPE_CHECKING:
    from .cache import GoldCache
    from .mistakes import Assessment
    from .parsed import ParsedGold
    from .task import LearningTask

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
    aspects: tuple[str, ...] = ()


def learn(
    workspace: Workspace,
    gold: File,
    method: str,
    clues: File | None,
    vectors: File | None,
    seed: int,
) -> Learned:
    from .recording import FILE, record
    from .training import train

    knowledge = workspace.knowledge
    task = _make_task(workspace, knowledge, gold, method, clues, vectors, seed)
    outcome = train(knowledge, method, task)
    scores = _assess(workspace, task.gold, lambda latest: record(latest, outcome), seed).scores
    written = [
        each for each in outcome.definitions if each.key in workspace.knowledge.rulebook.homes
    ]
    rules, aspects = (
        tuple(d.name for d in written if isinstance(d, kind)) for kind in (Rule, Aspect)
    )
    return Learned(method, FILE, rules, tuple(outcome.harmful), scores, aspects)


def unlearn(workspace: Workspace) -> None:
    from .recording import undo_learning

    workspace.store.update(undo_learning)


def evaluate(workspace: Workspace, gold: File, clues: File | None) -> Assessment:
    parsed = _parse_gold(workspace, workspace.knowledge, gold, clues)
    return _assess(workspace, parsed, lambda latest: latest, 0)


def cross_validate(
    workspace: Workspace,
    gold: File,
    method: str,
    folds: int,
    clues: File | None,
    vectors: File | None,
    seed: int,
) -> Assessment:
    from .mistakes import assess
    from .training import predict_folds

    knowledge = workspace.knowledge
    task = _make_task(workspace, knowledge, gold, method, clues, vectors, seed)
    found = predict_folds(knowledge, method, task, folds)
    return assess(task.gold, found)


def common_rules(workspace: Workspace, golds: Iterable[File]) -> Table:
    from .paper.patterns import find_common, select, write_patterns

    knowledge = workspace.knowledge
    selections = [select(_parse_gold(workspace, knowledge, gold, None)) for gold in golds]
    if len(selections) < 2:
        raise AspectryError("Common rules need two gold files or more, one for each domain.")
    shared = find_common(selections)
    rows = (
        (
            rule.name,
            [s.passed[each] for s in selections],
            " ".join(print_definition(rule).split()),
        )
        for each, rule in zip(shared, write_patterns(shared), strict=True)
    )
    return Table.of("name support rule", rows)


def last_gold(workspace: Workspace) -> ParsedGold | None:
    """The gold data of the last evaluation, if it is on this machine."""
    knowledge = workspace.store.stored()
    return knowledge.evaluation and _load_gold(
        workspace, knowledge.evaluation.stamp, knowledge.model
    )


@lru_cache(maxsize=1)  # every edit is scored against it
def _load_gold(workspace: Workspace, stamp: Stamp, model: str) -> ParsedGold | None:
    from .cache import gold_digest

    cache = _cache(workspace)
    last = cache.load_run()
    return (
        cache.parse(last.gold, model) if last and gold_digest(last.gold) == stamp.corpus else None
    )


def _cache(workspace: Workspace) -> GoldCache:
    from .cache import GoldCache

    return GoldCache(workspace.folder / "corpora" / "cache" / "gold")


def _parse_gold(
    workspace: Workspace, knowledge: Knowledge, path: File, clues: File | None
) -> ParsedGold:
    from ..io.gold.clues import with_clues
    from ..io.gold.reading import read_gold

    program_of(knowledge)  # faulty rules are refused before a long parse
    gold = read_gold(path, knowledge.language)
    parsed = _cache(workspace).parse(with_clues(gold, clues) if clues else gold, knowledge.model)
    if parsed.unaligned:
        log.warning(
            "%s: %d spans start or end inside a word, and count as misses. One is at line %d.",
            gold.name,
            len(parsed.unaligned),
            gold.texts[parsed.unaligned[0].document].line,
        )
    return parsed


def _make_task(
    workspace: Workspace,
    knowledge: Knowledge,
    gold: File,
    method: str,
    clues: File | None,
    vectors: File | None,
    seed: int,
) -> LearningTask:
    from .task import LearningTask

    load_learner(method)
    if vectors and method != "frequency-w2v":
        raise AspectryError('Only the method "frequency-w2v" loads vectors. Name it too.')
    parsed = _parse_gold(workspace, knowledge, gold, clues)
    reads = method in ("default", "frequency-w2v") and workspace.corpora().list()
    return LearningTask(
        parsed,
        knowledge.rulebook,
        knowledge.language,
        knowledge.model,
        workspace.sample().corpus.tokens if reads else None,
        seed,
        Path(vectors) if vectors else None,
    )


def _assess(
    workspace: Workspace, parsed: ParsedGold, change: Callable[[Knowledge], Knowledge], seed: int
) -> Assessment:
    """Stores a change and its scores in one step."""
    from .cache import LastRun, gold_digest
    from .mistakes import assess, subtract
    from .predictions import predict

    made: list[Assessment] = []

    def store_scores(latest: Knowledge) -> Knowledge:
        before, latest = latest.evaluation, change(latest)
        stamp = workspace.stamp(latest, gold_digest(parsed.gold), seed)
        found = predict(latest.rulebook, latest.language, parsed)
        now = assess(parsed, found)
        if before and before.stamp.corpus == stamp.corpus:
            now, last = replace(now, previous=before.scores), _cache(workspace).load_run()
            if last and (last.gold.texts, last.rules) == (
                parsed.gold.texts,
                before.stamp.rules,
            ):
                fixed = subtract(last.mistakes, now.mistakes)
                now = replace(now, fixed=fixed, introduced=subtract(now.mistakes, last.mistakes))
        made.append(now)
        return replace(latest, evaluation=Evaluation(stamp, now.scores))

    knowledge = workspace.store.update(store_scores)
    _cache(workspace).save_run(LastRun(parsed.gold, knowledge.rules_digest, made[-1].mistakes))
    _load_gold.cache_clear()
    return made[-1]
