"""Keeps what the rules found in each shard, so that a new process reruns only changed rules."""

import io
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from ...dsl.diagnostics import AspectryError
from ...kb.knowledge import digest
from ...kb.store.disk import delete_own, delete_own_folder, find_own, write_whole
from ..corpus.index import MATCHES, SUMMARY
from .claims import Claim
from .program import CompiledRule

CLAIMS = rf"{MATCHES}\.npz"
_DAMAGE = (OSError, ValueError, EOFError, KeyError, BadZipFile)


class MatchCache:
    """Whatever is missing, damaged or cannot be written is simply worked out again."""

    def __init__(self, folder: Path, shard: str) -> None:
        code = sorted((p.name, p.stat().st_mtime_ns) for p in Path(__file__).parent.glob("*.py"))
        self.folder = folder / digest(f"{shard} {code}")  # an upgrade may match differently

    def load(self, rule: CompiledRule) -> list[Claim] | None:
        with suppress(*_DAMAGE), np.load(self.folder / f"{rule.digest}.npz") as stored:
            return [Claim(rule, rule.effects[int(n)], *stored[n]) for n in stored.files]

    def save(self, rule: CompiledRule, claims: list[Claim]) -> None:
        places = {id(effect): str(place) for place, effect in enumerate(rule.effects)}
        columns = {places[id(claim.effect)]: (claim.first, claim.second) for claim in claims}
        self._write(self.folder / f"{rule.digest}.npz", columns)

    def keep_only(self, rules: Iterable[CompiledRule]) -> None:
        delete_own(self.folder, CLAIMS, (self.folder / f"{rule.digest}.npz" for rule in rules))

    def has_summary(self, program: str) -> bool:
        return self._summary_path(program).exists()

    def load_column(self, program: str, name: str) -> NDArray[Any] | None:
        """One column of the summary that the program with this digest gave."""
        with suppress(*_DAMAGE), np.load(self._summary_path(program)) as stored:
            return stored[name]

    def save_summary(self, program: str, columns: Mapping[str, NDArray[Any]]) -> bool:
        """Replaces any other program's. False if it cannot be written."""
        delete_own(self.folder, SUMMARY)
        return self._write(self._summary_path(program), columns)

    def _summary_path(self, program: str) -> Path:
        return self.folder / f"summary-{program}.npz"

    def _write(self, path: Path, columns: Mapping[str, Any]) -> bool:
        data = io.BytesIO()
        np.savez(data, allow_pickle=False, **columns)
        with suppress(OSError, AspectryError):
            self.folder.mkdir(parents=True, exist_ok=True)
            write_whole(path, data.getvalue(), durable=False)
            return True
        return False


def delete_other_caches(folder: Path, kept: Iterable[MatchCache]) -> None:
    for other in set(find_own(folder, MATCHES)) - {cache.folder for cache in kept}:
        delete_own_folder(other, f"{CLAIMS}|{SUMMARY}")
