"""Commands that propose aspects, keywords and opinion words, and check the tags."""

from typing import get_args

import click

from ...engine.discovery.workflow import MOST_ASPECTS, DiscoveryMethod
from ...kb.query.table import Table
from ..render.terminal import notify
from ..session import Session
from .options import SEED
from .registry import Task, command


@command(Task.EVERYDAY, "discover")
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
    help="How many new topics to propose. The default method can choose; the others take 10.",
)
@click.option("--seed", type=SEED, default=0, help="Seeds the word vectors, or the topic model.")
@click.option(
    "--library/--no-library",
    default=True,
    help="Start from the shipped aspects that the reviews use. This is the default.",
)
def discover(
    session: Session, method: DiscoveryMethod, aspects: int | None, seed: int, library: bool
) -> Table | None:
    """Propose aspects and keywords for the reviews, as a rule file that you can edit."""
    session.show(found := session.base.discover(method, aspects, seed, library=library))
    if found:
        notify('They are in rules/discovered.rules. Edit them, then run "aspectry analyze".')


@command(Task.LEARN, "suggest Diagnosis limit 10", phrase="ASPECT [limit N]")
@click.argument("aspect")
@click.option("--limit", type=click.IntRange(1), default=20, help="The most words to show.")
def suggest(session: Session, aspect: str, limit: int) -> Table:
    """Propose keywords and clues for an aspect, with counts and examples."""
    return session.base.suggest(aspect, limit)


@command(Task.LEARN, "opinions")
def opinions(session: Session) -> Table | None:
    """Learn the domain's opinion words from the ratings, as a lexicon that you can edit."""
    session.show(found := session.base.learn_opinions())
    if found:
        notify("They are in rules/learned_opinions.rules, and count from now on.")


@command(Task.CHECK, "check-tags")
@click.option("--seed", type=SEED, default=0, help="Seeds the folds.")
def check_tags(session: Session, seed: int) -> Table:
    """Check the reviews' tags by naive Bayes and an SVM, under 10-fold cross-validation."""
    return session.base.check_tags(seed)
