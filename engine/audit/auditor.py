"""One aspect's audit: its questions, answers, scores and proposed edits."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import get_args

import numpy as np

from ...dsl.diagnostics import AspectryError, require_choice
from ...dsl.model import Aspect
from ...dsl.names import split_name
from ...kb.knowledge import Audit, Knowledge
from ...kb.query.table import Table
from ...kb.store import editing
from ...kb.store.undo import Edit
from ..matching.excerpts import excerpt
from ..nlp.tokens import Ints
from ..workspace import Workspace
from .answers import AuditRecord, find_records, load_record, record_path, save_record, start_record
from .estimates import estimate_scores
from .proposals import ProposedEdit, Teacher
from .relevance import Vocabulary, build_vocabulary
from .sampling import KINDS, draw_sample, stratify
from .sentences import COMPLAINT, UNRELATED, Sentences, list_sentences
from .sheets import QUESTION_ID, Answer, Question, make_sheet, read_sheet

QUESTIONS = 130  # of which 100 measure
TEACHING = 3 / 13


class Auditor:
    """Asks whether sentences are about an aspect. Answers are saved as they are given."""

    def __init__(self, workspace: Workspace, aspect: str) -> None:
        book = workspace.knowledge.rulebook
        definition = book.find(aspect, Aspect)
        self.aspect, self.description = definition.name, definition.comment
        self._workspace = workspace
        self._path = record_path(_folder(workspace), self.aspect, book)
        if not len(self._sentences):
            raise AspectryError("No review counts, so there is nothing to audit.")

    @property
    def _sentences(self) -> Sentences:
        """Looked up afresh, as reviews may be added while an auditor is open."""
        return list_sentences(self._workspace.sample().corpus)

    def questions(self, count: int = QUESTIONS) -> list[Question]:
        """The next ones. Most measure the rules; the others, spread among them, teach edits."""
        record, sentences = self._extend_frame(), self._sentences
        strata, answered = _find_strata(sentences, record), np.isin(sentences.keys, record.asked)
        teaching = dict.fromkeys(self._teacher().choose_questions(answered))
        taught = list(teaching)[: round(count * TEACHING)]
        answered[taught] = True
        measuring = draw_sample(strata, sentences.order, answered, count - len(taught))
        spread = [
            ((number + 0.5) / len(part), kind, sentence)
            for kind, part in (("m", measuring), ("t", taught))
            for number, sentence in enumerate(part)
        ]
        asked = sentences.start[[*measuring, *taught]]
        self._workspace.shards().hold(sentences.tokens.document_of(asked))
        return [self._ask(kind, sentence) for _, kind, sentence in sorted(spread)]

    def answer(self, answers: Mapping[str, Answer]) -> None:
        """Saves answers, by their questions' ids."""
        for each in answers.values():
            require_choice("answer", each, Answer)
        numbers = (int(id[1:], 16) if re.fullmatch(QUESTION_ID, id) else 0 for id in answers)
        keys, record = np.fromiter(numbers, np.uint64), self._record()
        if not np.isin(keys, record.frame).all():
            raise AspectryError(f"Those questions are not from this audit of {self.aspect}.")
        labels = np.array([get_args(Answer).index(each) for each in answers.values()], np.int16)
        teaches = np.array([id[0] == "t" for id in answers], bool)
        save_record(self._path, record.with_answers(keys, labels, teaches))

    def sheet(self, count: int = QUESTIONS) -> Table:
        """The next questions, with the empty columns `about` and `complaint` for yes or no."""
        return make_sheet(self.questions(count))

    def read_sheet(self, path: str | Path) -> int:
        """Saves the answers of a filled sheet, and counts them."""
        if not (answers := read_sheet(Path(path), self.aspect)):
            raise AspectryError(f'{path} has no answers. Write yes or no under "about".')
        self.answer(answers)
        return len(answers)

    def score(self) -> Audit | None:
        """Scores today's rules by every audit, stores that, and returns this aspect's."""
        audits = store_audits(self._workspace)
        return next((each for each in audits if each.aspect == self.aspect), None)

    def proposals(self) -> list[ProposedEdit]:
        """The edits that the teaching answers call for, by falling gain."""
        record = self._record()
        asked = self._sentences.locate(record.asked[record.teaches])
        return self._teacher().propose_edits(asked, record.answers[record.teaches])

    def accept(self, proposal: ProposedEdit) -> Edit:
        store, words = self._workspace.store, [proposal.word]
        if proposal.action == "drop":
            return editing.remove_words(store, words, proposal.aspect)
        kind = "clues" if proposal.action == "add" else "except"
        return editing.add_words(store, proposal.aspect, words, kind)

    def _record(self) -> AuditRecord:
        book = self._workspace.knowledge.rulebook
        if self._path.exists():
            return load_record(self._path, self.aspect, book)
        return start_record(self.aspect, book)

    def _extend_frame(self) -> AuditRecord:
        """Puts the sentences that are new to the audit in strata, which then stay as they are."""
        record, sentences = self._record(), self._sentences
        if (new := ~np.isin(sentences.keys, record.frame)).any():
            labels = sentences.classify(self._workspace.annotate_sample(), self.aspect)
            strata = stratify(labels[new], self._vocabulary().rate_sentences(sentences)[new])
            first = KINDS * (record.strata.max(initial=-1) // KINDS + 1)
            frame = np.concatenate([record.frame, sentences.keys[new]])
            strata = np.concatenate([record.strata, first + strata]).astype(np.int16)
            save_record(self._path, record := replace(record, frame=frame, strata=strata))
        return record

    def _vocabulary(self) -> Vocabulary:
        knowledge, annotation = self._workspace.knowledge, self._workspace.annotate_sample()
        found = np.zeros(len(annotation.tokens), bool)
        found[annotation.mentions.end[annotation.mentions_of(self.aspect)] - 1] = True
        return build_vocabulary(self._sentences, found, split_name(self.aspect), knowledge.language)

    def _teacher(self) -> Teacher:
        annotation, book = self._workspace.annotate_sample(), self._workspace.knowledge.rulebook
        return Teacher(self._sentences, annotation, self.aspect, self._vocabulary(), book)

    def _ask(self, kind: str, sentence: int) -> Question:
        sentences, place = self._sentences, slice(sentence, sentence + 1)
        (start,), (end,) = sentences.tokens.characters(sentences.start[place], sentences.end[place])
        (text,) = self._workspace.sample().corpus.texts(
            sentences.tokens.document_of(sentences.start[place])
        )
        id, words = f"{kind}{sentences.keys[sentence]:016x}", " ".join(text[start:end].split())
        return Question(id, self.aspect, words, excerpt(text, start, end, 150))


def score_audits(workspace: Workspace, knowledge: Knowledge) -> tuple[Audit, ...]:
    """How some rules fare against the answers of every audit."""
    paths = find_records(_folder(workspace), knowledge.rulebook)
    records = (load_record(paths[name], name, knowledge.rulebook) for name in sorted(paths))
    return tuple(filter(None, (_score(workspace, knowledge, record) for record in records)))


def store_audits(workspace: Workspace) -> tuple[Audit, ...]:
    """Scores whose answers are on another machine stay as they are."""

    def change(latest: Knowledge) -> Knowledge:
        audits = {each.aspect: each for each in (*latest.audits, *scored)}
        kept = sorted(audits.keys() & latest.rulebook.aspects.keys())
        return replace(latest, audits=tuple(audits[name] for name in kept))

    if scored := score_audits(workspace, workspace.knowledge):
        workspace.store.update(change)
    return scored


def _score(workspace: Workspace, knowledge: Knowledge, record: AuditRecord) -> Audit | None:
    sentences = list_sentences(workspace.sample().corpus)
    strata, asked = _find_strata(sentences, record), sentences.locate(record.asked)
    if not (measures := (asked >= 0) & ~record.teaches).any():
        return None
    framed = np.flatnonzero(strata >= 0)
    labels = sentences.classify(workspace.annotate_sample(knowledge), record.aspect)[framed]
    sampled = np.searchsorted(framed, asked[measures])
    scores = estimate_scores(strata[framed], labels, sampled, record.answers[measures])
    found = labels[labels != UNRELATED]
    share = round(float(np.mean(found == COMPLAINT)), 4) if len(found) else None
    stamp = workspace.stamp(knowledge, workspace.corpus().digest)
    return Audit(record.aspect, stamp, len(sampled), share, *scores)


def _folder(workspace: Workspace) -> Path:
    return workspace.folder / "corpora" / "audits"


def _find_strata(sentences: Sentences, record: AuditRecord) -> Ints:
    """The stratum of each sentence, or -1 for one that came after the last questions."""
    strata, places = np.full(len(sentences), -1), sentences.locate(record.frame)
    strata[places[places >= 0]] = record.strata[places >= 0]
    return strata
