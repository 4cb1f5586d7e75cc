"""The interactive prompt: completion, highlighting, history and multi-line input."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial

from prompt_toolkit import PromptSession
from prompt_toolkit.auto_suggest import AutoSuggestFromHistory
from prompt_toolkit.completion import CompleteEvent, Completer, Completion, ThreadedCompleter
from prompt_toolkit.document import Document
from prompt_toolkit.filters import is_searching
from prompt_toolkit.history import FileHistory, InMemoryHistory
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.lexers import PygmentsLexer
from prompt_toolkit.styles import Style

from ..dsl.completion import query_completions, rule_completions
from ..dsl.diagnostics import AspectryError
from ..dsl.printer import print_word
from ..dsl.rulebook import Rulebook
from ..dsl.symbols import symbols
from ..dsl.syntax import Mistake
from ..engine.workspace import labels_of
from ..kb.knowledge import Knowledge
from ..kb.rdf.vocabulary import PREFIXES
from ..kb.store.journal import PRIVATE
from .pygments_lexer import RulesLexer
from .session import Session, commands
from .statements import DEFINITIONS, STRING, first_word, is_complete
from .verbs import verbs

PROMPT = "aspectry> "

# The terminal's own colours, which suit its background whether that is light or dark.
_STYLE = {
    "pygments.keyword": "ansiblue bold",
    "pygments.name.builtin": "ansicyan",
    "pygments.name.attribute": "ansicyan",
    "pygments.name.variable": "ansimagenta",
    "pygments.name.class": "ansigreen",
    "pygments.name.function": "ansigreen",
    "pygments.literal.string": "ansiyellow",
    "pygments.literal.number": "ansimagenta",
    "pygments.operator": "ansicyan",
    "pygments.comment": "ansibrightblack",
}


def prompt_session(session: Session) -> PromptSession[str]:
    private = session.base.folder / PRIVATE
    writable = os.access(private, os.W_OK)
    return PromptSession(
        PROMPT,
        multiline=True,
        prompt_continuation="...> ".rjust(len(PROMPT)),
        key_bindings=_keys(),
        history=FileHistory(private / "history") if writable else InMemoryHistory(),
        auto_suggest=AutoSuggestFromHistory(),
        completer=ThreadedCompleter(Completions(session)),
        lexer=PygmentsLexer(RulesLexer),
        style=Style.from_dict(_STYLE),
        include_default_pygments_style=False,
        reserve_space_for_menu=5,
    )


def keystroke(question: str) -> str:
    """Asks, and gives the first key pressed. Enter gives nothing, and Ctrl-C says no."""
    keys = KeyBindings()

    @keys.add("<any>")
    def answer(event: KeyPressEvent) -> None:
        event.current_buffer.text = event.data if event.data.isprintable() else ""
        event.app.exit(result=event.data)

    try:
        return PromptSession[str](key_bindings=keys).prompt(question)
    except (EOFError, KeyboardInterrupt):
        return "n"


def _keys() -> KeyBindings:
    keys = KeyBindings()

    @keys.add("enter", filter=~is_searching)
    def enter(event: KeyPressEvent) -> None:
        buffer = event.current_buffer
        if is_complete(buffer.text) or not buffer.text.strip():
            buffer.validate_and_handle()
        else:
            buffer.newline(copy_margin=False)

    return keys


class Completions(Completer):
    """Works from the knowledge that the session last saw, so it reads and locks no rule file."""

    def __init__(self, session: Session) -> None:
        self._session = session

    def get_completions(
        self, document: Document, complete_event: CompleteEvent
    ) -> Iterator[Completion]:
        text = document.text_before_cursor
        typed = re.split(r"[^\w:]", text[-200:])[-1].lstrip(":")
        if not (typed or complete_event.completion_requested or text.endswith(("=", "@", "-"))):
            return
        with suppress(AspectryError, OSError):
            for word in dict.fromkeys(self._words(text, typed)):
                if word.strip('"').casefold().startswith(typed.casefold()):
                    yield Completion(word, -len(typed))

    def _words(self, text: str, typed: str) -> Iterable[str]:
        base, knowledge, first = self._session.base, self._session.seen, first_word(text)
        unquoted = re.sub(STRING, "", text).rpartition("\n")[2]
        if not knowledge or set(unquoted) & set('"“#'):
            return ()
        if not first_word(text.removesuffix(typed)) or first == "help":
            return sorted([*verbs(), *base.sources(), *commands()])
        book = knowledge.rulebook
        if first in DEFINITIONS:
            return rule_completions(text, book, labels_of(knowledge))
        if first == "find" and text.count("{") > text.count("}"):
            block = text[text.index("{") :]
            return rule_completions(f"rule found {{ match {block}", book, labels_of(knowledge))
        if first == "sparql":
            return [f"{prefix}:" for prefix in PREFIXES]
        if first in verbs() and (where := re.search(r"\swhere\s", text)):  # a slice of the reviews
            return query_completions(
                f"reviews{text[where.start() :]}",
                {name: partial(base.fields, name) for name in base.sources()},
            )
        if first in verbs():
            return _from_usage(verbs()[first].usage, text.removesuffix(typed), knowledge)
        return query_completions(
            text, {name: partial(base.fields, name) for name in base.sources()}
        )


def _from_usage(usage: str, done: str, knowledge: Knowledge) -> Iterator[str]:
    """After a word of the usage comes what follows it there. After anything else, a later word."""
    slots, words = (re.findall(r"[\w|]+", re.sub(STRING, " TEXT ", t)) for t in (usage, done))
    reached = 0
    for word in words[1:]:
        later = (n for n, slot in enumerate(slots) if n > reached and word in slot.split("|"))
        reached = next(later, reached)
    following = slots[reached + 1 :]
    if words[-1].lower() in slots[reached].split("|"):
        following = following[:1]
    elif done.rstrip().endswith(","):
        following = [slot for slot in following if slot.isupper()][:1]
    else:
        following = [slot for slot in following if slot.islower()]
    for slot in following:
        yield from slot.split("|") if slot.islower() else _fillers(slot, done, knowledge.rulebook)


def _fillers(slot: str, done: str, book: Rulebook) -> Iterable[str]:
    """The names that can stand for a placeholder of a usage."""
    match slot:
        case "RULE":
            return [*book.rules, *(book.aspects if first_word(done) == "why" else book.triples)]
        case "ASPECT":
            return book.aspects
        case "LEXICON" | "PATTERN" if slot == "LEXICON" or done.endswith("@"):
            return book.lexicons
        case "PATTERN":
            return [*book.aspects, *book.rules]
        case "NAME":
            return sorted(definition.name for definition in book)
        case "WORDS" if first_word(done) != "add":
            return map(print_word, sorted(book.owners))
        case "NODE" if "{" in done:
            with suppress(Mistake):
                block = done[done.index("{") : done.rfind("}") + 1]
                found = symbols(f"rule found {{ match {block} }}")
                return [each.text for each in found if each.role == "node" and each.text != "_"]
        case "NODE":
            return ["word"]
    return ()
