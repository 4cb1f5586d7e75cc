"""The one class that programs, the command line and the REPL all use."""

from collections.abc import Iterable
from pathlib import Path
from typing import Self

from ...dsl.diagnostics import AspectryError, did_you_mean
from ...kb.knowledge import Knowledge
from ...kb.packs import DEFAULT_PACKS, with_packs
from ..nlp.models import DEFAULT_MODELS
from .advice import Advice
from .analysis import Analyses
from .discovery import Discovery
from .exchange import Exchange
from .lexicons import Lexicons
from .reviews import Reviews
from .rules import Rules, model_name
from .workbench import Workbench


class KnowledgeBase(Rules, Lexicons, Reviews, Analyses, Discovery, Advice, Workbench, Exchange):
    """A folder of rules, reviews and findings. Every method first takes in edited rule files."""

    @classmethod
    def create(
        cls,
        folder: str | Path,
        language: str = "en",
        packs: Iterable[str] = DEFAULT_PACKS,
        model: str | Path | None = None,
    ) -> Self:
        """Starts a knowledge base, with editable copies of some rule packs."""
        if language not in DEFAULT_MODELS:
            remedy = did_you_mean(language, DEFAULT_MODELS)
            raise AspectryError(f'Unknown language "{language}". {remedy}')
        name = model_name(model, language) if model else DEFAULT_MODELS[language]
        base = cls(folder)
        base.store.create(with_packs(Knowledge(language, name), packs))
        return base
