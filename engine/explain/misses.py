"""The nearest miss: the tokens that come closest to a block, and the facts that they fail."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from difflib import SequenceMatcher

import numpy as np

from ...dsl.model import Block, Condition, Link, Node, Test
from ...dsl.printer import print_condition, print_link
from ..matching.anaphora import antecedents
from ..matching.compiler import WORD_ATTRIBUTES, Compiler
from ..nlp.tokens import Mask
from .trials import ParsedToken, Trial

BEAM = 500  # partial bindings kept at each node

# What failing costs. A parser gets labels and tags wrong more often than words and heads.
WRONG_WORD, WRONG_LINK, WRONG_LABEL = 3.0, 3.0, 2.0


@dataclass(frozen=True)
class Miss:
    cost: float
    tokens: Mapping[str, int]
    failures: tuple[str, ...]


def find_nearest_miss(block: Block, trial: Trial, compiler: Compiler) -> Miss:
    """A beam search for the distinct tokens that fail the facts of `block` least."""
    size, runner = len(trial.words), trial.annotator.runner
    if size < len(block.nodes):
        return Miss(np.inf, {}, (f"it needs {len(block.nodes)} tokens, and the text has {size}",))
    meets = {
        condition: runner.meets(compiler.conjunctions([condition]), np.arange(size))
        for node in block.nodes
        for condition in node.conditions
    }
    related = {link: _find_pairs(link, trial, compiler) for link in block.links}
    names = _joining_order(block)
    conditions = {node.name: node.conditions for node in block.nodes}
    rows, costs = np.empty((1, 0), np.intp), np.zeros(1)
    for step, name in enumerate(names):
        grid = np.repeat(costs[:, None], size, axis=1)
        for condition in conditions[name]:
            grid += ~meets[condition] * _failure_costs(condition, trial.words)
        for link in block.links:
            if link.target == name and link.labels:
                grid += [WRONG_LABEL * (word.dep not in link.labels) for word in trial.words]
            if link.target == name and link.source in names[:step]:
                grid += WRONG_LINK * ~related[link][rows[:, names.index(link.source)]]
            elif link.source == name and link.target in names[:step]:
                grid += WRONG_LINK * ~related[link].T[rows[:, names.index(link.target)]]
        np.put_along_axis(grid, rows, np.inf, axis=1)
        best = np.argsort(grid, axis=None, kind="stable")[:BEAM]
        rows, costs = np.column_stack([rows[best // size], best % size]), grid.ravel()[best]
    tokens = dict(zip(names, rows[0].tolist(), strict=True))
    words = {name: trial.words[token] for name, token in tokens.items()}
    failures = [
        f"{display_name(name)}[{_abridge(c)}] fails: "
        + _describe_token(c, words[name], meets[c], trial)
        for name in names
        for c in conditions[name]
        if not meets[c][tokens[name]]
    ]
    for link in block.links:
        source, target = words[link.source], words[link.target]
        if not related[link][source.index, target.index]:
            failures.append(
                f"{print_link(link)} fails: {_describe_link(link, source, target, trial)}"
            )
        elif link.labels and target.dep not in link.labels:
            failures.append(f'{print_link(link)} fails: "{target.text}" has the label {target.dep}')
    return Miss(float(costs[0]), tokens, tuple(failures))


def display_name(name: str) -> str:
    """A node's name as it was written."""
    return "_" if is_anonymous(name) else name


def is_anonymous(name: str) -> bool:
    own = name.split(".")[1] if "." in name else name  # a pattern's node is `praised.verb.1`
    return own[0] == "_" and own[1:].isdigit()


def _find_pairs(link: Link, trial: Trial, compiler: Compiler) -> Mask:
    """Which pairs of tokens stand in a link's relation, whatever their labels."""
    bare = replace(link, source="a", target="b", labels=frozenset())
    related = np.zeros((len(trial.words),) * 2, bool)
    for found in trial.annotator.runner.run(compiler.plans(Block((Node("a"), Node("b")), (bare,)))):
        related[found.nodes["a"], found.nodes["b"]] = True
    return related


def _joining_order(block: Block) -> list[str]:
    """The most constrained node first, and then always one that is linked to those before."""
    waiting = [node.name for node in sorted(block.nodes, key=lambda node: -len(node.conditions))]
    names: list[str] = []
    while waiting:
        ends = [{link.source, link.target} for link in block.links]
        near = {name for pair in ends if pair.intersection(names) for name in pair}
        names.append(next((name for name in waiting if name in near), waiting[0]))
        waiting.remove(names[-1])
    return names


def _failure_costs(condition: Condition, words: list[ParsedToken]) -> np.ndarray:
    """What it costs each word to fail. Among equals, a word spelt like a wanted one is nearest."""
    tests = [test for test in condition.tests if test.attribute in WORD_ATTRIBUTES]
    wanted = sorted({value.lower() for t in tests if not t.negated for value in t.values})

    def similarity(word: ParsedToken) -> float:
        text = word.text.lower()
        alike = (each for each in wanted if each[0] == text[0])
        return max((SequenceMatcher(None, each, text).ratio() for each in alike), default=0)

    return (WRONG_WORD if tests else WRONG_LABEL) - np.array(list(map(similarity, words))) / 4


def _abridge(condition: Condition) -> str:
    """A long list is cut after its fifth word."""
    word = r'(?:"[^"]*"|[^,()"]+)'
    return re.sub(
        rf"(\((?:{word}, ){{5}})(?:{word}, )+{word}\)", r"\1…)", print_condition(condition)
    )


def _describe_token(condition: Condition, word: ParsedToken, meets: Mask, trial: Trial) -> str:
    values = dict.fromkeys(_describe_value(test, word, trial) for test in condition.tests)
    lexical = all(test.attribute in WORD_ATTRIBUTES for test in condition.tests)
    nowhere = ", and no other word fits" if lexical and not meets.any() else ""
    return f'"{word.text}" has {", ".join(values)}{nowhere}'


def _describe_value(test: Test, word: ParsedToken, trial: Trial) -> str:
    attribute = {"word": "lemma", "number": "text"}.get(test.attribute, test.attribute)
    (field,) = trial.tokens.fields_of(np.array([word.index]))
    values = vars(word) | {"lower": word.text.lower(), "field": field}
    return f"{attribute}={values[attribute] or 'nothing'}"


def _describe_link(link: Link, source: ParsedToken, target: ParsedToken, trial: Trial) -> str:
    sentence = trial.tokens.sentence
    if link.relation == "refers to":
        (noun,) = antecedents(trial.annotator.runner.index, np.array([source.index])).tolist()
        meant = f'"{trial.words[noun].text}"' if noun >= 0 else "nothing"
        return f'"{source.text}" refers to {meant}'
    if link.relation == "in the sentence before":
        return f'"{target.text}" is not in the sentence after "{source.text}"'
    if sentence[source.index] != sentence[target.index]:
        return f'"{source.text}" and "{target.text}" are in different sentences'
    if link.relation == "before":
        gap = target.index - source.index
        side = "before" if gap > 0 else "after"
        return f'"{source.text}" is {abs(gap)} {side} "{target.text}"'
    return " and ".join(
        f'"{word.text}" is the root'
        if word.head == word.index
        else f'"{word.text}" hangs from "{trial.words[word.head].text}" by {word.dep}'
        for word in ((source, target) if link.relation == "sibling of" else (target,))
    )
