"""The command that measures an aspect's rules by a person's answers, and offers edits."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ...dsl.diagnostics import AspectryError
from ..render.audits import audit_view, describe_proposal, draw_question
from ..render.tables import View
from ..render.terminal import display, format_count, notify
from ..session import Session
from .options import OUTPUT, force_option, write_output
from .registry import Task, command

if TYPE_CHECKING:
    from ...engine.audit.auditor import Auditor
    from ...engine.audit.sheets import Answer

_KEYS: dict[str, Answer] = {"n": "unrelated", "y": "mention", "c": "complaint"}


@command(Task.CHECK, "audit Staff")
@click.argument("aspect")
@click.option("--count", type=click.IntRange(0, 5000), help="Questions to ask; by default 130.")
@click.option("--sheet", type=OUTPUT, help="Write the questions to this CSV file instead.")
@click.option("--read", type=click.Path(exists=True, path_type=Path), help="Read a filled sheet.")
@click.option("--accept", type=click.IntRange(1), metavar="N", help="Make the proposed edit N.")
@force_option
def audit(
    session: Session,
    aspect: str,
    count: int | None,
    sheet: Path | None,
    read: Path | None,
    accept: int | None,
    force: bool,
) -> View | None:
    """Judge sampled sentences, to learn how right an aspect is.

    Each answer is one key, and is saved at once. About 100 give precision, recall and the true
    share of complaints, and 30 more teach edits. With --count 0 it only shows the result.
    """
    if sum(each is not None for each in (sheet, read, accept)) > 1:
        raise click.UsageError("Give only one of --sheet, --read and --accept.")
    auditor, is_live = session.base.audit(aspect), sys.stdin.isatty() and sys.stdout.isatty()
    counted = () if count is None else (count,)
    if sheet:
        # The mark makes Excel read it as UTF-8.
        write_output(session, sheet, "\ufeff" + auditor.sheet(*counted).to_csv(), force)
        notify(
            f'Write yes or no under "about" and "complaint". Then: audit {aspect} --read {sheet}'
        )
        return None
    if read:
        notify(f"Read {format_count(auditor.read_sheet(read), 'answer')}.")
    elif accept:
        if accept > len(proposals := auditor.proposals()):
            raise AspectryError(f'There is no edit {accept}. See "audit {aspect} --count 0".')
        session.show(session.confirm_edit(auditor.accept(proposals[accept - 1])))
    elif is_live:
        _ask_questions(auditor, *counted)
    if is_live and not accept:
        _offer_edits(session, auditor)
    if not (score := auditor.score()):
        raise AspectryError(
            f"{auditor.aspect} has no answers that measure it yet.\n"
            "Run this at a terminal, or write the questions to a file with --sheet FILE."
        )
    return audit_view(score, auditor.proposals())


def _ask_questions(auditor: Auditor, *count: int) -> None:
    questions, at = auditor.questions(*count), 0
    if questions:
        notify(f"Is the marked sentence about {auditor.aspect}? {auditor.description}")
    while at < len(questions):
        display(draw_question(questions[at], at + 1, len(questions)))
        key = _wait_for([*_KEYS, "b", "q"])
        if key == "q":
            return
        if key in _KEYS:
            auditor.answer({questions[at].id: _KEYS[key]})
        at = max(at - 1, 0) if key == "b" else at + 1


def _offer_edits(session: Session, auditor: Auditor) -> None:
    """Each edit changes what the others would gain, so they are proposed afresh."""
    offered = set()
    while proposal := next((p for p in auditor.proposals() if p.word not in offered), None):
        offered.add(proposal.word)
        notify(f"\n{describe_proposal(proposal)}\n[y] accept  [n] skip  [q] quit")
        if (key := _wait_for(["y", "n", "q"])) == "q":
            return
        if key == "y":
            session.show(session.confirm_edit(auditor.accept(proposal)))


def _wait_for(keys: list[str]) -> str:
    try:
        while (key := click.getchar().lower()) not in keys:
            pass
    except (EOFError, KeyboardInterrupt):
        return "q"
    return key
