"""What every learner is given, and what it returns."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from ...dsl.model import Definition
from ...dsl.rulebook import Rulebook
from ..matching.annotation import Annotation
from ..matching.compiler import compile_rules
from ..nlp.tokens import Tokens
from .parsed import ParsedGold


@dataclass(frozen=True)
class LearningTask:
    """Gold data to learn from, and the rules that are there already."""

    gold: ParsedGold
    given: Rulebook  # the knowledge base, without the last run's unedited output
    language: str
    model: str
    unlabelled: Tokens | None = None  # the stored reviews
    seed: int = 0
    vectors: Path | None = None  # word vectors to load, in word2vec's format
    deleted: frozenset[str] = frozenset()  # the keys of definitions that a person has deleted

    def annotate(self, *more: Definition) -> Annotation:
        """Runs the given rules, and some more, on the gold texts."""
        return self.gold.annotator.annotate(compile_rules(self.given.plus(more), self.language))


# Returns definitions to add to `given`, under names that are free there.
Learner = Callable[[LearningTask], list[Definition]]
