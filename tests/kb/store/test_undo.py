import pytest

from aspectry import AspectryError, KnowledgeBase
from aspectry.kb.edits.files import record_origins

RULES = """\
aspect Price { keywords price }

# Dear.
rule pricey { match { word[lemma=dear] } extract word implies Price }

rule cheap { match { word[lemma=cheap] } extract word implies Price }
"""
EDITS = {
    "define": lambda base: base.define("lexicon mine { a }"),
    "redefine": lambda base: base.define("rule pricey { match { word[lemma=steep] } veto word }"),
    "disable": lambda base: base.disable("pricey"),
    "drop": lambda base: base.drop("pricey"),
    "rename": lambda base: base.rename("Price", "Cost"),
    "add": lambda base: base.add_words("Price", ["fee"]),
    "remove": lambda base: base.remove_words(["price"]),
}


@pytest.fixture
def base(make_base):
    base = make_base(RULES)
    made = ["rule/pricey", "aspect/Price"]
    base.store.update(lambda known: record_origins(known, made, "learn", "default"))
    return base


def files(base):
    paths = [base.folder / "kb.ttl", *(base.folder / "rules").iterdir()]
    return {path.name: path.read_bytes() for path in paths}


def save(base, old, new):
    path = base.folder / "rules" / "main.rules"
    path.write_text(path.read_text().replace(old, new))


@pytest.mark.parametrize("edit", EDITS)
def test_a_later_process_undoes_an_edit_to_the_byte(base, edit):
    before = files(base)
    EDITS[edit](base)
    assert files(base) != before
    KnowledgeBase(base.folder).undo()
    assert files(base) == before


@pytest.mark.parametrize("edit", EDITS)
def test_undo_keeps_a_later_edit_to_the_same_file(base, edit):
    before = set(base.knowledge.rulebook)
    EDITS[edit](base)
    save(base, "rule cheap", "lexicon theirs { x }\n\nrule cheap")
    base.undo()
    book = base.knowledge.rulebook
    assert set(book) == before | {book.lexicons["theirs"]}
    assert base.knowledge.kind(book.rules["pricey"]) == "learned"


def test_undo_refuses_to_discard_a_later_edit_of_the_same_definition(base):
    base.add_words("Price", ["fee"])
    save(base, "fee", "fee, toll")
    with pytest.raises(AspectryError, match="aspect Price has been changed since"):
        base.undo()
    assert base.knowledge.rulebook.aspects["Price"].keywords == {"price", "fee", "toll"}


def test_edits_are_undone_last_first_and_a_rejected_one_is_not_among_them(base):
    base.disable("pricey")
    base.drop("cheap")
    with pytest.raises(AspectryError, match="unknown aspect"):
        base.define("rule bad { match { a } extract a as Nothing }")
    assert ["cheap" in str(base.undo()), "pricey" in str(base.undo())] == [True, True]
    with pytest.raises(AspectryError, match="nothing to undo"):
        base.undo()
