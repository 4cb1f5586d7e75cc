"""An audit's questions, scores and proposed edits."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ...kb.knowledge import Audit
from ...kb.query.table import Table
from ...kb.scores import Estimate
from .tables import View
from .terminal import escape_controls, format_count

if TYPE_CHECKING:
    from rich.text import Text

    from ...engine.audit.proposals import ProposedEdit
    from ...engine.audit.sheets import Question

_ACTIONS = {"add": "Add the clue {} to {}", "drop": "Drop {} from {}", "veto": "Veto {} in {}"}


def draw_question(question: Question, number: int, total: int) -> Text:
    from rich.text import Text

    before, _, after = escape_controls(question.review).partition(
        f"[{(sentence := escape_controls(question.sentence))}]"
    )
    keys = f"{number}/{total}  [y] about it  [c] a complaint about it  [n] no  [b] back  [q] quit"
    return Text.assemble(
        "\n", (before, "dim"), (f"[{sentence}]", "bold"), (f"{after}\n{keys}", "dim")
    )


def describe_proposal(edit: ProposedEdit) -> str:
    action = _ACTIONS[edit.action].format(f'"{edit.word}"', edit.aspect)
    return (
        f"{action}: {edit.agree} of {edit.answers} answers call for it. It changes"
        f" {format_count(edit.sentences, 'sentence')}, for a net gain of about {edit.gain:,}."
    )


def describe_scores(audit: Audit) -> str:
    return f"precision {_interval(audit.precision)}, recall {_interval(audit.recall)}"


def audit_view(audit: Audit, proposals: Sequence[ProposedEdit]) -> View:
    row = {
        "aspect": audit.aspect,
        **audit.figures,
        "edits": list(map(describe_proposal, proposals)),
    }
    by_rules = "" if audit.rules_share is None else f"; the rules say {audit.rules_share:.0%}"
    lines = [
        f"{audit.aspect}, by {format_count(audit.answers, 'measuring answer')}, at 95%:",
        f"  precision   {_interval(audit.precision)} of the sentences found are about it",
        f"  recall      {_interval(audit.recall)} of the sentences about it are found",
        f"  complaints  {_interval(audit.complaints)} of the sentences about it{by_rules}",
        *["", "Edits that the teaching answers call for. Make one with --accept N."]
        * bool(proposals),
        *(f"  {number}. {text}" for number, text in enumerate(row["edits"], 1)),
    ]
    return View(Table(tuple(row), (row,)), lambda: escape_controls("\n".join(lines)))


def _interval(estimate: Estimate | None) -> str:
    if not estimate:
        return "unknown"
    return f"{estimate.value:.0%} ({estimate.low:.0%} to {estimate.high:.0%})"
