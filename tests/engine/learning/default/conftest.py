import pytest

from aspectry.dsl.examples import unmark
from aspectry.dsl.printer import print_definition
from aspectry.dsl.rulebook import Rulebook
from aspectry.engine.io.gold.texts import GoldCategory, GoldSet, GoldSpan, GoldText
from aspectry.engine.learning.task import LearningTask
from aspectry.engine.learning.parsed import ParsedGold
from aspectry.engine.matching.annotation import Annotator
from aspectry.engine.matching.compiler import compile_rules
from aspectry.engine.nlp.parsing import parse_texts

MODEL = "en_core_web_md"


def _text(line):
    """A marked sentence, then "# Category" for its category or "> Aspect" for a clue's aspect."""
    line, _, category = line.partition(" # ")
    line, _, implied = line.partition(" > ")
    text, spans = unmark(line)
    marked = tuple(GoldSpan(*span, implied or None, bool(implied)) for span in spans)
    return GoldText(text, marked, (GoldCategory(category, None, bool(spans)),) if category else ())


@pytest.fixture(scope="session")
def task_of():
    def make(lines, given="", **more):
        gold = ParsedGold.parse(GoldSet("synthetic", tuple(map(_text, lines))), MODEL)
        return LearningTask(gold, Rulebook.parse(given), "en", MODEL, **more)

    return make


@pytest.fixture(scope="session")
def written():
    """The given rules, and the learned ones as read back from their text."""
    return lambda task, learned: Rulebook(
        task.given.files + Rulebook.parse("\n".join(map(print_definition, learned)), "new").files
    )


@pytest.fixture(scope="session")
def mentions():
    def find(book, text):
        annotation = Annotator(parse_texts([text], MODEL)).annotate(compile_rules(book, "en"))
        return [(m.text, m.aspect, m.implicit) for m in annotation.reviews([text], [0])[0].mentions]

    return find
