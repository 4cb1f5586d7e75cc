"""What is on offer in each language: the tools' packs, and the library listed in packs.toml."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

from ...dsl.diagnostics import AspectryError, did_you_mean
from ...dsl.model import RuleFile
from ...dsl.parser import parse_file
from ..knowledge import Knowledge

FOLDER = Path(__file__).parent
GENERAL = "general/"
DEFAULT_PACKS = ("poria", "opinion")


@dataclass(frozen=True)
class Pack:
    """Shipped rule files, each named by its stem, such as "hotels" or "general/price"."""

    name: str
    description: str
    stems: tuple[str, ...]
    subjects: tuple[str, ...] = ()  # words for the thing reviewed
    library: bool = False  # whether discovery draws on it


@cache
def packs_of(language: str) -> dict[str, Pack]:
    """Every pack that is written for a language, by name."""
    import tomllib

    index = FOLDER / language / "packs.toml"
    entries = tomllib.loads(index.read_text("utf-8")) if index.is_file() else {}
    library = (
        Pack(
            name,
            entry["description"],
            (name, *(GENERAL + stem for stem in entry.get("general", ()))),
            tuple(entry.get("subjects", ())),
            library=True,
        )
        for name, entry in sorted(entries.items())
    )
    opinion = (*_stems(language, "opinion*"), "sentiment", "said_of", "reasons")
    standalone = (
        Pack("doctors", "The ten aspects of the paper on reviews of doctors.", ("doctors",)),
        Pack("opinion", "Opinion words, negation, and what each opinion is about.", opinion),
        Pack("poria", "Finds aspect terms by syntax, after Poria et al.", ("poria", "sentiment")),
    )
    packs = {pack.name: pack for pack in (*library, *standalone)}
    return {name: pack for name, pack in packs.items() if _path(language, name).is_file()}


def general_stems(language: str) -> list[str]:
    """The files of the topics that packs share."""
    return [GENERAL + stem for stem in _stems(language, f"{GENERAL}*")]


def find_pack(name: str, language: str) -> Pack:
    packs = packs_of(language)
    if name.lower() not in packs:
        raise AspectryError(
            f'There is no pack "{name}" for the language "{language}". {did_you_mean(name, packs)}'
        )
    return packs[name.lower()]


@cache
def shipped_file(language: str, stem: str) -> RuleFile:
    """A pack's file, under the name that its copy has in a knowledge base."""
    return parse_file(_path(language, stem).read_text("utf-8"), f"rules/{stem}.rules")


def is_shipped(file: RuleFile, knowledge: Knowledge) -> bool:
    """Whether a file is a pack's, to the letter."""
    path = FOLDER / knowledge.language / file.name.removeprefix("rules/")
    return path.is_file() and path.read_text("utf-8") == file.text


def _stems(language: str, pattern: str) -> list[str]:
    return sorted(path.stem for path in (FOLDER / language).glob(f"{pattern}.rules"))


def _path(language: str, stem: str) -> Path:
    return FOLDER / language / f"{stem}.rules"
