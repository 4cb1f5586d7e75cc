"""Keeps what the rules found in each shard, so that a new process reruns only changed rules."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...kb.knowledge import digest
from ...kb.store.disk import PARTIAL, delete_own, delete_own_folder, find_own, replacing
from ..corpus.index import CLAIMS, MATCHES, SUMMARY
from .claims import Claim
from .program import CompiledRule


class MatchCache:
    """Whatever is missing, damaged or cannot be written is simply worked out again.

    zipfile and numpy report damage in many ways, so reading takes any exception for it.
    """

    def __init__(self, folder: Path, shard: str) -> None:
        self.folder = folder / digest(f"{shard} {_digest_code()}")

    def load(self, rule: CompiledRule) -> list[Claim] | None:
        with suppress(Exception), np.load(self.folder / f"{rule.digest}.npz") as stored:
            return [Claim(rule, rule.effects[int(n)], *stored[n]) for n in stored.files]

    def save(self, rule: CompiledRule, claims: list[Claim]) -> None:
        places = {id(effect): str(place) for place, effect in enumerate(rule.effects)}
        columns = {places[id(claim.effect)]: (claim.first, claim.second) for claim in claims}
        self._write(self.folder / f"{rule.digest}.npz", columns)

    def keep_only(self, rules: Iterable[CompiledRule]) -> None:
        delete_own(self.folder, CLAIMS, (self.folder / f"{rule.digest}.npz" for rule in rules))

    def has_summary(self, name: str) -> bool:
        return self._summary_path(name).exists()

    def load_column(self, name: str, column: str) -> NDArray[Any] | None:
        with suppress(Exception), np.load(self._summary_path(name)) as stored:
            return stored[column]

    def load_summary(self) -> tuple[str, dict[str, NDArray[Any]]] | None:
        """The name and columns of the summary that was last saved."""
        for path in find_own(self.folder, SUMMARY):
            with suppress(Exception), np.load(path) as stored:
                return path.stem.removeprefix("summary-"), dict(stored)
        return None

    def save_summary(self, name: str, columns: Mapping[str, NDArray[Any]]) -> bool:
        """Replaces any other, and what a killed process left. False if it cannot be written."""
        delete_own(self.folder, f"{SUMMARY}|{PARTIAL}")
        return self._write(self._summary_path(name), columns)

    def _summary_path(self, name: str) -> Path:
        return self.folder / f"summary-{name}.npz"

    def _write(self, path: Path, columns: Mapping[str, Any]) -> bool:
        with suppress(OSError):
            self.folder.mkdir(parents=True, exist_ok=True)
            with replacing(path, durable=False) as file:  # a torn one fails its checksums
                np.savez(file, allow_pickle=False, **columns)
            return True
        return False


def delete_other_caches(folder: Path, kept: Iterable[MatchCache]) -> None:
    for other in set(find_own(folder, MATCHES)) - {each.folder for each in kept}:
        delete_own_folder(other, f"{CLAIMS}|{SUMMARY}")


@cache
def _digest_code() -> str:
    """Other code may match differently. Some installers give every file one date."""
    sources = (path.read_text("utf-8") for path in sorted(Path(__file__).parent.glob("*.py")))
    return digest("".join([version("aspectry"), *sources]))
