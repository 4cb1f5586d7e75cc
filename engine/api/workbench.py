"""Trying, explaining and editing rules."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import TYPE_CHECKING

from ...dsl.diagnostics import AspectryError
from ...dsl.examples import unmark
from ...dsl.model import Aspect, Definition, Extract, Rule
from ...dsl.parser import parse_file
from ...kb.edits import revisions
from ...kb.edits.renaming import renamed
from ...kb.knowledge import Knowledge
from ...kb.store.history import Edit, History
from .learning import Learning
from .workspace import labels_of, program_of

if TYPE_CHECKING:
    from ..explain.concordance import Concordance
    from ..explain.drafts import Draft
    from ..explain.effects import Effect
    from ..explain.profiles import Profile
    from ..explain.trials import Outcome, Word
    from ..explain.why import Verdict


class Workbench(Learning):
    def show(self, name: str) -> Profile:
        """A definition's text, home, provenance, measurements and compiled patterns."""
        from ..explain.profiles import profile

        knowledge = self.knowledge
        found = profile(knowledge.rulebook.find(name), knowledge, self.staleness(knowledge))
        counted = isinstance(found.definition, Rule) and self.corpora().list()
        return replace(found, matches=len(self.find(found.definition.key))) if counted else found

    def parse(self, text: str) -> list[Word]:
        """The tokens of a text, with what the language model makes of each."""
        from ..explain.trials import Trial

        return Trial(text, self.store.stored().model).words

    def try_text(self, text: str) -> Outcome:
        """A text's mentions, opinion words and vetoed terms, with the rules behind each."""
        from ..explain.trials import Trial

        knowledge = self.knowledge
        return Trial(text, knowledge.model, program_of(knowledge)).outcome()

    def why(self, name: str, text: str) -> list[Verdict]:
        """What a rule or an aspect matches in a text and what comes of it, or why it does not."""
        from ..explain.trials import Trial
        from ..explain.why import rules_named, verdicts

        knowledge = self.knowledge
        rules = rules_named(name, knowledge.rulebook)
        return verdicts(rules, knowledge, Trial(text, knowledge.model, program_of(knowledge)))

    def find(self, pattern: str) -> Concordance:
        """The matches in the stored reviews of `{ a block }`, a rule, an aspect or a word."""
        from ..explain.concordance import Concordance, mentions_of, read_pattern
        from ..matching.compiler import Compiler

        knowledge = self.knowledge
        if pattern in knowledge.rulebook.aspects:
            return Concordance(self.corpus(), [mentions_of(pattern, self.annotation(knowledge))])
        block = read_pattern(pattern, knowledge.rulebook, labels_of(knowledge))
        plans = Compiler(knowledge.rulebook, knowledge.language).plans(block)
        corpus, annotator = self._open()
        return Concordance(corpus, annotator.runner.run(plans))

    def draft(
        self, sentence: str, aspect: str | None = None, implicit: bool = False
    ) -> list[Draft]:
        """Rules that find the term marked in "The [battery] dies fast", narrowest first."""
        from ..explain.drafts import candidates, measured
        from ..explain.trials import Trial
        from ..matching.compiler import Compiler

        knowledge, (text, spans) = self.knowledge, unmark(sentence)
        if len(spans) != 1:
            raise AspectryError('Mark one term in square brackets: "The [battery] dies fast".')
        book = knowledge.rulebook
        action = Extract(("term",), (), (), aspect and book.find(aspect, Aspect).name, implicit)
        compiler = Compiler(book, knowledge.language)
        trial = Trial(text, knowledge.model, program_of(knowledge))
        stored = (self.corpus(), self.annotation(knowledge)) if self.corpora().list() else None
        rules = candidates(trial, spans[0], book, compiler, action)
        return measured(rules, compiler, stored, self.gold())

    def effect(self, before: Knowledge, after: Knowledge) -> Effect:
        """The mentions gained and lost from one set of rules to another, and the change in F1."""
        from ..explain.effects import Effect, changes, f1

        programs, found = (program_of(before), program_of(after)), None
        if self.corpora().list():
            corpus, annotator = self._open()
            found = tuple(changes(corpus, *map(annotator.annotate, programs)))
        gold = self.gold()
        return Effect(found, *(f1(program, gold) for program in programs if gold))

    # Each edit writes the definitions' home files, all or nothing, and can be undone.

    def define(self, text: str) -> Edit:
        """Adds definitions to rules/custom.rules. One that exists is replaced where it stands."""
        known = self.knowledge.rulebook.homes
        summary = ", ".join(
            f"{'redefined' if d.key in known else 'defined'} {d.keyword} {d.name}"
            for d in parse_file(text, "input").definitions
        )
        return self._edit(summary, lambda latest: revisions.defined(latest, text))

    def rewrite(self, definition: Definition, text: str) -> Edit:
        """Puts text in place of a definition, unless that has changed since it was read."""
        summary = f"edited {definition.keyword} {definition.name}"
        return self._edit(summary, lambda latest: revisions.rewritten(latest, definition, text))

    def rename(self, name: str, new_name: str) -> Edit:
        """Renames a definition, and every reference to it."""
        return self._edit_one(
            f"renamed {{}} to {new_name}", name, lambda k, d: renamed(k, d, new_name)
        )

    def disable(self, name: str) -> Edit:
        return self._edit_one("disabled {}", name, lambda k, d: revisions.switched(k, d, off=True))

    def enable(self, name: str) -> Edit:
        return self._edit_one("enabled {}", name, lambda k, d: revisions.switched(k, d, off=False))

    def drop(self, name: str) -> Edit:
        """Removes a definition that no other refers to."""
        return self._edit_one("dropped {}", name, revisions.dropped)

    def add_words(
        self, aspect: str, words: Iterable[str], kind: revisions.WordKind = "keywords"
    ) -> Edit:
        """Gives an aspect keywords or clues. One that belongs to another aspect is refused."""
        words = _listed(words)
        if kind not in ("keywords", "clues"):
            raise AspectryError(f'Unknown kind "{kind}". Give "keywords" or "clues".')
        summary = f"added {', '.join(words)} to the {kind} of {self._aspect(aspect).name}"
        return self._edit(summary, lambda k: revisions.with_words(k, aspect, kind, words))

    def move_words(self, words: Iterable[str], aspect: str) -> Edit:
        """Moves keywords and clues to another aspect, where they are keywords and clues still."""
        words = _listed(words)
        summary = f"moved {', '.join(words)} to {self._aspect(aspect).name}"
        return self._edit(summary, lambda latest: revisions.moved(latest, words, aspect))

    def remove_words(self, words: Iterable[str]) -> Edit:
        """Takes keywords and clues from their aspects."""
        words = _listed(words)
        return self._edit(
            f"removed {', '.join(words)}", lambda k: revisions.without_words(k, words)
        )

    def undo(self) -> Edit:
        """Takes back the last of these edits, by any process, and never a later change."""
        return History(self.store).undo()

    def _aspect(self, name: str) -> Aspect:
        return self.knowledge.rulebook.find(name, Aspect)

    def _edit(self, summary: str, change: Callable[[Knowledge], Knowledge]) -> Edit:
        return History(self.store).edit(summary, change)

    def _edit_one(
        self, summary: str, name: str, change: Callable[[Knowledge, Definition], Knowledge]
    ) -> Edit:
        found = self.knowledge.rulebook.find(name)
        summary = summary.replace("{}", f"{found.keyword} {found.name}", 1)
        return self._edit(summary, lambda latest: change(latest, latest.rulebook.find(found.key)))


def _listed(words: Iterable[str]) -> list[str]:
    return [words] if isinstance(words, str) else list(words)
