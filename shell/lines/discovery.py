"""The verb that proposes words for an aspect."""

import re

from ...dsl.diagnostics import AspectryError
from ...kb.query.table import Table
from ..session import Session
from ..verbs import verb


@verb("suggest ASPECT [limit N]", "suggest Diagnosis")
def suggest(session: Session, text: str) -> Table:
    """Proposes keywords and clues for an aspect, with counts and examples."""
    if not (asked := re.fullmatch(r"(\S+)(?:\s+limit\s+(\d{1,9}))?", text, re.IGNORECASE)):
        raise AspectryError('Name one aspect, as in "suggest Diagnosis limit 10".')
    return session.base.suggest(asked[1], int(asked[2] or 20))
