"""Turns the gold data's labels into aspects, with keywords, clues and weighted clues."""

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ...dsl.model import Aspect, Definition, Extract, Polarity, Reason, Rule
from ...dsl.names import split_name
from ...dsl.printer import print_definition
from ...dsl.rulebook import Rulebook
from ...dsl.word_lists import match_any
from ...kb.edits.files import free_name
from ...kb.knowledge import word_key
from ..io.gold.texts import name_key
from ..matching.reasons import LAST_RESORTS
from .examples import add_examples
from .scorecards import fit_scorecards
from .task import LearningTask
from .vocabulary import embed_if_possible

FEWEST_TEXTS = 5  # that list a category, for it to become an aspect
MOST_ASPECTS = 60
FILE_SIZE = 23_500  # bytes for all that is learned, with up to a dozen aspects
ASPECT_SIZE = 400  # more for each further aspect
LEAST_SIZE = 4_000  # for the weighted clues, whatever the rest takes
MOST_WORDS = 40  # keywords or clues of one aspect
SIMILAR = 0.45  # the cosine between an unlabelled clue and a word whose aspect is known
CATCH_ALL = r"(?i)\b(others?|misc|miscellaneous|outr[oa]s?|divers[oa]s)\b"
_OTHERWISE = """
# A sentence is {aspect} if neither it nor those beside it have a word of any aspect.
rule {name} {{
  priority -1
  match {{ root[dep=ROOT, pos!=PUNCT, word not in (@clues, @keywords)] }}
  unless {{ root ->> _[word in (@clues, @keywords)] }}
  unless {{ root in the sentence before _[word in (@clues, @keywords)] }}
  unless {{ root in the sentence after _[word in (@clues, @keywords)] }}
  extract root implies {aspect}
}}
"""

log = logging.getLogger(__name__)


def learn_aspects(task: LearningTask, learned: Sequence[Definition]) -> list[Definition]:
    """New aspects, and rules for those that exist. The `learned` rules find the terms."""
    names = {name_key(name): name for name in task.given.aspects}
    aspects, texts = {}, _group_texts(task)
    for label in texts:
        name, (entity, child, _) = _to_name(label), label.partition("#")
        if name_key(label) not in names and f"aspect/{name}" not in task.deleted:
            names[name_key(label)] = name
            comment = f'Labelled "{label}" in {len(texts[label]):,} texts of the gold data.'
            parent = names.get(name_key(entity)) if child else None
            aspects[name] = Aspect(name, parent=parent, comment=" ".join(comment.split()))
    rules = []
    is_weighted = any(not c.named for text in task.gold.gold.texts for c in text.categories)
    for (name, implicit), words in _assign_words(task, names, is_weighted).items():
        if name in aspects:
            aspects[name] = replace(aspects[name], **{"clues" if implicit else "keywords": words})
        else:
            rules.append(_write_naming_rule(task, name, implicit, words))
    rules = add_examples(task, rules, [*learned, *aspects.values()])
    labelled = {
        names[key]: rows for label, rows in texts.items() if (key := name_key(label)) in names
    }
    if is_weighted:
        if rest := _find_catch_all(task, labelled):
            del labelled[rest]
            if (name := f"{rest.lower()[:30]}_otherwise") not in task.given.rules:
                rules += Rulebook.parse(_OTHERWISE.format(name=name, aspect=rest)).rules.values()
        others = [*learned, *rules]
        aspects |= {each.name: each for each in _add_weights(task, aspects, labelled, others)}
        parents = {each.parent for each in aspects.values() if each.weights or each.owned}
        for name in aspects.keys() - parents - {rest}:
            if not (aspects[name].weights or aspects[name].owned):
                del aspects[name]
    book = task.given.plus(aspects.values())
    known = set(map(name_key, book.aspects))
    if lost := sorted({c.aspect for (_, k), c in task.gold.labels.items() if k not in known}):
        listed = ", ".join(lost[:8]) + f" and {len(lost) - 8} more" * (len(lost) > 8)
        log.info("No aspect for the labels that are too rare, or that you deleted: %s.", listed)
    return [*sorted(aspects.values(), key=lambda each: book.lineage(each.name)[::-1]), *rules]


def _group_texts(task: LearningTask) -> dict[str, set[int]]:
    """The texts of each label that is common enough. ENTITY#ATTRIBUTE counts for ENTITY too."""
    spellings: dict[str, str] = {}
    texts, marked = defaultdict[str, set[int]](set), set()
    for number, text in enumerate(task.gold.gold.texts):
        for label in (each.aspect for each in (*text.categories, *text.spans) if each.aspect):
            for each in filter(name_key, (label.partition("#")[0], label)):
                texts[each := spellings.setdefault(name_key(each), each)].add(number)
                marked.update([each] * (not text.categories))
    common = [each for each in texts if each in marked or len(texts[each]) >= FEWEST_TEXTS]
    common.sort(key=lambda label: (-len(texts[label]), label))  # a parent before its children
    return {label: texts[label] for label in common[:MOST_ASPECTS]}


def _find_catch_all(task: LearningTask, texts: dict[str, set[int]]) -> str | None:
    """The label, such as Other, that a text gets for having no other. No words can tell it."""
    for name in (name for name in texts if re.search(CATCH_ALL, split_name(name))):
        rest = set(range(len(task.gold))).difference(*(texts[n] for n in texts if n != name))
        if len(rest & texts[name]) > 0.7 * len(rest | texts[name]):
            return name
    return None


