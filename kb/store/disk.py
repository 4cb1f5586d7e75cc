"""Writing a file whole, and deleting only files that this program wrote.

People keep their own files in any folder. So whatever is deleted later is named by a digest or
a random token, which nobody types, and only such names are ever deleted.
"""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from ...dsl.diagnostics import AspectryError

PARTIAL = r"\.aspectry-[0-9a-f]{16}\.partial"  # the names that `partial_path` gives


def partial_path(folder: Path) -> Path:
    """A new name for an unfinished file."""
    return folder / f".aspectry-{os.urandom(8).hex()}.partial"


@contextmanager
def replacing(path: Path, durable: bool = True) -> Iterator[BinaryIO]:
    """A file that appears whole or not at all."""
    partial = partial_path(path.parent)
    try:
        with partial.open("xb") as file:
            yield file
            if durable:
                file.flush()
                os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_whole(path: Path, content: bytes, durable: bool = True) -> None:
    try:
        with replacing(path, durable) as file:
            file.write(content)
    except OSError as error:
        raise AspectryError(f"Cannot write {path}: {error.strerror}.") from error


def find_own(folder: Path, name: str) -> list[Path]:
    """What `folder` holds under names that match the regular expression `name`. Never a link."""
    paths = (path for path in folder.glob("*") if re.fullmatch(name, path.name))
    return sorted(path for path in paths if not path.is_symlink())


def delete_own(folder: Path, name: str, keep: Iterable[Path] = ()) -> None:
    """Deletes the files that `find_own` finds, but for those to `keep`."""
    for path in set(find_own(folder, name)).difference(keep):
        with suppress(OSError):  # on Windows, a reader may still hold it
            path.unlink()


def delete_own_folder(folder: Path, name: str) -> None:
    """Deletes the files that `find_own` finds, and the folder if it held nothing else."""
    delete_own(folder, f"{name}|{PARTIAL}")
    with suppress(OSError):
        folder.rmdir()
