"""Gives the paper's rules their training figures and a real example."""

from collections.abc import Sequence
from dataclasses import replace

from ....dsl.model import Definition, Rule
from ..examples import add_examples, find_spans
from ..metrics import laplace_precision
from ..task import LearningTask


def add_evidence(
    task: LearningTask, rules: Sequence[Rule], *shared: Definition
) -> list[Definition]:
    measured = []
    for rule, spans in zip(rules, find_spans(task, rules, shared), strict=True):
        hits = int(task.gold.holds(spans).sum())
        precision = laplace_precision(hits, len(spans) - hits)
        figures = f"Alone on the training data: support {hits}, Laplace precision {precision:.2f}."
        measured.append(replace(rule, comment=f"{rule.comment}\n{figures}".strip()))
    return [*shared, *add_examples(task, measured, shared)]
