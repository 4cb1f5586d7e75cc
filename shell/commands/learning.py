"""The commands that learn rules from gold data, and score rules against it."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, astuple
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
    from ...engine.learning.mistakes import Assessment, Mismatch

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
    """Learn rules from labelled texts, into rules/learned.rules."""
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
        return _score_table(_measures(learned.scores, method != "default"))
    if learned.aspects:
        echo(f"Aspects written to {learned.file}: {', '.join(learned.aspects)}.\n")
    if learned.rules or not learned.aspects:
        echo(f"Rules written to {learned.file}: {len(learned.rules)}.\n")
    _show_rules(learned.scores, [*learned.rules, *learned.aspects])
    echo("On the training data, which flatters them:")
    _show_scores(learned.scores, method != "default")
    return notify("For a fair figure, evaluate on another file, or on this one with --folds 5.")


@command(Task.CHECK, "evaluate test.xml --mistakes")
@click.argument("gold", type=FILE)
@click.option("--mistakes", is_flag=True, help="List the false hits and misses in context.")
@click.option("--paper", is_flag=True, help="Add the weighted term measure, as in the paper.")
@click.option("--folds", type=click.IntRange(2), help="Cross-validate a method. No rule changes.")
@click.option("--method", type=click.Choice(list(METHODS)), help="The method to cross-validate.")
@learning_options
def evaluate(
    session: Session,
    gold: Path,
    mistakes: bool,
    paper: bool,
    folds: int | None,
    method: str | None,
    **options: Any,
) -> Table | None:
    """Score the rules against gold data, or cross-validate a learning method."""
    paper = paper or method not in (None, "default")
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
            | {"topics": {name: asdict(each) for name, each in result.topics.items()}}
            | {name: list(map(asdict, listed)) for name, listed in lists.items()}
        )
    if session.format == "csv":
        return _score_table(_measures(result.scores, paper))
    if mistakes:
        _show_mistakes("Mistakes", result.mistakes)
    _show_rules(result.scores, None)
    if result.topics:
        print_table(_score_table(result.topics, "category"))
        echo("")
    if folds or method:
        echo(f'Method "{method or "default"}", on {folds or 5} contiguous folds:')
    _show_scores(result.scores, paper)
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


def _measures(scores: Scores, paper: bool = False) -> dict[str, PRFScore]:
    """Those that the gold data has something for."""
    spans = {"exact span": scores.exact, "overlap": scores.overlap}
    spans |= {"weighted term": scores.weighted} if paper else {}
    if not scores.categories:
        return spans
    return (spans if scores.spans else {}) | {"category": scores.categories}


def _score_table(measures: Mapping[str, PRFScore], title: str = "measure") -> Table:
    rows = (
        (name, *(100 * (share or 0) for share in astuple(each))) for name, each in measures.items()
    )
    return Table.of(f"{title} precision recall f1 baseline_f1", rows)


def _show_scores(scores: Scores, paper: bool) -> None:
    spans = f", {scores.spans:,} spans" if scores.spans else ""
    echo(f"{scores.gold}: {scores.texts:,} texts{spans}, in percent")
    print_table(_score_table(measures := _measures(scores, paper)))
    for name, title in RATES.items():
        if isinstance(rate := getattr(scores, name), Rate):
            counts = f"{rate.right:,} of {rate.cases:,}; baseline {rate.baseline or 0:.1%}"
            echo(f"{title}: {rate.share:.1%} ({counts})")
    guesses = ["every run of nouns"] * ("overlap" in measures) + ["the commonest labels"]
    echo(f"The baselines guess {' and '.join(guesses)}.")


def _show_rules(scores: Scores, names: Sequence[str] | None) -> None:
    """All the rules, or those named and the word lists of the aspects named."""
    shown = (s for s in scores.rules if names is None or s.rule.partition(".")[0] in names)
    ranked = sorted(shown, key=lambda s: -s.hits)
    if rows := [(s.rule, s.hits, s.errors, s.precision, s.alone) for s in ranked]:
        print_table(Table.of("rule hits errors precision alone", rows))
        echo("")


def _show_mistakes(title: str, listed: Sequence[Mismatch], limit: int | None = None) -> None:
    if listed:
        first = f", of which the first {limit}" if limit and len(listed) > limit else ""
        echo(f"{title}: {len(listed):,}{first}")
        rows = ((m.line, m.kind, m.term, m.context, list(m.rules) or None) for m in listed[:limit])
        print_table(Table.of("line kind term context rules", rows))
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
