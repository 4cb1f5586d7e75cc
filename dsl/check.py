"""Finds what would otherwise fail silently in rules that parse."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace

from .diagnostics import Diagnostic, LocatedError, did_you_mean
from .lint import check_duplicates, check_logic
from .model import (
    OWNED_KINDS,
    SIDES,
    Aspect,
    Definition,
    Lexicon,
    Opinion,
    Reasons,
    Rule,
    Triple,
    fold_word,
)
from .problems import Problem, locate
from .references import find_references, list_blocks, list_extracts, list_names, list_tests
from .rulebook import Rulebook
from .symbols import Role

PARTS_OF_SPEECH = frozenset(
    "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SPACE SYM VERB X".split()  # noqa: SIM905
)
_NUMBER = re.compile(r"[+-]?\d*\.?\d+")


@dataclass(frozen=True)
class Labels:
    """What a language model can put on a token."""

    deps: Collection[str]
    tags: Collection[str]
    features: Collection[str] = ()  # such as Number=Plur; none if the model does not list them


def check(
    book: Rulebook,
    labels: Labels | None = None,
    unread: Collection[str] = (),
    sound: Rulebook | None = None,
) -> list[Diagnostic]:
    """Every problem in `book`. Names in `unread` exist, but their definitions did not parse.

    Given an earlier rulebook that is `sound` with these labels, it checks only what has changed.
    """
    checked = sound if sound and sound.patterns == book.patterns else Rulebook()
    problems = [*_check_names(book), *_check_owners(book)]
    if (book.rules, book.triples) != (checked.rules, checked.triples):
        problems += check_duplicates(book)
    for definition in _find_affected(book, checked):
        problems += _check_sides(definition)
        problems += _check_reasons(definition)
        problems += _check_scores(definition)
        broken = list(_check_references(definition, book))
        problems += [problem for problem in broken if problem.word not in unread]
        problems += _check_labels(definition, book, labels)
        unchecked = checked.rules.get(definition.name) != definition
        if isinstance(definition, Rule) and unchecked and all(p.role != "pattern" for p in broken):
            problems += check_logic(definition, book)
    return locate(problems, book)


def check_vocabulary(
    book: Rulebook, labels: Labels | None, sound: Rulebook | None = None
) -> list[Diagnostic]:
    """The part of `check` that depends on the language model."""
    changed = _find_affected(book, sound or Rulebook())
    return locate((p for each in changed for p in _check_labels(each, book, labels)), book)


def refuse(problems: Iterable[Diagnostic]) -> None:
    """Raises the errors among `problems`, if there are any."""
    if errors := [problem for problem in problems if not problem.warning]:
        raise LocatedError(*errors)


def _find_affected(book: Rulebook, earlier: Rulebook) -> list[Definition]:
    """The definitions that are new or changed, and those that name one of them or one that went."""
    before, after = ({each.key: each for each in side} for side in (earlier, book))
    changed = {key for key in before | after if before.get(key) is not after.get(key)}
    return [d for d in book if d is not before.get(d.key) or changed & find_references(d)]


def _check_names(book: Rulebook) -> Iterator[Problem]:
    homes: dict[str, str] = {}
    for file in book.files:
        for definition in file.definitions:
            if (key := definition.unique_name) in homes:
                message = f'"{definition.name}" is already defined in {homes[key]}'
                yield Problem(definition, message, "Rename or remove one of the two.")
            homes.setdefault(key, file.name)


def _check_owners(book: Rulebook) -> Iterator[Problem]:
    owners: dict[str, str] = {}
    for aspect in (definition for definition in book if isinstance(definition, Aspect)):
        clashes = {word for word in owners.keys() & aspect.owned if owners[word] != aspect.name}
        for word in aspect.words(*OWNED_KINDS) if clashes else ():
            if fold_word(word) in clashes:
                message = f'"{word}" belongs to both {owners[fold_word(word)]} and {aspect.name}'
                remedy = "Keep it in one aspect, or tell its senses apart with a rule."
                yield Problem(aspect, message, remedy, "value", word)
        owners |= dict.fromkeys(aspect.owned - clashes, aspect.name)


def _check_sides(aspect: Definition) -> Iterator[Problem]:
    if isinstance(aspect, Aspect):
        positive = set(map(fold_word, aspect.words("praise", "good")))
        for word in (w for w in aspect.words("complaints", "bad") if fold_word(w) in positive):
            message = f'"{word}" is both for and against {aspect.name}'
            yield Problem(aspect, message, "Keep it in one list.", "value", word)


def _check_reasons(definition: Definition) -> Iterator[Problem]:
    taken: dict[tuple[str, str], str] = {}
    for reason in definition.reasons if isinstance(definition, Aspect | Reasons) else ():
        if isinstance(definition, Reasons) and not reason.words:
            remedy = "List its words in braces, or move it into an aspect."
            yield Problem(definition, "this reason has no words", remedy, "text", reason.label)
        for word in sorted(reason.words) or [""]:
            first = taken.setdefault((reason.polarity, word.lower()), reason.label)
            if first != reason.label:
                what = f'"{word}"' if word else definition.name
                message = f'{what} already has the reason "{first}"'
                yield Problem(definition, message, "Keep one.", "text", reason.label)


def _report_unknown(
    definition: Definition, what: str, role: Role, words: Iterable[str], known: Collection[str]
) -> Iterator[Problem]:
    for word in words:
        if word not in known:
            remedy = did_you_mean(word, known)
            yield Problem(definition, f'unknown {what} "{word}"', remedy, role, word)


def _check_references(definition: Definition, book: Rulebook) -> Iterator[Problem]:
    known: dict[Role, Collection[str]] = {
        "aspect": book.aspects,
        "lexicon": book.lexicon_names,
        "pattern": book.patterns,
    }
    for role, names in known.items():
        for problem in _report_unknown(definition, role, role, list_names(definition, role), names):
            yield replace(problem, warning=isinstance(definition, Triple))
    match definition:
        case Aspect(parent=str(parent)) if definition.name in book.lineage(parent):
            yield Problem(definition, "this aspect is its own ancestor", "Change its parent.")
        case Triple() if len(set(zip(definition.aspects, definition.polarities, strict=True))) < 3:
            yield Problem(definition, "a triple needs three different aspects", "Replace one.")
        case Rule(actions=actions):
            scored = {a.lexicon for a in actions if isinstance(a, Opinion) and a.lexicon}
            for name in scored & book.lexicon_names:
                entries = book.lexicon(name).entries
                if (entries or name not in book.lexicons) and all(e.score is None for e in entries):
                    remedy = "Give its words scores, as in good: 0.5."
                    yield Problem(definition, f"@{name} has no scores", remedy, "lexicon", name)
    for call in (call for block in list_blocks(definition) for call in block.calls):
        pattern = book.patterns.get(call.pattern)
        if pattern and len(pattern.parameters) != len(call.arguments):
            usage = f"{pattern.name}({', '.join(pattern.parameters)})"
            message = f"wrong number of nodes for {pattern.name}"
            yield Problem(definition, message, f"Write {usage}.", "pattern", pattern.name)


def _check_scores(definition: Definition) -> Iterator[Problem]:
    if not isinstance(definition, Lexicon | Aspect):
        return
    spellings, what = defaultdict(list), "scores" if isinstance(definition, Lexicon) else "weights"
    for entry in definition.entries if isinstance(definition, Lexicon) else definition.weights:
        spellings[entry.word.lower()].append(entry)
    for entries in spellings.values():
        if len({entry.score for entry in entries}) > 1:
            word = min(entry.word for entry in entries)
            yield Problem(definition, f'"{word}" has two {what}', "Keep one.", "value", word)


def _check_labels(
    definition: Definition, book: Rulebook, labels: Labels | None
) -> Iterator[Problem]:
    known: dict[str, tuple[str, Collection[str]]] = {"pos": ("part of speech", PARTS_OF_SPEECH)}
    if labels:
        known |= {"dep": ("dependency label", labels.deps), "tag": ("tag", labels.tags)}
        known |= {"morph": ("feature", labels.features)} if labels.features else {}
        used = {label for b in list_blocks(definition) for link in b.links for label in link.labels}
        for action in list_extracts(definition):
            used |= {growth.label for growth in action.growths if growth.label not in SIDES}
            used |= {spread.label for spread in action.spreads}
        yield from _report_unknown(definition, "dependency label", "label", used, labels.deps)
    for test in list_tests(definition):
        if test.regex is not None:
            yield from _check_regex(definition, test.regex)
        if test.attribute in known:
            what, allowed = known[test.attribute]
            yield from _report_unknown(definition, what, "value", test.values, allowed)
            for name in test.lexicons & book.lexicons.keys():
                words = (entry.word for entry in book.lexicons[name].entries)
                for problem in _report_unknown(definition, what, "lexicon", words, allowed):
                    yield replace(problem, word=name)
        elif test.attribute == "number":
            if test.lexicons or test.regex or not all(map(_NUMBER.fullmatch, test.values)):
                remedy = "Compare it with digits, as in number>=30."
                yield Problem(definition, "this is no number", remedy, "attribute", "number")
        elif test.attribute == "morph":
            for value in test.values:
                if not re.fullmatch(r"[^=|]+=[^=|]+", value):
                    remedy = 'Write one feature in quotes, such as "Number=Plur".'
                    yield Problem(definition, f'"{value}" is no feature', remedy, "value", value)


def _check_regex(definition: Definition, pattern: str) -> Iterator[Problem]:
    try:
        if len(pattern) > 2000 or re.search(r"\{\d*,?\d{3,}|\}\)*\{|\}.*\)\{", pattern):
            raise re.error("too long, or repeats too much")
        re.compile(pattern)
    except (re.error, RecursionError, OverflowError) as error:
        message = f"bad regular expression: {error}"
        yield Problem(
            definition, message, "Use Python's syntax, and keep it short.", "text", pattern
        )
