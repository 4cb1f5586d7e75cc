"""The one declaration of a command, from which both interfaces, help and completion are made."""

import re
import shlex
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from enum import Enum
from functools import cache
from importlib import import_module
from inspect import cleandoc
from os.path import expanduser
from pkgutil import iter_modules
from typing import Any, Literal

import click

from ...dsl.diagnostics import AspectryError, Diagnostic, LocatedError
from ...dsl.syntax import Mistake
from ..render.tables import FORMATS
from ..session import Session
from .phrases import STRING, parse_phrase, requote_words

HELP_OPTIONS = ["-h", "--help"]
# Help lists these first under their headings, and then the rest as they are declared.
_FIRST = "start add discover analyze report recommend query repl show check test learn demo init"


class Task(Enum):
    """The headings under which help lists the commands, in order."""

    EVERYDAY = "Everyday"
    FINDINGS = "Read the findings"
    EXPLORE = "Look into the rules and reviews"
    EDIT = "Edit the rules"
    CHECK = "Check the rules"
    LEARN = "Learn words and rules"
    SETUP = "Set up a knowledge base"
    EXCHANGE = "Work with other tools"
    SESSION = "At the prompt"


class Command(click.Command):
    """A click command that also runs from a line of the REPL, and shows what it returns."""

    def __init__(
        self,
        name: str,
        *,
        task: Task,
        example: str,
        phrase: str = "",
        verbatim: bool = False,
        when: str = "",
        only: Literal["shell", "repl"] | None = None,
        **settings: Any,
    ) -> None:
        super().__init__(name, {"help_option_names": HELP_OPTIONS}, **settings)
        self.key, self.verb = name, example.split()[0]
        self.task, self.example, self.phrase = task, example, phrase
        self.verbatim, self.when, self.only = verbatim, when, only
        self.epilog = f"\b\nFor example: {example}"
        returns = str(self.callback.__annotations__["return"])
        own = any(each.name == "format" for each in self.params)
        self._formats = bool(re.search("Table|View", returns)) and not own
        if self._formats:
            choices = click.Choice(FORMATS, case_sensitive=False)
            self.params.append(click.Option(["--format"], type=choices, help="How to print it."))

    @property
    def summary(self) -> str:
        """The docstring's first paragraph."""
        return " ".join(cleandoc(self.help or "").partition("\n\n")[0].split())

    @property
    def title(self) -> str:
        """What is typed for it, which is two words where it shares its verb."""
        return " ".join(self.example.split()[: 1 + bool(self.when)])

    @property
    def usage(self) -> str:
        return " ".join([self.verb, *self.collect_usage_pieces(click.Context(self))])

    @property
    def options(self) -> dict[str, click.Option]:
        """By each of their spellings."""
        declared = (each for each in self.params if isinstance(each, click.Option))
        return {name: each for each in declared for name in (*each.opts, *each.secondary_opts)}

    def collect_usage_pieces(self, ctx: click.Context) -> list[str]:
        pieces = [self.phrase] if self.phrase else super().collect_usage_pieces(ctx)[1:]
        return pieces + ["[OPTIONS]"] * bool(self.options)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """On the command line, the arguments that are not options make the phrase."""
        if (self.phrase or self.verbatim) and not ctx.resilient_parsing:
            end = args.index("--") if "--" in args else len(args)
            marked = list(zip(args[:end], self._mark_options(args[:end]), strict=True))
            words = [word for word, is_option in marked if not is_option] + args[end + 1 :]
            args = [word for word, is_option in marked if is_option]
            if words:
                ctx.default_map = self._read_words(words)
        return super().parse_args(ctx, args)

    def run_line(self, session: Session, text: str) -> None:
        """Runs the command on the rest of a line of the REPL."""
        values, options = {}, text
        if self.phrase or self.verbatim:
            words = re.findall(rf"\s*(?:{STRING}|(?<!\S)(?:'[^']*'(?!\S)|#.*)|\S)+", text)
            marked = list(zip(words, self._mark_options([w.strip() for w in words]), strict=True))
            options = "".join(word for word, is_option in marked if is_option)
            if phrase := "".join(word for word, is_option in marked if not is_option).strip():
                values = self._read_phrase(phrase)
        try:
            arguments = _split_line(options)
            with self.make_context(self.verb, arguments, obj=session, default_map=values) as ctx:
                self.invoke(ctx)
        except click.ClickException as error:
            raise AspectryError(f"{error.format_message()}\n{self._remedy}") from None

    def invoke(self, ctx: click.Context) -> None:
        session: Session = ctx.obj
        with session.using_format(ctx.params.pop("format") if self._formats else None):
            assert self.callback
            session.show(ctx.invoke(self.callback, session, **ctx.params))

    @property
    def _remedy(self) -> str:
        return f"Write: {self.usage}\nFor example: {self.example}"

    def _mark_options(self, words: Sequence[str]) -> Iterator[bool]:
        """Whether each word is an option or an option's value. An arrow such as -amod-> is not."""
        options, is_value = self.options, False
        for word in words:
            option = options.get(word) or options.get(word[:2])
            named = option or word in HELP_OPTIONS or re.fullmatch(r"--([a-z][\w-]*(=.*)?)", word)
            yield is_value or bool(named)
            is_value = not is_value and word in options and not options[word].is_flag

    def _read_words(self, words: Sequence[str]) -> dict[str, Any]:
        if not self.verbatim:
            with suppress(LocatedError):  # the quotes may have been only for the shell
                return self._read_phrase(requote_words(words))
        return self._read_phrase(" ".join(words))

    def _read_phrase(self, phrase: str) -> dict[str, Any]:
        """The parameters' values. A part `no_X` turns the flag X off."""
        if self.verbatim:
            return {"text": phrase}
        try:
            parts = parse_phrase(self.key, phrase)
        except Mistake as mistake:
            line, shift = f"{self.verb} {phrase}", len(self.verb) + 1
            place = mistake.start + shift, mistake.end + shift
            raise LocatedError(
                Diagnostic.at("query", line, *place, mistake.message, self._remedy)
            ) from None
        values: dict[str, Any] = {}
        for name, texts in parts.items():
            parameter = next(each for each in self.params if each.name == name.removeprefix("no_"))
            if isinstance(parameter, click.Option) and parameter.is_flag:
                values[name.removeprefix("no_")] = not name.startswith("no_")
            else:
                values[name] = texts if parameter.nargs < 0 or parameter.multiple else texts[0]
        return values


