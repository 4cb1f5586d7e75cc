"""The commands that learn rules from gold data, and score rules against it."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ...engine.knowledge_base import KnowledgeBase
from ...engine.learning.methods import METHODS
from ...kb.query.table import Table
from ...kb.scores import Measure, Rate, Scores
from ..group import F, cli, format_option
from ..terminal import say, show, tell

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


def learning_options(command: F) -> F:
    for option in (
        click.option(
            "--format",
            type=click.Choice(["table", "json"], case_sensitive=False),
            default="table",
            help="How to print the result.",
        ),
        click.option(
            "--seed", type=click.IntRange(0, 2**32 - 1), default=0, help="Seeds the method."
        ),
        click.option("--vectors", type=FILE, help="Word vectors for frequency-w2v to load."),
        click.option("--clues", type=FILE, help="A table of the gold terms that are implicit."),
    ):
        command = option(command)
    return command


@cli.command()
@click.argument("gold", type=FILE, required=False)
@click.option("--method", type=click.Choice(list(METHODS)), default="default", help="How to learn.")
@click.option("--undo", is_flag=True, help="Take back the last run, but for what you have edited.")
@learning_options
@click.pass_obj
def learn(
    base: KnowledgeBase, gold: Path | None, method: str, undo: bool, format: str, **options: Any
) -> None:
    """Learn extraction rules from gold data, into rules/learned.rules."""
    if undo == bool(gold):
        raise click.UsageError("Give either a gold file or --undo.")
    if not gold:
        base.unlearn()
        return tell("The unedited learned rules are gone, and the packs are as before learning.")
    learned = base.learn(gold, method, **options)
    if learned.switched_off:
        tell(
            f"Switched off, as {gold.name} scores better without them:"
            f' {", ".join(learned.switched_off)}.\n"aspectry learn --undo" brings them back.'
        )
    if format == "json":
        return _say_json({**asdict(learned), "scores": _plain(learned.scores)})
    say(f"Rules written to {learned.file}: {len(learned.rules)}.\n")
    _show_rules(learned.scores, learned.rules)
    say("On the training data, which flatters them:")
    _show_scores(learned.scores)
    return tell("For a fair figure, evaluate on another file, or on this one with --folds 5.")


@cli.command()
@click.argument("gold", type=FILE)
@click.option("--mistakes", is_flag=True, help="List the false hits and misses in context.")
@click.option("--folds", type=click.IntRange(2), help="Cross-validate a method. No rule changes.")
@click.option("--method", type=click.Choice(list(METHODS)), help="The method to cross-validate.")
@learning_options
@click.pass_obj
def evaluate(
    base: KnowledgeBase,
    gold: Path,
    mistakes: bool,
    folds: int | None,
    method: str | None,
    format: str,
    **options: Any,
) -> None:
    """Score the rules against gold data, or cross-validate a learning method."""
    if folds or method:
        result = base.cross_validate(gold, method or "default", folds or 5, **options)
    elif options["vectors"]:
        raise click.UsageError("--vectors is for cross-validating --method frequency-w2v.")
    else:
        result = base.evaluate(gold, clues=options["clues"])
    if format == "json":
        lists = {"mistakes": result.mistakes} if mistakes else {}
        lists |= {"fixed": result.fixed, "introduced": result.introduced}
        return _say_json(
            _plain(result.scores)
            | {"previous": result.previous and _plain(result.previous)}
            | {name: list(map(asdict, listed)) for name, listed in lists.items()}
        )
    if mistakes:
        _show_mistakes("Mistakes", result.mistakes)
    _show_rules(result.scores, [each.rule for each in result.scores.rules])
    if folds or method:
        say(f'Method "{method or "default"}", on {folds or 5} contiguous folds:')
    _show_scores(result.scores)
    return _show_changes(result)


@cli.command()
@click.argument("golds", metavar="GOLD...", type=FILE, nargs=-1, required=True)
@format_option
@click.pass_obj
def common(base: KnowledgeBase, golds: Sequence[Path], format: str) -> None:
    """List the rules that the paper's learner chooses in every one of several domains."""
    show(base.common_rules(golds), format)


def _say_json(value: object) -> None:
    say(json.dumps(value, ensure_ascii=False, indent=2))


def _plain(scores: Scores) -> dict[str, Any]:
    rates = {name: rate for name in RATES if (rate := getattr(scores, name))}
    return asdict(scores) | {name: asdict(r) | {"share": r.share} for name, r in rates.items()}


def _measures(scores: Scores) -> dict[str, Measure]:
    named = {
        "exact span": scores.exact,
        "overlap": scores.overlap,
        "weighted term": scores.weighted,
    }
    return named | ({"category": scores.categories} if scores.categories else {})


def _show_scores(scores: Scores) -> None:
    say(f"{scores.gold}: {scores.texts:,} texts, {scores.spans:,} spans, in percent")
    rows = (
        (name, 100 * each.precision, 100 * each.recall, 100 * each.f1)
        for name, each in _measures(scores).items()
    )
    show(Table.of("measure precision recall f1", rows))
    for name, title in RATES.items():
        if isinstance(rate := getattr(scores, name), Rate):
            say(f"{title}: {rate.share:.1%} ({rate.right:,} of {rate.cases:,})")


def _show_rules(scores: Scores, names: Sequence[str]) -> None:
    ranked = sorted((s for s in scores.rules if s.rule in names), key=lambda s: -s.hits)
    if rows := [(s.rule, s.hits, s.errors, s.precision, s.alone) for s in ranked]:
        show(Table.of("rule hits errors precision alone", rows))
        say("")


def _show_mistakes(title: str, listed: Sequence[Mistake], limit: int | None = None) -> None:
    if listed:
        first = f", of which the first {limit}" if limit and len(listed) > limit else ""
        say(f"{title}: {len(listed):,}{first}")
        rows = ((m.line, m.kind, m.context, list(m.rules) or None) for m in listed[:limit])
        show(Table.of("line kind context rules", rows))
        say("")


def _show_changes(result: Assessment) -> None:
    if not (previous := result.previous):
        return
    if previous == result.scores and not result.fixed:
        say("\nNothing has changed since the last run.")
        return
    before = _measures(previous)
    moves = (
        f"{name} {100 * (now.f1 - before[name].f1):+.1f}"
        for name, now in _measures(result.scores).items()
    )
    say(f"\nF1 since the last run: {', '.join(moves)}")
    for name, title in RATES.items():
        if (
            (old := getattr(previous, name))
            and (new := getattr(result.scores, name))
            and old != new
        ):
            say(f"{title}: {100 * (new.share - old.share):+.1f}")
    _show_mistakes("Mistakes fixed", result.fixed, SHOWN)
    _show_mistakes("New mistakes", result.introduced, SHOWN)
