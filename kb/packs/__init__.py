"""The shipped rule packs. A knowledge base gets its own editable copies."""

from collections.abc import Iterable
from importlib.resources import files

from ...dsl.diagnostics import AspectryError, did_you_mean
from ...dsl.model import RuleFile
from ..edits.files import credited, with_texts
from ..knowledge import Knowledge

PACKS = {
    "doctors": ("doctors",),
    "opinion": ("opinion", "sentiment"),
    "poria": ("poria", "sentiment"),
}
DEFAULT_PACKS = ("poria", "opinion")


def pack_texts(pack: str, language: str) -> dict[str, str]:
    """The text of each file of a pack, by the file's stem."""
    if pack.lower() not in PACKS:
        raise AspectryError(f'Unknown pack "{pack}". {did_you_mean(pack, PACKS)}')
    paths = {stem: files(__name__) / language / f"{stem}.rules" for stem in PACKS[pack.lower()]}
    if not all(path.is_file() for path in paths.values()):
        raise AspectryError(f'The {pack} pack is not written for the language "{language}".')
    return {stem: path.read_text("utf-8") for stem, path in paths.items()}


def with_packs(knowledge: Knowledge, packs: Iterable[str]) -> Knowledge:
    """Adds the files of some packs. A file that is there already is left as it is."""
    for pack in packs:
        for stem, text in pack_texts(pack, knowledge.language).items():
            name = f"rules/{stem}.rules"
            if all(file.name != name for file in knowledge.files):
                knowledge = with_texts(knowledge, {name: text})
                keys = {k for k, home in knowledge.rulebook.homes.items() if home.name == name}
                knowledge = credited(knowledge, keys, "pack", stem)
    return knowledge


def is_shipped(file: RuleFile, knowledge: Knowledge) -> bool:
    """Whether a file is a pack's, to the letter."""
    path = files(__name__) / knowledge.language / file.name.rpartition("/")[2]
    return path.is_file() and path.read_text("utf-8") == file.text
