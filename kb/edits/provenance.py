"""Records, as a change is stored, when programs wrote things and what a person removed."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from ...dsl.model import OWNED_KINDS, Aspect
from ..knowledge import Deletion, Knowledge, word_key


def record_deletions(before: Knowledge, after: Knowledge) -> Knowledge:
    """A program removes the origins of what it removes, so any that are left over are a person's
    deletions. Deleting the files with all of a program's output asks for a fresh start instead."""
    if before.files is after.files:
        return after
    homes, names = after.rulebook.homes, {file.name for file in after.files}
    shared = before.origins & after.origins
    left = {
        o.maker
        for o in shared
        if (f := before.rulebook.homes.get(o.definition)) and f.name in names
    }
    left |= {origin.maker for origin in after.origins if origin.definition in homes}
    restarted = {origin.maker for origin in shared} - left
    deletions = {*after.deletions, *_find_deletions(before, after)}
    back = {*homes, *map(word_key, after.rulebook.owners if deletions else ())}
    kept = frozenset(d for d in deletions if d.key not in back and d.maker not in restarted)
    return after if kept == after.deletions else replace(after, deletions=kept)


def _find_deletions(before: Knowledge, after: Knowledge) -> Iterator[Deletion]:
    for definition in before.rulebook:
        if (origin := before.origin(definition)) and origin in after.origins:
            if definition.key not in after.rulebook.homes:
                yield Deletion(definition.key, origin.maker)
            if isinstance(definition, Aspect):
                words = {word.lower() for word in definition.words(*OWNED_KINDS)}
                for word in words - after.rulebook.owners.keys():
                    yield Deletion(word_key(word), origin.maker)


def record_dates(before: Knowledge, after: Knowledge) -> Knowledge:
    """Dates the new origins and measurements. Writing the same again keeps the earlier date."""
    from importlib.metadata import version

    if after is before:
        return after
    today = {"date": datetime.now(UTC).date().isoformat(), "release": version("aspectry")}
    measured = (before.analysis, before.evaluation, *before.slices, *before.audits)
    known = {each: each for each in (*before.origins, *(m.stamp for m in measured if m))}

    def date(run: Any) -> Any:
        return run if run.date else known.get(run) or replace(run, **today)

    def date_stamp(measurement: Any) -> Any:
        return measurement and replace(measurement, stamp=date(measurement.stamp))

    return replace(
        after,
        origins=frozenset(map(date, after.origins)),
        analysis=date_stamp(after.analysis),
        evaluation=date_stamp(after.evaluation),
        slices=tuple(map(date_stamp, after.slices)),
        audits=tuple(map(date_stamp, after.audits)),
    )
