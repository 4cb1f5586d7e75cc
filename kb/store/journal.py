"""Changes several files of a folder as one, whatever stops the process and whenever.

New contents are staged first, so a full disk strikes before anything has changed. Renaming the
stage commits it. Whoever next holds the lock finishes a commit that was cut short.
"""

import json
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path

from ...dsl.diagnostics import AspectryError
from .disk import replacing, write_whole

PRIVATE = ".aspectry"
LOCK_SECONDS = 120


class Outdated(Exception):
    """Somebody saved a file while a change to it was being made."""


class Journal:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.private = folder / PRIVATE
        self._staged, self._committed = self.private / "staged", self.private / "committed"
        self._hashes: dict[str, tuple[bytes, str]] = {}

    @property
    def unfinished(self) -> bool:
        return self._committed.exists()

    @contextmanager
    def locked(self) -> Iterator[None]:
        from filelock import FileLock, Timeout

        self.private.mkdir(exist_ok=True)
        try:
            with FileLock(self.private / "lock", timeout=LOCK_SECONDS):
                self._finish()
                yield
        except Timeout:
            raise AspectryError(
                f"Another command is writing to {self.folder}. Try again."
            ) from None

    def commit(self, old: Mapping[str, bytes], new: Mapping[str, bytes]) -> None:
        """Turns the `old` files into the `new`. Call it with the lock held."""
        names = sorted(name for name in {*old, *new} if old.get(name) != new.get(name))
        hashes = {name: self.hash(name, old[name]) for name in names if name in old}
        steps = [(name, hashes.get(name), name in new) for name in names]
        shutil.rmtree(self._staged, ignore_errors=True)
        try:
            self._staged.mkdir()
            staged = {str(number): new.get(name, b"") for number, name in enumerate(names)}
            for name, content in {**staged, "steps": json.dumps(steps).encode()}.items():
                with replacing(self._staged / name) as file:
                    file.write(content)
            if any(self._current(name) != before for name, before, _ in steps):
                raise Outdated
            self._staged.rename(self._committed)
        except OSError as error:
            message = f"Cannot write to {self.folder}: {error.strerror}. Nothing was changed."
            raise AspectryError(message) from error
        finally:
            shutil.rmtree(self._staged, ignore_errors=True)
        self._finish()

    def _finish(self) -> None:
        if not self.unfinished:
            return
        steps = json.loads((self._committed / "steps").read_bytes())
        for number, (name, before, kept) in enumerate(steps):
            staged, path = self._committed / str(number), self.path(name)
            # A file that a person has saved since the commit stays as they saved it.
            if staged.exists() and self._current(name) == before:
                linked = path.resolve() != self.folder.resolve() / name
                if kept and linked:  # it may lead to another disk, which a rename cannot reach
                    write_whole(path.resolve(), staged.read_bytes())
                elif kept:
                    path.parent.mkdir(parents=True, exist_ok=True)
                    if before:
                        shutil.copymode(path, staged)
                    staged.replace(path)
                else:
                    path.unlink()
        shutil.rmtree(self._staged, ignore_errors=True)
        shutil.rmtree(self._committed.rename(self._staged))

    def path(self, name: str) -> Path:
        if any(step in ("", "..") or set(step) & set("\\:\0") for step in name.split("/")):
            raise AspectryError(f'"{name}" cannot be a file of the knowledge base.')
        return self.folder / name

    def hash(self, name: str, content: bytes) -> str:
        """The hash of a file's content. One change asks several times, and comparing is quicker."""
        if (last := self._hashes.get(name)) is None or last[0] != content:
            last = self._hashes[name] = content, sha256(content).hexdigest()
        return last[1]

    def _current(self, name: str) -> str | None:
        path = self.path(name)
        return self.hash(name, path.read_bytes()) if path.exists() else None
