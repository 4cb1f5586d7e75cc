"""Keeps each rule's claims on a stored corpus, so that a new process reruns only changed rules."""

import io
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from ...dsl.diagnostics import AspectryError
from ...kb.knowledge import digest
from ...kb.store.journal import write_whole
from .claims import Claim
from .program import CompiledRule


class ClaimCache:
    """Whatever is missing, damaged or cannot be written is simply worked out again."""

    def __init__(self, folder: Path, corpus: str) -> None:
        code = sorted((p.name, p.stat().st_mtime_ns) for p in Path(__file__).parent.glob("*.py"))
        self._folder = folder / digest(f"{corpus} {code}")  # an upgrade may match differently

    def load(self, rule: CompiledRule) -> list[Claim] | None:
        try:
            with np.load(self._folder / f"{rule.digest}.npz") as stored:
                return [Claim(rule, rule.effects[int(n)], *stored[n]) for n in stored.files]
        except (OSError, ValueError, EOFError, BadZipFile):
            return None

    def save(self, rule: CompiledRule, claims: list[Claim]) -> None:
        data = io.BytesIO()
        places = {id(effect): str(place) for place, effect in enumerate(rule.effects)}
        columns = {places[id(claim.effect)]: (claim.first, claim.second) for claim in claims}
        np.savez(data, allow_pickle=False, **columns)
        with suppress(OSError, AspectryError):
            self._folder.mkdir(parents=True, exist_ok=True)
            write_whole(self._folder / f"{rule.digest}.npz", data.getvalue(), durable=False)

    def keep_only(self, rules: Iterable[CompiledRule]) -> None:
        wanted = {rule.digest for rule in rules}
        for other in set(self._folder.parent.glob("*")) - {self._folder}:
            shutil.rmtree(other, ignore_errors=True)
        for path in self._folder.glob("*.npz"):
            if path.stem not in wanted:
                with suppress(OSError):
                    path.unlink()
