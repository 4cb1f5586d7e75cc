"""The list of what is stored. Replacing this one small file is what commits a change."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from ...dsl.diagnostics import AspectryError
from ...kb.store.disk import find_own, replacing
from ..io.reviews.options import ReviewColumns
from ..io.reviews.ratings import RatingScale

FORMAT = 2
DIGEST = "[0-9a-f]{24}"  # what `short_digest` gives
MATCHES = "[0-9a-f]{16}"  # in the folder "matches": what the rules found in a shard
CLAIMS = rf"{MATCHES}\.npz"  # in those, for each rule
SUMMARY = rf"summary-{MATCHES}\.npz"  # in those too. It holds words of the reviews


@dataclass(frozen=True)
class CorpusInfo:
    """A named set of reviews, and how its file was read."""

    name: str
    reviews: int
    columns: ReviewColumns
    scale: RatingScale | None  # None with no ratings; `scale.stated` if the user gave its direction
    header: tuple[str, ...]

    @property
    def column_names(self) -> dict[str, str]:
        """The file's columns by the names that they answer to. Some answer to their role as well,
        so any other column of that name gets the prefix `own_`."""
        given = vars(self.columns)
        roles = {role: given[role] for role in ("rating", "group", "date") if given[role]}
        return {
            name if roles.get(name.lower(), name) == name else f"own_{name}": name
            for name in self.header
        } | roles


@dataclass(frozen=True)
class Part:
    """What one `add` stored. A corpus has several if several files were added under its name."""

    info: CorpusInfo
    digest: str  # of its reviews
    checksum: int  # CRC-32 of its file
    format: int = FORMAT  # format 1 knew no copies, and its findings stand on that


def read_index(folder: Path) -> list[Part]:
    path = folder / "index.json"
    try:
        index = json.loads(path.read_bytes())
        if index["format"] > FORMAT:
            raise AspectryError(f"{folder} was written by a newer aspectry. Upgrade to read it.")
        return [
            Part(
                _read_info(**part["info"]), part["digest"], part["checksum"], part.get("format", 1)
            )
            for part in index["parts"]
        ]
    except FileNotFoundError:
        return []
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise AspectryError(
            f"{path} is damaged ({error}).\n"
            "Delete it and add the reviews again. They will not need parsing again."
        ) from error


def write_index(folder: Path, parts: Sequence[Part]) -> None:
    index = {"format": FORMAT, "parts": [asdict(part) for part in parts]}
    with replacing(folder / "index.json") as file:
        file.write(json.dumps(index, indent=1).encode())


def digest_of(parts: Sequence[Part], parses: Path) -> str:
    """Of everything that findings depend on, and of no name, path or time."""
    return short_digest(" ".join([*(part.digest for part in parts), parses.name]).encode())


def parses_folder(folder: Path, identity: str) -> Path:
    return folder / "parses" / short_digest(identity.encode())


def parses_folders(folder: Path) -> list[Path]:
    """One for each model that has parsed the reviews."""
    return find_own(folder / "parses", DIGEST)


def short_digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:24]


def _read_info(
    name: str, reviews: int, columns: dict, scale: dict | None, header: list
) -> CorpusInfo:
    def freeze(fields: dict) -> dict:
        return {
            key: tuple(each) if isinstance(each, list) else each for key, each in fields.items()
        }

    known = RatingScale(**freeze(scale)) if scale else None
    return CorpusInfo(name, reviews, ReviewColumns(**freeze(columns)), known, tuple(header))
