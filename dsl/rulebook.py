"""All the rule files of a knowledge base, looked up by name."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import chain
from typing import TypeVar

from .diagnostics import AspectryError, did_you_mean
from .model import (
    Aspect,
    Definition,
    Entry,
    Lexicon,
    Opinion,
    Pattern,
    Reasons,
    Rule,
    RuleFile,
    Triple,
)
from .names import fold_name
from .parser import parse_file
from .word_lists import word_rules

BUILT_IN_LEXICONS = ("clues", "keywords", "scored")

D = TypeVar("D", bound=Definition)


@dataclass(frozen=True)
class Rulebook:
    """Definitions come sorted by name, so that nothing depends on the order of files or rules."""

    files: tuple[RuleFile, ...] = ()

    @classmethod
    def parse(cls, text: str, name: str = "<rules>") -> "Rulebook":
        return cls((parse_file(text, name),))

    def __iter__(self) -> Iterator[Definition]:
        return chain.from_iterable(file.definitions for file in self.files)

    def plus(self, definitions: Iterable[Definition]) -> "Rulebook":
        """This rulebook with more definitions, which replace their namesakes. For trials."""
        added = {definition.key: definition for definition in definitions}
        kept = (
            replace(file, definitions=tuple(d for d in file.definitions if d.key not in added))
            for file in self.files
        )
        return Rulebook((*kept, RuleFile("<rules>", tuple(added.values()))))

    def _of(self, kind: type[D]) -> dict[str, D]:
        return dict(sorted({d.name: d for d in self if isinstance(d, kind)}.items()))

    @cached_property
    def lexicons(self) -> dict[str, Lexicon]:
        return self._of(Lexicon)

    @cached_property
    def lexicon_names(self) -> set[str]:
        """What may follow an `@`."""
        return {*self.lexicons, *BUILT_IN_LEXICONS}

    def lexicon(self, name: str) -> Lexicon:
        """The lexicon that `@name` refers to. A defined one hides a built-in one."""
        built_in = name if name in BUILT_IN_LEXICONS else "keywords"
        return self.lexicons.get(name) or getattr(self, f"_{built_in}")

    @cached_property
    def _keywords(self) -> Lexicon:
        words = (word for aspect in self.aspects.values() for word in aspect.keywords)
        return _build_lexicon("keywords", frozenset(words))

    @cached_property
    def _clues(self) -> Lexicon:
        aspects = self.aspects.values()
        words = {e.word for each in aspects for e in each.weights if (e.score or 0) >= 1}
        words.update(*(each.words("clues", "complaints", "praise") for each in aspects))
        return _build_lexicon("clues", frozenset(words))

    @cached_property
    def scoring_lexicons(self) -> set[str]:
        """The names of the lexicons that a rule takes scores from."""
        rules = (rule for rule in self.rules.values() if not rule.off)
        opinions = (each for rule in rules for each in rule.actions if isinstance(each, Opinion))
        return self.lexicons.keys() & {opinion.lexicon or "" for opinion in opinions}

    @cached_property
    def _scored(self) -> Lexicon:
        lists = [_list_scored(self.lexicons[name].entries) for name in self.scoring_lexicons]
        lists += (a.words("complaints", "praise", "good", "bad") for a in self.aspects.values())
        return _build_lexicon("scored", frozenset().union(*lists))

    @cached_property
    def aspects(self) -> dict[str, Aspect]:
        return self._of(Aspect)

    @cached_property
    def patterns(self) -> dict[str, Pattern]:
        return self._of(Pattern)

    @cached_property
    def rules(self) -> dict[str, Rule]:
        return self._of(Rule)

    @cached_property
    def word_lists(self) -> dict[str, Rule]:
        """The aspects' word lists, as rules."""
        return {rule.name: rule for each in self.aspects.values() for rule in word_rules(each)}

    @cached_property
    def triples(self) -> dict[str, Triple]:
        return self._of(Triple)

    @cached_property
    def reasons(self) -> dict[str, Reasons]:
        return self._of(Reasons)

    @cached_property
    def homes(self) -> dict[str, RuleFile]:
        """The file of each definition, by its key."""
        return {d.key: file for file in self.files for d in file.definitions}

    @cached_property
    def owners(self) -> dict[str, str]:
        """The aspect of each keyword, clue, complaint and word of praise, by `fold_word`."""
        owners: dict[str, str] = {}
        for aspect in self.aspects.values():
            owners |= dict.fromkeys(aspect.owned, aspect.name)
        return owners

    def find(self, name: str, kind: type[D] = Definition) -> D:
        """The definition that a user means by `name`, typed in any letter case or spacing."""
        candidates = [d for d in self if isinstance(d, kind)]
        found = [d for d in candidates if name in (d.name, d.key)] or [
            d for d in candidates if name.casefold() in (d.name.casefold(), d.key.casefold())
        ]
        found = found or [d for d in candidates if fold_name(d.name) == fold_name(name)]
        if len(found) > 1:
            raise AspectryError(
                f'"{name}" could be {" or ".join(d.key for d in found)}. Say which.'
            )
        if not found:
            what = "name" if kind is Definition else kind.__name__.lower()
            remedy = did_you_mean(name, (d.name for d in candidates))
            raise AspectryError(f'Unknown {what} "{name}". {remedy}')
        return found[0]

    def lineage(self, aspect: str) -> list[str]:
        """An aspect and its ancestors, nearest first."""
        names: list[str] = []
        name: str | None = aspect
        while name in self.aspects and name not in names:
            names.append(name)
            name = self.aspects[name].parent
        return names


@lru_cache(maxsize=12)
def _build_lexicon(name: str, words: frozenset[str]) -> Lexicon:
    """Most edits leave a built-in lexicon as it was."""
    return Lexicon(name, frozenset(map(Entry, words)))


@lru_cache(maxsize=64)
def _list_scored(entries: frozenset[Entry]) -> frozenset[str]:
    return frozenset(entry.word for entry in entries if entry.score is not None)
