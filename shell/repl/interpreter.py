"""Runs one statement, for the REPL and for `aspectry query` alike."""

import re
import unicodedata
from dataclasses import replace
from difflib import get_close_matches

import click

from ...dsl.diagnostics import AspectryError, Diagnostic, LocatedError
from ...kb.query.table import Table
from ..commands.registry import all_commands, find_command
from ..render.rule_tables import draw_rules
from ..render.tables import View, explain_columns
from ..session import Session
from .statements import DEFINITIONS, first_word, is_definition, strip_comments


class ReportedError(AspectryError):
    """A command has failed, and has said why itself."""


def run_statement(session: Session, statement: str) -> None:
    """Shows the effect of any change of rules too, whoever made it and wherever."""
    session.show_changes("The rule files have changed.")
    try:
        _dispatch(session, unicodedata.normalize("NFC", statement))
    except (SystemExit, click.exceptions.Exit) as end:
        if end.code if isinstance(end, SystemExit) else end.exit_code:
            raise ReportedError(f'"{first_word(statement)}" failed.') from None
    session.show_changes("The rules have changed.")


def known_words(session: Session) -> list[str]:
    """What a statement can start with."""
    verbs = (
        each.verb for each in all_commands().values() if each.only != "shell" and not each.hidden
    )
    return sorted({*verbs, *DEFINITIONS, *session.base.sources()})


def _dispatch(session: Session, statement: str) -> None:
    verb, text = first_word(statement), strip_comments(statement)
    rest = text[len(verb) :].strip()
    is_query = verb in session.base.sources() and not is_definition(statement)
    found = None if is_query else find_command(verb, rest)
    if is_query and re.search(r"\s--format[\s=]\w+$", text):
        all_commands()["query"].run_line(session, text)
    elif is_query:
        session.show(_answer(session, verb, text))
    elif verb == "aspectry" and rest:  # a line copied from the manual or from a hint
        _dispatch(session, rest)
    elif is_definition(statement) or (verb in DEFINITIONS and not found):
        all_commands()["define"].run_line(session, statement)  # with the comments above it
    elif found and found.only != "shell":
        found.run_line(session, rest)
    elif found:
        raise AspectryError(f'"aspectry {verb}" cannot run here. Run it in a shell.')
    else:
        near = get_close_matches(verb, known_words(session), 2, 0.7)
        choices = " or ".join(f'"{word}"' for word in near)
        remedy = f"Did you mean {choices}?" if near else 'Type "help" to see what can be asked.'
        message = f'unknown word "{verb[:40]}"' if verb else "nothing to run"
        raise LocatedError(Diagnostic.at("query", text, 0, len(verb), message, remedy))


def _answer(session: Session, source: str, query: str) -> Table | View:
    table = session.base.query(query)
    if source != "rules" or "path" not in table.columns or session.format != "table":
        return table
    notes = explain_columns(replace(table, brief=(*table.brief, "added"))) + table.notes
    ordered = bool(re.search(r"\sorder\s+by\s", query, re.I))
    return View(table, lambda: draw_rules(table, ordered), notes)