COMMANDS: dict[str, Command] = {}


def command(
    task: Task, example: str, name: str = "", **settings: Any
) -> Callable[[Callable[..., Any]], Command]:
    """Declares a command, which is typed as the first word of `example`. Its docstring is its help.

    The function takes the session, then click's parameters. What it returns is shown, and one that
    returns a `Table` or a `View` takes `--format`. The settings are:

    - `phrase`: its usage, such as "[ASPECT] [where FILTER]", where repl.lark has a rule for it.
    - `verbatim`: the rest of the line is its one argument, `text`.
    - `when`: with a `name` of its own, it takes the lines of another's verb that match this.
    - `only`: "shell" or "repl", if it makes no sense in the other.
    """

    def register(function: Callable[..., Any]) -> Command:
        key = name or example.split()[0]
        declare = click.command(key, Command, task=task, example=example, **settings)
        COMMANDS[key] = declare(function)
        return COMMANDS[key]

    return register


@cache
def all_commands() -> dict[str, Command]:
    """Their modules are imported on first use, which a query never comes to."""
    package = import_module(".", __package__)
    for module in iter_modules(package.__path__):
        import_module(f".{module.name}", __package__)
    return COMMANDS


def find_command(verb: str, rest: str = "") -> Command | None:
    """The command that a line means. `add reviews.csv` and `add keyword ...` are different ones."""
    special = (each for each in all_commands().values() if each.verb == verb and each.when)
    fitting = (each for each in special if re.match(each.when, rest, re.I | re.S))
    return next(fitting, COMMANDS.get(verb))


def commands_by_task(excluding: str) -> dict[Task, list[Command]]:
    """In the order of help, less those that are only for the "shell", or the "repl"."""
    known = all_commands()
    first = [known[name] for name in _FIRST.split() if name in known]
    listed = [each for each in dict.fromkeys([*first, *known.values()]) if not each.hidden]
    grouped = {t: [c for c in listed if c.task is t and c.only != excluding] for t in Task}
    return {task: commands for task, commands in grouped.items() if commands}


def _split_line(text: str) -> list[str]:
    """Splits as a shell would, but leaves the backslashes of Windows paths alone."""
    words = shlex.shlex(re.sub("[“”]", '"', text), posix=True)
    words.whitespace_split, words.escape, words.commenters = True, "", ""
    try:
        return list(map(expanduser, words))
    except ValueError:
        raise AspectryError("A quote is never closed.") from None
