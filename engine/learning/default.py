"""The default method: terms, aspects and opinion words, as far as the gold data marks them."""

from ...dsl.diagnostics import AspectryError
from ...dsl.model import Aspect, Definition
from .aspects import FEWEST_TEXTS, learn_aspects
from .polarity import learn_polarity
from .task import LearningTask
from .terms.learner import learn_terms


def learn(task: LearningTask) -> list[Definition]:
    """The aspects come first, as they are what a reader looks for."""
    learned = [*learn_terms(task), *learn_polarity(task)] if task.gold.spans else []
    aspects = learn_aspects(task, learned)
    if not (
        task.gold.spans or aspects or task.deleted or any(isinstance(d, Aspect) for d in task.given)
    ):
        raise AspectryError(
            f"{task.gold.gold.name} has no topic with {FEWEST_TEXTS} texts or more. Label more."
        )
    return [*aspects, *learned]
