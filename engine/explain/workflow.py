"""Runs the explaining tools on a knowledge base's rules, reviews and gold data."""

from dataclasses import replace

from ...dsl.diagnostics import AspectryError
from ...dsl.examples import unmark
from ...dsl.model import Aspect, Definition, Extract, Rule, Triple
from ...dsl.printer import print_path
from ...kb.knowledge import Knowledge
from ...kb.query.table import Row
from ..learning.workflow import last_gold
from ..matching.compiler import Compiler
from ..matching.plans import Matches
from ..matching.shards import Shard
from ..matching.usage import count_words, find_word_spans
from ..workspace import Workspace, labels_of, program_of
from .concordance import Concordance, SpanMatches, find_triple, read_pattern
from .drafts import Draft, measure_drafts, propose_rules
from .effects import EditEffect, compare_mentions, measure_f1, merge_changes
from .profiles import Profile, build_profile
from .trials import FiredTriple, Outcome, Trial
from .why import Explanation, explain_rules, explain_triple, find_rules


def show(workspace: Workspace, definition: Definition, measurements: Row) -> Profile:
    found = build_profile(definition, workspace.knowledge, measurements)
    if not isinstance(definition, Rule | Triple | Aspect) or not workspace.corpora().list():
        return found
    if isinstance(definition, Aspect):
        results = workspace.results()
        words = count_words(results.annotations(results.available_tags), definition)
        return replace(found, words=tuple(words))
    return replace(found, matches=len(find(workspace, definition.key)))


def start_trial(knowledge: Knowledge, text: str) -> Trial:
    return Trial(text, knowledge.model, program_of(knowledge))


def try_text(knowledge: Knowledge, text: str) -> Outcome:
    outcome, fired = start_trial(knowledge, text).outcome(), []
    for triple in (knowledge.rulebook.triples[name] for name in outcome.review.triples):
        figures = (m.polarity, m.share) if (m := knowledge.measure(triple)) else (None, None)
        fired.append(FiredTriple(triple.name, print_path(triple), *figures))
    return replace(outcome, triples=tuple(fired))


def why(knowledge: Knowledge, name: str, text: str) -> list[Explanation]:
    book = knowledge.rulebook
    if "." not in name and isinstance(triple := book.find(name), Triple):
        return list(explain_triple(triple, start_trial(knowledge, text)))
    return explain_rules(find_rules(name, book), knowledge, start_trial(knowledge, text))


def find(workspace: Workspace, pattern: str) -> Concordance:
    knowledge = workspace.knowledge
    book = knowledge.rulebook
    if triple := book.triples.get(pattern.removeprefix("triple/")):
        return find_triple(workspace.results(knowledge), triple)

    def find_named(shard: Shard) -> list[Matches]:
        annotation = shard.annotator.annotate(program_of(knowledge))
        if pattern in book.aspects:
            return [SpanMatches({"word": annotation.mentions[annotation.mentions_of(pattern)]})]
        rule = annotation.program.named[pattern]
        return [SpanMatches({"word": find_word_spans(annotation, rule)})]

    shards = workspace.shards()
    if pattern in book.aspects or pattern in book.word_lists:
        return Concordance(shards, find_named)
    block = read_pattern(pattern, book, labels_of(knowledge))
    plans = Compiler(book, knowledge.language).plans(block)
    return Concordance(shards, lambda shard: shard.annotator.runner.run(plans))


def draft(workspace: Workspace, sentence: str, aspect: str | None, implicit: bool) -> list[Draft]:
    knowledge, (text, spans) = workspace.knowledge, unmark(sentence)
    if len(spans) != 1:
        raise AspectryError('Mark one term in square brackets: "The [battery] dies fast".')
    book = knowledge.rulebook
    action = Extract(("term",), (), (), aspect and book.find(aspect, Aspect).name, implicit)
    compiler, listed = Compiler(book, knowledge.language), workspace.corpora().list()
    stored = (workspace.sample().corpus, workspace.annotate_sample(knowledge)) if listed else None
    rules = propose_rules(start_trial(knowledge, text), spans[0], book, compiler, action)
    return measure_drafts(rules, compiler, stored, last_gold(workspace))


def measure_effect(workspace: Workspace, before: Knowledge, after: Knowledge) -> EditEffect:
    programs, found = (program_of(before), program_of(after)), None
    if workspace.corpora().list():
        found = merge_changes(
            change
            for shard in workspace.shards()
            for change in compare_mentions(
                shard.corpus, *shard.annotator.annotate_changes(*programs)
            )
        )
    gold = last_gold(workspace)
    f1_before, f1_after = (measure_f1(program, gold) if gold else None for program in programs)
    effect = EditEffect(found, f1_before, f1_after)
    if not (found and after.audits):
        return effect
    from ..audit.auditor import score_audits

    earlier = {audit.aspect: audit for audit in score_audits(workspace, before)}
    pairs = ((earlier.get(each.aspect, each), each) for each in score_audits(workspace, after))
    return replace(effect, audits=tuple(p for p in pairs if p[0].figures != p[1].figures))
