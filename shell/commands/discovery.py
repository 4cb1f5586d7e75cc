"""Commands that propose aspects, keywords and opinion words, and check the tags."""

from typing import get_args

import click

from ...engine.discovery.workflow import MOST_ASPECTS, MOST_SEED, DiscoveryMethod
from ...engine.knowledge_base import KnowledgeBase
from ..group import cli, format_option
from ..terminal import show, tell

SEEDS = click.IntRange(0, MOST_SEED)


@cli.command()
@click.option(
    "--method",
    type=click.Choice(get_args(DiscoveryMethod)),
    default="default",
    help='"paper" is Gibbs LDA with WordNet, and "gensim" is variational LDA.',
)
@click.option(
    "--aspects",
    "--topics",
    type=click.IntRange(1, MOST_ASPECTS),
    help="How many new aspects to propose. The default method can choose; the others take 10.",
)
@click.option("--seed", type=SEEDS, default=0, help="Seeds the resampling.")
@format_option
@click.pass_obj
def discover(
    base: KnowledgeBase, method: DiscoveryMethod, aspects: int | None, seed: int, format: str
) -> None:
    """Propose aspects and keywords from the reviews, as a rule file that you can edit."""
    show(found := base.discover(method, aspects, seed), format)
    if found:
        tell('They are in rules/discovered.rules. Edit them, then run "aspectry analyze".')


@cli.command()
@click.argument("aspect")
@click.option("--limit", type=click.IntRange(1), default=20, help="The most words to show.")
@format_option
@click.pass_obj
def suggest(base: KnowledgeBase, aspect: str, limit: int, format: str) -> None:
    """Propose keywords and clues for an aspect, with counts and examples."""
    show(base.suggest(aspect, limit), format)


@cli.command()
@format_option
@click.pass_obj
def opinions(base: KnowledgeBase, format: str) -> None:
    """Learn the domain's opinion words from the ratings, as a lexicon that you can edit."""
    show(found := base.learn_opinions(), format)
    if found:
        tell("They are in rules/learned_opinions.rules, and count from now on.")


@cli.command("check-tags")
@click.option("--seed", type=SEEDS, default=0, help="Seeds the folds.")
@format_option
@click.pass_obj
def check_tags(base: KnowledgeBase, seed: int, format: str) -> None:
    """Check the reviews' tags by naive Bayes and an SVM, under 10-fold cross-validation."""
    show(base.check_tags(seed), format)
