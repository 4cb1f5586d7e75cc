"""The commands that learn rules from gold data, and score rules against it."""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ...engine.learning.methods import METHODS
from ...kb.query.table import Table
from ...kb.scores import PRFScore, Rate, Scores
from ..render.tables import print_table
from ..render.terminal import echo, notify
from ..session import Session
from .options import SEED
from .registry import Task, command

if TYPE_CHECKING:
    from ...engine.learning.mistakes import Assessment, Mistake

FILE = click.Path(dir_okay=False, path_type=Path)
SHOWN = 10  # of the mistakes that an edit fixed or introduced
RATES = {
    "explicit_recall": "Explicit spans found",
    "implicit_recall": "Implicit spans found",
    "unnamed_recall": "Categories with no named target found",
    "polarity_accuracy": "Right polarity, of all gold spans",
    "aspect_accuracy": "Right aspect, of the spans found",
    "clue_accuracy": "Right aspect, of the implicit spans found",
}


def learning_options(function: Callable[..., Any]) -> Callable[..., Any]:
    for option in (
        click.option("--seed", type=SEED, default=0, help="Seeds the method."),
        click.option("--vectors", type=FILE, help="Word vectors for frequency-w2v to load."),
        click.option("--clues", type=FILE, help="A table of the gold terms that are implicit."),
    ):
        function = option(function)
    return function


@command(Task.LEARN, "learn train.xml")
@click.argument("gold", type=FILE, required=False)
@click.option("--method", type=click.Choice(list(METHODS)), default="default", help="How to learn.")
@click.option("--undo", is_flag=True, help="Take back the last run, but for what you have edited.")
@learning_options
def learn(
    session: Session, gold: Path | None, method: str, undo: bool, **options: Any
) -> Table | None:
    """Learn extraction rules from gold data, into rules/learned.rules."""
    if undo == bool(gold):
        raise click.UsageError("Give either a gold file or --undo.")
    if not gold:
        session.base.unlearn()
        return notify("The unedited learned rules are gone, and the packs are as before learning.")
    learned = session.base.learn(gold, method, **options)
    if learned.switched_off:
        notify(
            f"Switched off, as {gold.name} scores better without them:"
            f' {", ".join(learned.switched_off)}.\n"aspectry learn --undo" brings them back.'
        )
    if session.format == "json":
        return _print_json({**asdict(learned), "scores": _plain(learned.scores)})
    if session.format == "csv":
        return _score_table(learned.scores)
    echo(f"Rules written to {learned.file}: {len(learned.rules)}.\n")
    _show_rules(learned.scores, learned.rules)
    echo("On the training data, which flatters them:")
    _show_scores(learned.scores)
    return notify("For a fair figure, evaluate on another file, or on this one with --folds 5.")


@command(Task.CHECK, "evaluate test.xml --mistakes")
@click.argument("gold", type=FILE)
@click.option("--mistakes", is_flag=True, help="List the false hits and misses in context.")
@click.option("--folds", type=click.IntRange(2), help="Cross-validate a method. No rule changes.")
@click.option("--method", type=click.Choice(list(METHODS)), help="The method to cross-validate.")
@learning_options
def evaluate(
    session: Session,
    gold: Path,
    mistakes: bool,
    folds: int | None,
    method: str | None,
    **options: Any,
) -> Table | None:
    """Score the rules against gold data, or cross-validate a learning method."""
    if folds or method:
        result = session.base.cross_validate(gold, method or "default", folds or 5, **options)
    elif options["vectors"]:
        raise click.UsageError("--vectors is for cross-validating --method frequency-w2v.")
    else:
        result = session.base.evaluate(gold, clues=options["clues"])
    if session.format == "json":
        lists = {"mistakes": result.mistakes} if mistakes else {}
        lists |= {"fixed": result.fixed, "introduced": result.introduced}
        return _print_json(
            _plain(result.scores)
            | {"previous": result.previous and _plain(result.previous)}
            | {name: list(map(asdict, listed)) for name, listed in lists.items()}
        )
    if session.format == "csv":
        return _score_table(result.scores)
    if mistakes:
        _show_mistakes("Mistakes", result.mistakes)
    _show_rules(result.scores, [each.rule for each in result.scores.rules])
    if folds or method:
        echo(f'Method "{method or "default"}", on {folds or 5} contiguous folds:')
    _show_scores(result.scores)
    return _show_changes(result)


@command(Task.LEARN, "common laptops.xml restaurants.xml")
@click.argument("golds", metavar="GOLD...", type=FILE, nargs=-1, required=True)
def common(session: Session, golds: Sequence[Path]) -> Table:
    """List the rules that the paper's learner chooses in every one of several domains."""
    return session.base.common_rules(golds)


def _print_json(value: object) -> None:
    echo(json.dumps(value, ensure_ascii=False, indent=2))


def _plain(scores: Scores) -> dict[str, Any]:
    rates = {name: rate for name in RATES if (rate := getattr(scores, name))}
    return asdict(scores) | {name: asdict(r) | {"share": r.share} for name, r in rates.items()}


def _measures(scores: Scores) -> dict[str, PRFScore]:
    named = {
        "exact span": scores.exact,
        "overlap": scores.overlap,
        "weighted term": scores.weighted,
    }
    return named | ({"category": scores.categories} if scores.categories else {})


def _score_table(scores: Scores) -> Table:
    rows = (
        (name, 100 * each.precision, 100 * each.recall, 100 * each.f1)
        for name, each in _measures(scores).items()
    )
    return Table.of("measure precision recall f1", rows)


def _show_scores(scores: Scores) -> None:
    echo(f"{scores.gold}: {scores.texts:,} texts, {scores.spans:,} spans, in percent")
    print_table(_score_table(scores))
    for name, title in RATES.items():
        if isinstance(rate := getattr(scores, name), Rate):
            echo(f"{title}: {rate.share:.1%} ({rate.right:,} of {rate.cases:,})")


def _show_rules(scores: Scores, names: Sequence[str]) -> None:
    ranked = sorted((s for s in scores.rules if s.rule in names), key=lambda s: -s.hits)
    if rows := [(s.rule, s.hits, s.errors, s.precision, s.alone) for s in ranked]:
        print_table(Table.of("rule hits errors precision alone", rows))
        echo("")


def _show_mistakes(title: str, listed: Sequence[Mistake], limit: int | None = None) -> None:
    if listed:
        first = f", of which the first {limit}" if limit and len(listed) > limit else ""
        echo(f"{title}: {len(listed):,}{first}")
        rows = ((m.line, m.kind, m.context, list(m.rules) or None) for m in listed[:limit])
        print_table(Table.of("line kind context rules", rows))
        echo("")


def _show_changes(result: Assessment) -> None:
    if not (previous := result.previous):
        return
    if previous == result.scores and not result.fixed:
        echo("\nNothing has changed since the last run.")
        return
    before = _measures(previous)
    moves = (
        f"{name} {100 * (now.f1 - before[name].f1):+.1f}"
        for name, now in _measures(result.scores).items()
    )
    echo(f"\nF1 since the last run: {', '.join(moves)}")
    for name, title in RATES.items():
        if (
            (old := getattr(previous, name))
            and (new := getattr(result.scores, name))
            and old != new
        ):
            echo(f"{title}: {100 * (new.share - old.share):+.1f}")
    _show_mistakes("Mistakes fixed", result.fixed, SHOWN)
    _show_mistakes("New mistakes", result.introduced, SHOWN)