def _to_name(label: str) -> str:
    """FOOD#STYLE_OPTIONS becomes FoodStyleOptions."""
    words = re.findall(r"[^\W_]+", label.lower() if label.isupper() else label)
    name = "".join(word[0].upper() + word[1:] for word in words)
    return name if name[0].isalpha() else f"_{name}"


def _assign_words(
    task: LearningTask, names: dict[str, str], is_weighted: bool
) -> dict[tuple[str, bool], frozenset[str]]:
    """Each aspect's explicit and implicit terms: those labelled with it at over half of their
    occurrences, and the unlabelled clues whose vectors are nearest to its words.

    Where weights will follow, a term is listed only if it is common and nearly always right.
    """
    gold, tokens = task.gold, task.gold.tokens
    lemmas = [word.lower() for word in tokens.strings("LEMMA", slice(None))]
    uses, tags = Counter(lemmas), tokens.strings("POS", slice(None))
    votes, unlabelled = Counter[tuple[str, str, bool]](), Counter[tuple[str, bool]]()
    edges = gold.terms.start.tolist(), gold.terms.end.tolist()
    for span, text, start, end in zip(gold.spans, gold.quote(gold.terms), *edges, strict=True):
        nouns = [lemmas[n] for n in range(start, end) if tags[n] in ("NOUN", "PROPN")]
        whole = lemmas[start] if end - start == 1 else " ".join(text.lower().split())
        if name := names.get(name_key(span.aspect or "")):
            words = nouns if nouns and not span.implicit else [whole]
            votes.update((word, name, span.implicit) for word in words)
        elif span.implicit or tags[start:end] == ["ADJ"]:
            unlabelled[whole, span.implicit] += 1
    owners: dict[str, tuple[str, bool]] = {}
    for (word, name, implicit), count in votes.most_common():
        if (count >= 4 and count > 0.7 * uses[word]) if is_weighted else 2 * count > uses[word]:
            owners.setdefault(word, (name, implicit))
    known = {re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", name).lower(): name for name in names.values()}
    known |= {word: name for word, (name, _) in owners.items()} | task.given.owners
    clues = [each for each, count in unlabelled.most_common() if 2 * count > uses[each[0]]]
    if known and clues:
        vectors = embed_if_possible([*known, *(word for word, _ in clues)], task.language)
        cosines = vectors[len(known) :] @ vectors[: len(known)].T
        for (word, implicit), row in zip(clues, cosines, strict=True):
            if row.max() >= SIMILAR:
                owners.setdefault(word, (list(known.values())[row.argmax()], implicit))
    lists = defaultdict(list)
    for word, owner in owners.items():
        if (
            word[0].isalpha()
            and word not in task.given.owners
            and word_key(word) not in task.deleted
        ):
            lists[owner].append(word)
    return {owner: frozenset(words[:MOST_WORDS]) for owner, words in lists.items()}


def _write_naming_rule(
    task: LearningTask, aspect: str, implicit: bool, words: frozenset[str]
) -> Rule:
    name = f"{aspect.lower()[:32]}_{'clue' if implicit else 'term'}"
    return Rule(
        free_name(name, (each.name for each in task.given)),
        match_any(words),
        (Extract(("word",), aspect=aspect, implicit=implicit),),
        comment=f"Gold terms that are labelled {aspect}, or whose vectors are like its words.",
    )


def _add_weights(
    task: LearningTask,
    new: dict[str, Aspect],
    texts: dict[str, set[int]],
    others: Sequence[Definition],
) -> Iterator[Aspect]:
    """A scorecard for each labelled aspect. That of a person's aspect goes into a new child."""
    gold, given, cards = task.gold, task.given.aspects, {}
    reasons = tuple(
        Reason(label, Polarity(side)) for side, label in LAST_RESORTS[task.language].items()
    )
    for name, rows in texts.items():
        child = Aspect(f"{name}Clues", parent=name, reasons=reasons, comment=f"More of {name}.")
        card = new.get(name, child)
        edited = name in given and (given[name].weights or child.name in given)
        only_child = any(new[n].parent == name and texts[n] == rows for n in new)
        if FEWEST_TEXTS <= len(rows) < len(gold) and not (
            edited or only_child or card.key in task.deleted
        ):
            cards[name] = card
    if not cards:
        return
    labels = np.stack([np.isin(np.arange(len(gold)), sorted(texts[name])) for name in cards], 1)
    annotation = task.annotate(*others, *new.values())
    found = np.zeros((len(gold.tokens.sentence_bounds) - 1, len(cards)), bool)
    for column, name in enumerate(cards):
        found[
            gold.tokens.sentence[annotation.mentions.start[annotation.mentions_of(name)]], column
        ] = True
    used = sum(len(print_definition(each).encode()) for each in (*others, *new.values()))
    room = FILE_SIZE + ASPECT_SIZE * max(len(cards) - 12, 0) - used - 100 * len(cards)
    weights = fit_scorecards(task, labels, found, max(room, LEAST_SIZE))
    weighted = [replace(a, weights=w) for a, w in zip(cards.values(), weights, strict=True)]
    annotation = task.annotate(*others, *new.values(), *weighted)
    presence = annotation.presence()
    for name, card, wanted in zip(cards, weighted, labels.T, strict=True):
        said = presence[:, annotation.program.aspects.index(name)]
        if hits := (said & wanted).sum():
            fit = f"precision {hits / said.sum():.0%}, recall {hits / wanted.sum():.0%}"
            yield replace(card, comment=f"{card.comment}\nOn the training data: {fit}.")
