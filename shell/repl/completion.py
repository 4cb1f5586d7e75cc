"""What can be typed next at the prompt, by the commands' declarations and the grammars."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial

import click
from lark import UnexpectedInput
from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document

from ...dsl.completion import query_completions, rule_completions
from ...dsl.diagnostics import AspectryError
from ...dsl.printer import print_word
from ...dsl.rulebook import Rulebook
from ...dsl.symbols import symbols
from ...dsl.syntax import Mistake
from ...kb.rdf.vocabulary import PREFIXES
from ..commands.phrases import STRING, phrase_parser
from ..commands.registry import Command, all_commands, find_command
from ..session import Session
from .interpreter import known_words
from .statements import DEFINITIONS, first_word


class Completions(Completer):
    """Works from the knowledge that the session last saw, so it reads and locks no rule file."""

    def __init__(self, session: Session) -> None:
        self._session = session

    def get_completions(
        self, document: Document, complete_event: CompleteEvent
    ) -> Iterator[Completion]:
        text = document.text_before_cursor
        option = re.search(r"(?<=\s)--[\w-]*\Z", text[-200:])
        typed = option[0] if option else re.split(r"[^\w:]", text[-200:])[-1].lstrip(":")
        if re.sub(STRING, "", text).count('"') == 1:  # a name with spaces, half typed
            text, _, typed = text.rpartition('"')
            with suppress(AspectryError, OSError):
                fitting = (
                    w for w in self._words(text, "") if w.lower().startswith(f'"{typed.lower()}')
                )
                yield from (Completion(word, -len(typed) - 1) for word in fitting)
            return
        if not (typed or complete_event.completion_requested or text.endswith(("=", "@", "-"))):
            return
        with suppress(AspectryError, OSError):  # a half-typed line may ask for anything
            for word in dict.fromkeys(self._words(text, typed)):
                if word.strip('"').casefold().startswith(typed.casefold()):
                    yield Completion(word, -len(typed))

    def _words(self, text: str, typed: str) -> Iterable[str]:
        knowledge, verb, done = self._session.seen, first_word(text), text.removesuffix(typed)
        unquoted = re.sub(STRING, "", text).rpartition("\n")[2]
        if not knowledge or set(unquoted) & set('"“#'):
            return ()
        if not first_word(done) or verb == "help":
            return known_words(self._session)
        book, rest = knowledge.rulebook, done.lstrip()[len(verb) :].lstrip()
        if verb in DEFINITIONS:
            return rule_completions(text, book, self._session.base.labels())
        if verb == "find" and text.count("{") > text.count("}"):
            block = text[text.index("{") :]
            return rule_completions(
                f"rule found {{ match {block}", book, self._session.base.labels()
            )
        if verb == "find" and done.endswith("@"):
            return book.lexicons
        if verb == "sparql":
            return [f"{prefix}:" for prefix in PREFIXES]
        if not (command := find_command(verb, rest)):
            return self._query_words(text)
        if typed.startswith("--"):
            return command.options
        if option := command.options.get((rest.split() or [""])[-1]):
            return _parameter_words(option, book)
        # Until the next word says which, a line may be any of the commands that share its verb.
        namesakes = [each for each in all_commands().values() if each.verb == verb]
        commands = [command] if rest else namesakes
        return (word for each in commands for word in self._command_words(each, rest, typed, book))

    def _query_words(self, text: str) -> list[str]:
        base = self._session.base
        sources = {name: partial(base.fields, name) for name in base.sources()}
        return query_completions(text, sources)

    def _command_words(
        self, command: Command, rest: str, typed: str, book: Rulebook
    ) -> Iterable[str]:
        if not command.phrase:
            arguments = [each for each in command.params if isinstance(each, click.Argument)]
            following = arguments[len(rest.split()) :] or [a for a in arguments if a.nargs < 0]
            return _parameter_words(following[0], book) if following else ()
        lark = phrase_parser(command.key)
        state = lark.parse_interactive(rest)
        try:
            tokens = list(state.iter_parse())
        except UnexpectedInput:
            return ()
        accepted = sorted(state.accepts() - {"$END"})
        if "TEXT" in accepted and command.verb == "within":
            return self._query_words(typed)
        spellings = (lark.get_terminal(name).pattern.value for name in accepted)
        words = [word for word in spellings if word.isalpha() and word in command.phrase]
        words += (name for kind in accepted for name in _names(kind, command.verb, rest, book))
        starts = [token.end_pos or 0 for token in tokens if token.lower() in ("where", "with")]
        if starts or command.phrase.startswith("FILTER"):
            sliced = self._query_words(f"reviews where {rest[max([0, *starts]) :]}{typed}")
            words += (word for word in sliced if word not in ("group", "order", "limit"))
        return words


def _parameter_words(parameter: click.Parameter, book: Rulebook) -> Iterable[str]:
    if isinstance(parameter.type, click.Choice):
        return map(str, parameter.type.choices)
    return _names(parameter.human_readable_name.upper(), "", "", book)


def _names(kind: str, verb: str, done: str, book: Rulebook) -> Iterable[str]:
    """The names that can stand for a terminal of repl.lark, or for an argument of that name."""
    match kind:
        case "ASPECT" | "ASPECTS":
            return book.aspects
        case "RULE":
            return [*book.rules, *book.triples]
        case "NAME" if verb == "why":
            return [*book.rules, *book.aspects, *book.triples]
        case "NAME":
            return sorted(definition.name for definition in book)
        case "PATTERN":
            return [*book.aspects, *book.rules, *book.triples]
        case "NODE" if "{" in done:
            with suppress(Mistake):
                block = done[done.index("{") : done.rfind("}") + 1]
                found = symbols(f"rule found {{ match {block} }}")
                return [each.text for each in found if each.role == "node" and each.text != "_"]
        case "NODE":
            return ["word"]
        case "TERM" if verb != "add":
            return map(print_word, sorted(book.owners))
    return ()
