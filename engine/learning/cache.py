"""Gold data kept beside the reviews, out of git: recent parses, and the last evaluation's texts."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ...kb.knowledge import digest
from ...kb.store.disk import write_whole
from ..corpus.parses import KeyedTokens, Parses
from ..io.gold.texts import GoldCategory, GoldSet, GoldSpan, GoldText
from ..nlp import models
from .mistakes import Mismatch
from .parsed import ParsedGold

KEPT = 4  # parsed gold files
LAST_RUN = ".aspectry-last-run.json"


@dataclass(frozen=True)
class LastRun:
    """The gold set of an evaluation, the digest of the rules, and their mistakes."""

    gold: GoldSet
    rules: str
    mistakes: Sequence[Mismatch]


@dataclass(frozen=True)
class GoldCache:
    folder: Path

    def parse(self, gold: GoldSet, model: str) -> ParsedGold:
        """Parses the texts, unless this model has lately parsed the very same."""
        texts = [models.require(model).identity, *(text.text for text in gold.texts)]
        key, parses = np.array([int(digest(json.dumps(texts)), 16)], np.uint64), Parses(self.folder)
        if (tokens := parses.read_shard(key)) is not None:
            return ParsedGold.align(gold, tokens)
        parsed = ParsedGold.parse(gold, model)
        parses.save(KeyedTokens(key, parsed.tokens), "corpus")
        for old in sorted(parses.files(), key=lambda path: path.stat().st_mtime)[:-KEPT]:
            old.unlink(missing_ok=True)
        return parsed

    def save_run(self, run: LastRun) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        write_whole(self.folder / LAST_RUN, _json(run).encode(), durable=False)

    def load_run(self) -> LastRun | None:
        """None if there was none, or if its file is damaged."""
        try:
            gold, rules, mistakes = json.loads((self.folder / LAST_RUN).read_bytes())
            name, texts, language = gold
            return LastRun(
                GoldSet(name, tuple(_text(*each) for each in texts), language),
                rules,
                [Mismatch(*each[:-1], rules=tuple(each[-1])) for each in mistakes],
            )
        except (OSError, ValueError, TypeError):
            return None


def gold_digest(gold: GoldSet) -> str:
    return digest(_json(gold.texts))


def _json(value: object) -> str:
    """Each dataclass becomes the list of its fields."""
    return json.dumps(value, default=lambda each: list(vars(each).values()))


def _text(text: str, spans: list[Any], categories: list[Any], line: int) -> GoldText:
    return GoldText(
        text, tuple(GoldSpan(*s) for s in spans), tuple(GoldCategory(*c) for c in categories), line
    )
