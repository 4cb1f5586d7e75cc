"""The Python API, which the command line and the REPL use too.

Heavy libraries are imported by the methods that need them, so that a query starts at once.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from ..dsl.diagnostics import Diagnostic, require_choice
from ..dsl.model import Definition, WordKind
from ..kb.findings import Findings, Method
from ..kb.knowledge import Analysis, Knowledge, new_base
from ..kb.packs import DEFAULT_PACKS
from ..kb.query.table import Row, Table
from ..kb.store import editing
from ..kb.store.store import Store
from ..kb.store.undo import Edit, History
from . import rules
from .corpus.corpora import AddReport, Progress, detect_source_language
from .corpus.index import CorpusInfo
from .discovery import workflow as discovery
from .exchange import workflow as exchange
from .findings import analyses, network
from .io.reviews.options import ReadOptions
from .learning import workflow as learning
from .nlp import models
from .packs import add_packs, install_packs, list_packs, update_packs
from .tables import registry
from .tables.rules import measurements_of
from .workspace import Workspace, labels_of, program_of

if TYPE_CHECKING:
    from rdflib import Graph

    from ..dsl.check import Labels
    from ..dsl.completion import Fields
    from ..kb.rdf.importing import ImportReport
    from .audit.auditor import Auditor
    from .explain.concordance import Concordance
    from .explain.drafts import Draft
    from .explain.effects import EditEffect
    from .explain.profiles import Profile
    from .explain.trials import Outcome, ParsedToken
    from .explain.why import Explanation
    from .io.rows.sources import RowSource
    from .io.wordlists.importing import ImportedLexicon
    from .learning.mistakes import Assessment
    from .learning.parsed import ParsedGold
    from .matching.annotation import Review
    from .matching.examples import TestRun
    from .reporting.recommendations import Recommendation, Recommendations
    from .reporting.report import Report

StrPath = str | Path


class KnowledgeBase:
    """A folder of rules, reviews and findings. Every method first takes in edited rule files."""

    def __init__(self, folder: StrPath = ".", progress: Progress | None = None) -> None:
        """Opens the knowledge base in `folder`. Parsing reports to `progress(done, total)`."""
        self.workspace = Workspace(folder, progress)
        self.folder: Path = self.workspace.folder
        self.store: Store = self.workspace.store

    @classmethod
    def create(
        cls,
        folder: StrPath,
        language: str = "en",
        packs: Iterable[str] = DEFAULT_PACKS,
        model: StrPath | None = None,
    ) -> Self:
        """Starts a knowledge base, with editable copies of some rule packs."""
        require_choice("language", language, models.DEFAULT_MODELS)
        name = models.stored_name(model, language) if model else models.DEFAULT_MODELS[language]
        base = cls(folder)
        base.store.create(install_packs(Knowledge(language, name, base=new_base()), _listed(packs)))
        return base

    @property
    def knowledge(self) -> Knowledge:
        """The rules and findings as they now stand, as one immutable value."""
        return self.workspace.knowledge

    # Reviews

    @staticmethod
    def detect_language(source: RowSource, **options: str | None) -> str | None:
        """The language of most of some reviews, as a code such as "en". `options` are `add`'s."""
        return detect_source_language(source, ReadOptions.of(options))

    def add(
        self,
        source: RowSource,
        *,
        name: str | None = None,
        workers: int | None = None,
        scheduler: str | None = None,
        **options: Any,
    ) -> AddReport:
        """Reads, parses and keeps reviews: a file, a folder, a DataFrame or a list of texts.

        `options` are `text`, `rating`, `group`, `date`, `id`, `scale`, `date_order` and `sheet`.
        """
        self.store.read()
        reading, progress = ReadOptions.of(options), self.workspace.progress
        return self.workspace.corpora().add(source, reading, name, progress, workers, scheduler)

    def remove(self, name: str) -> CorpusInfo:
        """Forgets a corpus, with its texts and parses."""
        return self.workspace.corpora().remove(name)

    def extract(
        self,
        source: RowSource,
        *,
        workers: int | None = None,
        scheduler: str | None = None,
        **options: Any,
    ) -> Iterator[Review]:
        """Streams each review of `source` with its mentions, in order. Nothing is stored."""
        from .extraction import extract_reviews

        return extract_reviews(self.knowledge, source, ReadOptions.of(options), workers, scheduler)

    def annotate(self, text: str) -> Review:
        """One text with its mentions."""
        (review,) = self.extract([text])
        return review

    # Finding aspects and words

    def discover(
        self,
        method: discovery.DiscoveryMethod = "default",
        aspects: int | None = None,
        seed: int = 0,
        *,
        library: bool = True,
    ) -> Table:
        """Proposes aspects, and more keywords for existing ones, in rules/discovered.rules.

        `aspects` is how many new topics to propose. Without `library`, they come from the reviews
        alone. The result has a row for each aspect.
        """
        return discovery.discover(self.workspace, method, aspects, seed, library)

    def suggest(self, aspect: str, limit: int = 20) -> Table:
        """Keywords and clues that an aspect lacks, with counts and examples. Nothing is written."""
        return discovery.suggest(self.workspace, aspect, limit)

    def learn_opinions(self) -> Table:
        """Learns opinion words from the ratings, into rules/learned_opinions.rules."""
        return discovery.learn_opinions(self.workspace)

    def check_tags(self, seed: int = 0) -> Table:
        """How well naive Bayes and an SVM predict the tags, under 10-fold cross-validation."""
        return discovery.check_tags(self.workspace, seed)

    # Findings. `where` is a filter of the `reviews` query: `specialty=dentist and date>=2015`.

    def analyze(
        self,
        method: Method = "default",
        seed: int = 0,
        where: str = "",
        workers: int = 1,
        scheduler: str | None = None,
    ) -> Findings:
        """Finds the factors, network, triple rules, impacts and trends, and stores them.

        The findings of a slice are stored beside the overall ones. The shards of a large corpus
        can be matched by several `workers`, or on the Dask cluster of a `scheduler`.
        """
        return analyses.analyze(self.workspace, method, seed, where, workers, scheduler)

    def analysis(self, where: str = "") -> Analysis:
        """The stored analysis. A slice that has none is analysed now, and not stored."""
        return analyses.get_analysis(self.workspace, where)

    def changed_since(self, analysis: Analysis) -> str:
        """Why an analysis is stale, or "" if it is not."""
        return self.workspace.changed_since(analysis, self.knowledge)

    def stale_notice(self, where: str = "") -> str:
        """What to tell a reader of a stale analysis, or "" if it is not stale."""
        from .tables.findings import stale_remark

        analysis = self.analysis(where)
        return stale_remark(analysis, self.changed_since(analysis))

    def unslice(self, where: str) -> None:
        """Forgets the stored findings of a slice."""
        analyses.forget_slice(self.workspace, where)

    def recommend(
        self,
        aspect: str | None = None,
        where: str = "",
        quotes: int = 2,
        language: str | None = None,
    ) -> Recommendations:
        """What to fix and to keep, with reasons and up to `quotes` quotes, and the triple rules.

        It is worded in the knowledge base's language, unless `language` names another.
        """
        from .findings.advice import recommend

        return recommend(self.workspace, aspect, where, quotes, language)

    def describe_triple(self, name: str) -> Recommendation | None:
        """A triple as a plain sentence with a quote, once it has been measured."""
        from .findings.advice import describe_triple

        return describe_triple(self.workspace, name)

    def report(
        self,
        quotes: bool = True,
        where: str = "",
        language: str | None = None,
        by: Iterable[str] = (),
    ) -> Report:
        """All that `render_report` shows. `by` names the columns whose segments it compares."""
        from .findings.report import build_report

        return build_report(self.workspace, quotes, where, language, _listed(by))

    def compare(self, first: str, second: str = "") -> Table:
        """Two slices side by side; with one, that slice against all the other reviews."""
        from .findings.comparisons import compare_slices

        return compare_slices(self.workspace, first, second)

    def peers(self, provider: str | None = None, where: str = "", by: str = "group") -> Table:
        """One provider against its peers, or all ranked by their share of negative reviews.

        Column `by` names the providers, and `where` chooses the reviews of provider and peers.
        """
        from .findings.comparisons import compare_peers

        return compare_peers(self.workspace, provider, where, by)

    def segments(self, by: str = "group", where: str = "", measure: str = "") -> Table:
        """Each topic's complaints (or `measure`) for each value of a column, or for each `year`,
        `quarter`, `month` or `week`. The rows that truly stand out come first."""
        from .findings.comparisons import compare_segments

        return compare_segments(self.workspace, by, where, measure)

    def rising(self, where: str = "") -> Table:
        """The reasons for complaint that are new or have become more common, and since when."""
        from .findings.comparisons import list_rising

        return list_rising(self.workspace, where)

    def subratings(self, pairs: Mapping[str, str] | None = None, where: str = "") -> Table:
        """How the files' sub-ratings weigh on the overall rating, and agree with the text.

        `pairs` maps aspects to columns. Other columns are paired by their names.
        """
        from .findings.subratings import compare_subratings

        return compare_subratings(self.workspace, pairs or {}, where)

    def probability(
        self, aspect: str, given: Mapping[str, bool] | Iterable[str] = (), where: str = ""
    ) -> Table:
        """The chance that a review mentions `aspect`, given aspects that it does or does not."""
        facts = given if isinstance(given, Mapping) else dict.fromkeys(_listed(given), True)
        return network.ask_probability(self.workspace, aspect, facts, where)

    def independent(
        self, one: str, other: str, given: Iterable[str] = (), where: str = ""
    ) -> Table:
        """Whether the network d-separates two aspects, once it is known which of `given` occur."""
        return network.ask_independent(self.workspace, one, other, _listed(given), where)

    def network(self, format: network.NetworkFormat = "svg", where: str = "") -> str:
        """The aspect network as the text of an SVG, Graphviz DOT or BIF file."""
        return network.write_network(self.workspace, format, where)

    # Queries

    def query(self, text: str) -> Table:
        """Answers a query such as `rules where aspect=Diagnosis`."""
        return registry.run_query(self.workspace, text)

    def within(self, where: str, text: str) -> Table:
        """Answers a query on a slice's findings, such as `factors where effect=negative`."""
        return analyses.query_slice(self.workspace, where, text)

    @staticmethod
    def sources() -> dict[str, str]:
        """What queries can select from, each with a line that describes it."""
        return {name: schema.summary for name, schema in registry.SCHEMAS.items()}

    def fields(self, source: str) -> Fields:
        """A query source's fields, each with its values where those are few. No review is read."""
        require_choice("query", source, registry.SCHEMAS)
        return registry.list_fields(self.workspace, registry.SCHEMAS[source], self.store.stored())

    # The rule files

    def check(self) -> list[Diagnostic]:
        """Every problem in the rule files, warnings included."""
        return rules.check_rules(self.store)

    def test(self) -> TestRun:
        """Runs the `expect` and `reject` lines of every definition."""
        return rules.test_rules(self.knowledge)

    def format(self, write: bool = True) -> list[str]:
        """Formats the rule files, and names those that needed it."""
        return rules.format_rules(self.store, write)

    def compile(self) -> dict[str, list[list[dict[str, Any]]]]:
        """Each rule's patterns, ready for `DependencyMatcher.add`."""
        from .matching.compiler import dependency_patterns

        knowledge = self.knowledge
        return dependency_patterns(knowledge.rulebook, program_of(knowledge))

    def add_packs(self, packs: Iterable[str]) -> None:
        """Copies shipped rule packs into the rules folder."""
        add_packs(self.store, _listed(packs))

    def packs(self, language: str | None = None) -> Table:
        """The packs on offer, by default in the knowledge base's language."""
        return list_packs(self.store, language)

    def update_packs(self) -> Edit:
        """Takes in this release's version of the installed packs. Edits and deletions stay."""
        return update_packs(self.store)

    def import_lexicon(
        self, path: StrPath, name: str | None = None, *, replace: bool = False
    ) -> ImportedLexicon:
        """Writes a word list to a rule file of its own, as a lexicon named after it by default."""
        return rules.import_lexicon(self.store, Path(path), name, replace)

    def model_path(self) -> Path:
        """The folder of the spaCy pipeline in use, for `spacy.load`. It is fetched if need be."""
        return models.locate(self.store.stored().model)

    def use_model(self, model: StrPath) -> None:
        """Parses with another spaCy pipeline from now on: an installed name, or a folder."""
        name = models.stored_name(model, self.store.stored().language)
        self.store.update(lambda knowledge: replace(knowledge, model=name))

    def labels(self) -> Labels | None:
        """The dependency labels, tags and features of the pipeline, once it is on this machine."""
        return labels_of(self.store.stored())

    # Explaining rules

    def show(self, name: str) -> Profile:
        """A definition's text, home, provenance, measurements and compiled patterns."""
        from .explain.workflow import show

        knowledge = self.knowledge
        definition = knowledge.rulebook.find(name.partition(".")[0])  # Price.keywords too
        return show(self.workspace, definition, self.measurements(definition, knowledge))

    def measurements(self, definition: Definition, knowledge: Knowledge) -> Row:
        """The stored figures of a rule, triple or aspect. `knowledge` may be an editor's draft."""
        return measurements_of(self.workspace, knowledge, definition)

    def parse(self, text: str) -> list[ParsedToken]:
        """The tokens of a text, with what the language model makes of each."""
        from .explain.trials import Trial

        return Trial(text, self.store.stored().model).words

    def try_text(self, text: str) -> Outcome:
        """A text's mentions, opinion words and vetoed terms, with the rules behind each."""
        from .explain.workflow import try_text

        return try_text(self.knowledge, text)

    def why(self, name: str, text: str) -> list[Explanation]:
        """What a rule, aspect or triple matches in a text and what comes of it, or why not."""
        from .explain.workflow import why

        return why(self.knowledge, name, text)

    def find(self, pattern: str) -> Concordance:
        """The matches in the stored reviews of `{ a block }`, a definition or a word."""
        from .explain.workflow import find

        return find(self.workspace, pattern)

    def draft(
        self, sentence: str, aspect: str | None = None, implicit: bool = False
    ) -> list[Draft]:
        """Rules that find the term marked in "The [battery] dies fast", narrowest first."""
        from .explain.workflow import draft

        return draft(self.workspace, sentence, aspect, implicit)

    def effect(self, before: Knowledge, after: Knowledge) -> EditEffect:
        """The mentions gained and lost from one set of rules to another, and the change in F1."""
        from .explain.workflow import measure_effect

        return measure_effect(self.workspace, before, after)

    # Edits. Each writes the definitions' home files, all or nothing, and can be undone.

    def define(self, text: str) -> Edit:
        """Adds definitions to rules/custom.rules. One that exists is replaced where it stands."""
        return editing.define(self.store, text)

    def rewrite(self, definition: Definition, text: str) -> Edit:
        """Puts text in place of a definition, unless that has changed since it was read."""
        return editing.rewrite(self.store, definition, text)

    def rename(self, name: str, new_name: str) -> Edit:
        """Renames a definition, and every reference to it."""
        return editing.rename(self.store, name, new_name)

    def disable(self, name: str) -> Edit:
        """Switches a rule or a triple off."""
        return editing.switch(self.store, name, off=True)

    def enable(self, name: str) -> Edit:
        """Switches a rule or a triple on again."""
        return editing.switch(self.store, name, off=False)

    def drop(self, name: str) -> Edit:
        """Removes a definition that no other refers to."""
        return editing.drop(self.store, name)

    def add_words(self, aspect: str, words: Iterable[str], kind: WordKind = "keywords") -> Edit:
        """Adds words to one of an aspect's lists. One that belongs to another is refused."""
        return editing.add_words(self.store, aspect, _listed(words), kind)

    def move_words(self, words: Iterable[str], aspect: str) -> Edit:
        """Moves keywords and clues to another aspect, where they are keywords and clues still."""
        return editing.move_words(self.store, _listed(words), aspect)

    def remove_words(self, words: Iterable[str], aspect: str | None = None) -> Edit:
        """Takes words from their aspects. Name the aspect for a word that several list."""
        return editing.remove_words(self.store, _listed(words), aspect)

    def merge(self, aspect: str, into: str) -> Edit:
        """Gives an aspect's words, children and rules to another, and removes it."""
        return editing.merge(self.store, aspect, into)

    def split(self, aspect: str, new_name: str, words: Iterable[str]) -> Edit:
        """Moves some of an aspect's words to a new aspect beside it."""
        return editing.split(self.store, aspect, new_name, _listed(words))

    def undo(self) -> Edit:
        """Takes back the last of these edits, by any process, and never a later change."""
        return History(self.store).undo()

    # Learning from labels

    def audit(self, aspect: str) -> Auditor:
        """Questions on sampled sentences, whose answers score an aspect and propose edits to it."""
        from .audit.auditor import Auditor

        return Auditor(self.workspace, aspect)

    def learn(
        self,
        gold: StrPath,
        method: str = "default",
        *,
        clues: StrPath | None = None,
        vectors: StrPath | None = None,
        seed: int = 0,
    ) -> learning.Learned:
        """Writes rules/learned.rules, in place of whatever the last run wrote and nobody edited.

        Unedited pack rules are switched off where the training data scores better without them.
        """
        return learning.learn(self.workspace, gold, method, clues, vectors, seed)

    def unlearn(self) -> None:
        """Removes the unedited learned rules, and switches on again what `learn` switched off."""
        learning.unlearn(self.workspace)

    def evaluate(self, gold: StrPath, *, clues: StrPath | None = None) -> Assessment:
        """Scores the rules and stores the scores. `clues` lists the terms that are implicit."""
        return learning.evaluate(self.workspace, gold, clues)

    def cross_validate(
        self,
        gold: StrPath,
        method: str = "default",
        folds: int = 5,
        *,
        clues: StrPath | None = None,
        vectors: StrPath | None = None,
        seed: int = 0,
    ) -> Assessment:
        """Scores what `learn` would write, on contiguous folds. Changes nothing."""
        return learning.cross_validate(self.workspace, gold, method, folds, clues, vectors, seed)

    def gold(self) -> ParsedGold | None:
        """The parsed gold data of the last evaluation, if it is on this machine."""
        return learning.last_gold(self.workspace)

    def common_rules(self, golds: Iterable[StrPath]) -> Table:
        """The rules that the paper's learner chooses in every one of some domains."""
        return learning.common_rules(self.workspace, golds)

    # RDF

    def export(
        self,
        format: str = "turtle",
        *,
        query: str | None = None,
        base: str | None = None,
        mentions: bool = False,
    ) -> str:
        """The whole graph, or a query's result, as turtle, ntriples, jsonld, xml or trig.

        Review text is in it only with `mentions`, or if `query` selects reviews.
        """
        return exchange.export(self.workspace, format, query, base, mentions)

    def import_rdf(
        self, path: StrPath, format: str | None = None, *, overwrite: bool = False
    ) -> ImportReport:
        """Takes in an export, a SKOS scheme or annotations, all or nothing.

        An export can also start a knowledge base, in a folder that has none.
        """
        return exchange.import_rdf(self.store, Path(path), format, overwrite)

    def graph(self) -> Graph:
        """A copy of the knowledge as an rdflib graph."""
        from ..kb.rdf.sparql import graph_of

        return graph_of(self.knowledge)

    def sparql(self, text: str) -> Table:
        """Answers a SPARQL query. The prefixes of the ontology are ready."""
        from ..kb.rdf.sparql import ask

        return ask(self.knowledge, text)


def _listed(words: Iterable[str]) -> list[str]:
    """One word alone is a list of one, and not of its letters."""
    return [words] if isinstance(words, str) else list(words)
