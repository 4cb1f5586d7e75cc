"""What every learner is given, and what it returns."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from ...dsl.model import Definition
from ...dsl.rulebook import Rulebook
from ..nlp.tokens import Tokens
from .parsed import ParsedGold


@dataclass(frozen=True)
class Lesson:
    """Gold data to learn from, and the rules that are there already."""

    gold: ParsedGold
    given: Rulebook  # the knowledge base, without the last run's unedited output
    language: str
    model: str
    unlabelled: Tokens | None = None  # the stored reviews
    seed: int = 0
    vectors: Path | None = None  # word vectors to load, in word2vec's format


# Returns definitions to add to `given`, under names that are free there.
Learner = Callable[[Lesson], list[Definition]]
