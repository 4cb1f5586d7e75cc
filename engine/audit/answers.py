"""The answers of each audit, kept beside the reviews and so out of git. They hold no text."""

from dataclasses import dataclass, fields, replace
from pathlib import Path
from secrets import token_hex
from zipfile import BadZipFile

import numpy as np

from ...dsl.diagnostics import AspectryError
from ...dsl.model import OWNED_KINDS
from ...dsl.rulebook import Rulebook
from ...kb.knowledge import word_key
from ...kb.store.disk import find_own, replacing
from ..nlp.tokens import Ints, Mask
from .sentences import SentenceKeys


@dataclass(frozen=True, eq=False)
class AuditRecord:
    """The sentences that can be drawn with their strata, and those that have been answered."""

    aspect: str
    words: tuple[str, ...]  # digests of the aspect's words, by which it is known once renamed
    frame: SentenceKeys
    strata: Ints
    asked: SentenceKeys
    answers: Ints
    teaches: Mask  # an answer either teaches edits or measures the rules, and never both

    def with_answers(self, keys: SentenceKeys, answers: Ints, teaches: Mask) -> "AuditRecord":
        """A later answer on a sentence replaces the earlier."""
        kept = ~np.isin(self.asked, keys)
        return replace(
            self,
            asked=np.concatenate([self.asked[kept], keys]),
            answers=np.concatenate([self.answers[kept], answers]),
            teaches=np.concatenate([self.teaches[kept], teaches]),
        )


def start_record(aspect: str, book: Rulebook) -> AuditRecord:
    keys, numbers = np.empty(0, np.uint64), np.empty(0, np.int16)
    return AuditRecord(aspect, _words(aspect, book), keys, numbers, keys, numbers, numbers > 0)


def find_records(folder: Path, book: Rulebook) -> dict[str, Path]:
    """Each audited aspect's file. One whose aspect is gone follows the most of its words."""
    heads = {
        path: _load(path, "aspect", "words") for path in find_own(folder, r"[0-9a-f]{16}\.audit")
    }
    found = {str(name): path for path, (name, _) in heads.items() if str(name) in book.aspects}
    for path, (name, words) in heads.items():
        for heir in () if str(name) in book.aspects else sorted(book.aspects.keys() - found.keys()):
            old, new = set(words.tolist()), set(_words(heir, book))
            if len(old & new) > 0.7 * len(old | new):
                found[heir] = path
    return found


def load_record(path: Path, aspect: str, book: Rulebook) -> AuditRecord:
    arrays = _load(path, *(field.name for field in fields(AuditRecord)[2:]))
    return AuditRecord(aspect, _words(aspect, book), *arrays)


def record_path(folder: Path, aspect: str, book: Rulebook) -> Path:
    return find_records(folder, book).get(aspect) or folder / f"{token_hex(8)}.audit"


def save_record(path: Path, record: AuditRecord) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as file:
        np.savez(file, **vars(record))


def _words(aspect: str, book: Rulebook) -> tuple[str, ...]:
    return tuple(sorted(map(word_key, book.aspects[aspect].words(*OWNED_KINDS))))


def _load(path: Path, *names: str) -> list[np.ndarray]:
    try:
        with np.load(path) as arrays:
            return [arrays[name] for name in names]
    except (ValueError, KeyError, EOFError, BadZipFile) as error:
        raise AspectryError(f"{path} is damaged. Restore it, or move it away.") from error
