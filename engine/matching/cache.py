"""Keeps each rule's claims on a stored corpus, so that a new process reruns only changed rules."""

import io
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from ...dsl.diagnostics import AspectryError
from ...kb.knowledge import digest
from ...kb.store.disk import delete_own, delete_own_folder, find_own, write_whole
from .claims import Claim
from .program import CompiledRule

DIGEST = "[0-9a-f]{16}"
CLAIMS = rf"{DIGEST}\.npz"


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
        for other in set(find_own(self._folder.parent, DIGEST)) - {self._folder}:
            delete_own_folder(other, CLAIMS)
        delete_own(self._folder, CLAIMS, (self._folder / f"{rule.digest}.npz" for rule in rules))
