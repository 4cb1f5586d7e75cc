"""The learning methods by name. Each is imported only when it is used."""

from importlib import import_module
from typing import TYPE_CHECKING

from ...dsl.diagnostics import AspectryError, did_you_mean

if TYPE_CHECKING:
    from .task import Learner

METHODS = {
    "default": "default",
    "frequency": "paper.frequency",
    "frequency-w2v": "paper.word2vec",
    "poria": "paper.poria",
    "paper": "paper.patterns",
}


def load_learner(method: str) -> "Learner":
    if method not in METHODS:
        raise AspectryError(f'Unknown method "{method}". {did_you_mean(method, METHODS)}')
    return import_module(f".{METHODS[method]}", __package__).learn
