"""The model to rule text, for definitions that a program made."""

import re
from collections.abc import Iterable, Iterator
from decimal import Decimal

from .model import (
    QUALIFIERS,
    SCORES,
    WORD_KINDS,
    Action,
    Aspect,
    Block,
    Condition,
    Definition,
    Entry,
    Example,
    Extract,
    Growth,
    Lexicon,
    Link,
    Opinion,
    Pattern,
    Reason,
    Reasons,
    Rule,
    Scale,
    Test,
    Triple,
    Veto,
)
from .syntax import quote

WIDTH = 96
ARROWS = {"chain": ("->", "->"), "common cause": ("<-", "->"), "common effect": ("->", "<-")}


def print_definition(definition: Definition) -> str:
    """Text that parses back to `definition`, under its comment."""
    head = f"{definition.keyword} {definition.name}"
    match definition:
        case Lexicon(entries=entries):
            ordered = sorted(entries, key=lambda e: (e.word.casefold(), e.word, str(e.score)))
            body = _wrap(list(map(_entry, ordered)))
        case Aspect():
            body = [f"parent {definition.parent}"] if definition.parent else []
            for kind in WORD_KINDS:
                body += _word_list(kind, _print_words(definition.words(kind)))
            heaviest = sorted(definition.weights, key=lambda e: (-(e.score or 0), e.word))
            body += _word_list("clues", list(map(_entry, heaviest)))
            body += [*_reasons(definition.reasons), *map(print_example, definition.examples)]
        case Reasons():
            body = list(_reasons(definition.reasons))
        case Pattern():
            head += _arguments(definition.parameters)
            body = list(_block(definition.body))
        case Rule():
            facts = list(_facts(definition.body))
            body = ["off"] * definition.off
            body += [f"priority {definition.priority}"] if definition.priority else []
            body += _brace("match", facts) if facts else []
            body += _clauses(definition.body)
            body += [*map(_action, definition.actions), *map(print_example, definition.examples)]
        case Triple():
            body = [print_path(definition), *["off"] * definition.off]
            body += map(print_example, definition.examples)
        case _:
            raise TypeError(definition)
    comment = [f"# {line}".rstrip() for line in definition.comment.splitlines()]
    tail = _growths("with", definition.growths) if isinstance(definition, Pattern) else ""
    return "\n".join([*comment, *_brace(head, body)]) + tail


def print_path(triple: Triple) -> str:
    (left, right), (first, middle, last) = ARROWS[triple.connection], print_parts(triple)
    return f"{first} {left} {middle} {right} {last}"


def print_parts(triple: Triple) -> list[str]:
    """Each aspect of a triple with its qualifier: `complaint Staff`."""
    qualifiers = {None: "", **{polarity: f"{word} " for word, polarity in QUALIFIERS.items()}}
    members = zip(triple.polarities, triple.aspects, strict=True)
    return [qualifiers[polarity] + aspect for polarity, aspect in members]


def print_word(word: str) -> str:
    return word if re.fullmatch(r"\w+(['’-]\w+)*", word) else quote(word)


def print_condition(condition: Condition) -> str:
    return " or ".join(map(_test, condition.tests))


def print_link(link: Link) -> str:
    return f"{_name(link.source)} {_relation(link)} {_name(link.target)}"


def _brace(head: str, lines: list[str]) -> list[str]:
    if len(lines) <= 1 and len(inline := " ".join([head, "{", *lines, "}"])) <= WIDTH:
        return [inline]
    return [f"{head} {{", *(f"  {line}" for line in lines), "}"]


def _wrap(words: list[str]) -> list[str]:
    lines: list[str] = []
    for word in words:
        if lines and len(lines[-1]) + len(word) + 8 <= WIDTH:
            lines[-1] += f" {word},"
        else:
            lines.append(f"{word},")
    return [*lines[:-1], *(last[:-1] for last in lines[-1:])]


def _entry(entry: Entry) -> str:
    return print_word(entry.word) + ("" if entry.score is None else f": {_number(entry.score)}")


def _print_words(words: Iterable[str]) -> list[str]:
    return [print_word(word) for word in sorted(words, key=lambda w: (w.casefold(), w))]


def _reasons(reasons: Iterable[Reason]) -> Iterator[str]:
    for reason in reasons:
        head = f"reason {quote(reason.label)}" + " positive" * (reason.polarity == "positive")
        yield from _brace(head, _wrap(_print_words(reason.words))) if reason.words else [head]


def _word_list(keyword: str, printed: list[str]) -> list[str]:
    if not printed:
        return []
    first, *rest = _wrap([f"{keyword} {printed[0]}", *printed[1:]])
    return [first, *(f"  {line}" for line in rest)]


