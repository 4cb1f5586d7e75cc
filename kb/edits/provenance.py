"""Records, as a change is stored, when programs wrote things and what a person removed."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from ...dsl.model import Aspect
from ..knowledge import Deletion, Knowledge, Origin, Stamp, word_key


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
    kept = set(map(id, after.rulebook))
    for definition in (each for each in before.rulebook if id(each) not in kept):
        if (origin := before.origin(definition)) and origin in after.origins:
            if definition.key not in after.rulebook.homes:
                yield Deletion(definition.key, origin.maker)
            if isinstance(definition, Aspect):
                for word in definition.owned - after.rulebook.owners.keys():
                    yield Deletion(word_key(word), origin.maker)


def record_dates(before: Knowledge, after: Knowledge) -> Knowledge:
    """Dates the new origins and measurements. Writing the same again keeps the earlier date."""
    if after is before or all(run.date for run in _list_runs(after)):
        return after
    from importlib.metadata import version  # slow to import, and most edits date nothing

    today = {"date": datetime.now(UTC).date().isoformat(), "release": version("aspectry")}
    known = {run: run for run in _list_runs(before)}

    def date(run: Any) -> Any:
        return run if run.date else known.get(run) or replace(run, **today)

    def date_stamp(measurement: Any) -> Any:
        if not measurement or measurement.stamp.date:
            return measurement
        return replace(measurement, stamp=date(measurement.stamp))

    return replace(
        after,
        origins=frozenset(map(date, after.origins)),
        analysis=date_stamp(after.analysis),
        evaluation=date_stamp(after.evaluation),
        slices=tuple(map(date_stamp, after.slices)),
        audits=tuple(map(date_stamp, after.audits)),
    )


def _list_runs(knowledge: Knowledge) -> list[Origin | Stamp]:
    measured = knowledge.analysis, knowledge.evaluation, *knowledge.slices, *knowledge.audits
    return [*knowledge.origins, *(each.stamp for each in measured if each)]
