"""An aspect's word lists, as the rules that they stand for: `Price.keywords`, `Price.bad`."""

from collections.abc import Iterator

from .memo import cache_by_identity
from .model import (
    OWNED_KINDS,
    WORD_KINDS,
    Action,
    Aspect,
    Block,
    Condition,
    Extract,
    Node,
    Opinion,
    Polarity,
    Rule,
    Test,
    Veto,
    WordKind,
)

OPINION_KINDS: dict[Polarity, tuple[WordKind, ...]] = {
    Polarity.NEGATIVE: ("complaints", "bad"),
    Polarity.POSITIVE: ("praise", "good"),
}
_SCORES = {"complaints": -0.5, "bad": -0.5, "praise": 0.5, "good": 0.5}


@cache_by_identity
def word_rules(aspect: Aspect) -> tuple[Rule, ...]:
    return tuple(_build_rules(aspect))


def _build_rules(aspect: Aspect) -> Iterator[Rule]:
    for kind in WORD_KINDS:
        if words := aspect.words(kind):
            actions: list[Action] = [Veto("word", aspect.name)] if kind == "except" else []
            if kind in OWNED_KINDS:
                actions.append(Extract(("word",), aspect=aspect.name, implicit=kind != "keywords"))
            if kind in _SCORES:
                actions.append(Opinion("word", _SCORES[kind]))
            yield Rule(f"{aspect.name}.{kind}", match_any(words), tuple(actions))
    if words := frozenset(entry.word for entry in aspect.weights):
        action = Extract(("word",), aspect=aspect.name, implicit=True)
        yield Rule(f"{aspect.name}.weights", match_any(words), (action,))


def match_any(words: frozenset[str]) -> Block:
    return Block((Node("word", (Condition((Test("word", words),)),)),))