def _block(block: Block) -> Iterator[str]:
    yield from _facts(block)
    yield from _clauses(block)


def _facts(block: Block) -> Iterator[str]:
    """A line for each link. A node's conditions stand where it first appears."""
    waiting = {node.name: node.conditions for node in block.nodes}

    def node(name: str) -> str:
        return _name(name) + _conditions(waiting.pop(name, ()))

    line, end = "", ""
    for link in block.links:
        left, right, relation = link.source, link.target, _relation(link)
        # An unnamed node can only be named again by going on from it in the same line.
        one_way = link.relation == "refers to"
        if _name(end) == "_" and (end == left or (end == right and not one_way)):
            if end == right:
                right, relation = left, _relation(link, backwards=True)
            line += f" {relation} {node(right)}"
        else:
            yield from [line] if line else []
            shared = sum(left in (k.source, k.target) for k in block.links) > 1
            if _name(left) == "_" and shared and not one_way:
                left, right, relation = right, left, _relation(link, backwards=True)
            line = f"{node(left)} {relation} {node(right)}"
        end = right
    yield from [line] if line else []
    yield from map(node, list(waiting))
    for call in block.calls:
        yield call.pattern + _arguments(call.arguments)


def _clauses(block: Block) -> Iterator[str]:
    for choice in block.either:
        for index, branch in enumerate(choice.branches):
            yield from _brace("or" if index else "either", list(_block(branch)))
    for keyword, parts in ("unless", block.unless), ("maybe", block.maybe):
        for part in parts:
            yield from _brace(keyword, list(_block(part)))


def _relation(link: Link, backwards: bool = False) -> str:
    if link.relation in ("sibling of", "refers to"):
        return link.relation
    if link.relation == "in the sentence before":
        return "in the sentence after" if backwards else link.relation
    if link.relation == "before":
        limit = {None: "", 1: "just "}.get(link.distance, f"up to {link.distance} ")
        return limit + ("after" if backwards else "before")
    shaft = f"-{'|'.join(sorted(link.labels))}-" if link.labels else "-"
    reach = 1 if link.relation == "head of" else 2
    return "<" * reach + shaft if backwards else shaft + ">" * reach


def _name(name: str) -> str:
    return "_" if re.fullmatch(r"_\d+", name) else name


def _arguments(arguments: Iterable[str]) -> str:
    return f"({', '.join(map(_name, arguments))})"


def _conditions(conditions: tuple[Condition, ...]) -> str:
    return f"[{', '.join(map(print_condition, conditions))}]" if conditions else ""


def _test(test: Test) -> str:
    if test.regex is not None:
        return f"{test.attribute} {'!~' if test.negated else '~'} /{test.regex}/"
    if test.inequality:
        return f"{test.attribute}{test.inequality}{min(test.values)}"
    members = [*map(print_word, sorted(test.values)), *(f"@{n}" for n in sorted(test.lexicons))]
    if len(members) == 1 and test.values:
        return f"{test.attribute}{'!=' if test.negated else '='}{members[0]}"
    listed = members[0] if len(members) == 1 else f"({', '.join(members)})"
    return f"{test.attribute} {'not in' if test.negated else 'in'} {listed}"


def _growths(keyword: str, growths: tuple[Growth, ...]) -> str:
    steps = ", ".join(growth.label + _conditions(growth.conditions) for growth in growths)
    return f" {keyword} {steps}" if steps else ""


def _action(action: Action) -> str:
    match action:
        case Extract():
            text = "extract " + " + ".join(action.nodes)
            text += _growths("with", action.growths) + _growths("across", action.spreads)
            if action.aspect:
                return f"{text} {'implies' if action.implicit else 'as'} {action.aspect}"
            return text + " implicit" * action.implicit
        case Veto():
            return f"veto {action.node}" + (f" as {action.aspect}" if action.aspect else "")
        case Opinion():
            words = ["opinion", action.node]
            if action.score is not None:
                named = {score: polarity for polarity, score in SCORES.items()}
                words.append(named.get(action.score) or _number(action.score))
            words += [f"from @{action.lexicon}"] if action.lexicon else []
            words += [f"about {action.target}"] if action.target else []
            words += [f"weight {_number(action.weight)}"] if action.weight != 1 else []
            return " ".join(words)
        case Scale():
            return f"scale {action.node} by {_number(action.factor)}"


def print_example(example: Example) -> str:
    keyword = "expect" if example.expected else "reject"
    return f"{keyword} {quote(example.text)} {example.polarity or ''}".rstrip()


def _number(number: float) -> str:
    return f"{Decimal(repr(float(number))).normalize():f}"
