from dataclasses import replace

from aspectry import KnowledgeBase
from aspectry.dsl.parser import parse_file
from aspectry.kb.edits.files import without_generated, write_generated
from aspectry.kb.knowledge import word_key

FILE = "rules/made.rules"
MADE = """aspect Food { keywords food, soup }
aspect Staff { keywords staff, zelda }
lexicon nouns { view }
rule noun { match { a[word in @nouns] } extract a }
"""


def generate(base, text=MADE):
    definitions = parse_file(text, FILE).definitions
    return base.store.update(
        lambda k: write_generated(
            without_generated(k, "learn"), FILE, definitions, "learn", "default"
        )
    )


def edit(base, old, new):
    path = base.folder / FILE
    path.write_text(path.read_text().replace(old, new))


def test_what_a_person_deletes_is_remembered_until_it_is_back(make_base):
    generate(base := make_base())
    edit(base, "aspect Food { keywords food, soup }", "")
    edit(base, ", zelda", "")
    base.drop("noun")
    words = set(map(word_key, ["food", "soup", "zelda"]))
    assert KnowledgeBase(base.folder).knowledge.deleted == {"aspect/Food", "rule/noun", *words}
    assert "zelda" not in base.export()
    base.undo()
    assert "rule/noun" not in base.knowledge.deleted


def test_a_space_is_an_edit_inside_quotes_alone(make_base):
    generate(base := make_base(), 'aspect Net { keywords "wi fi" }\naspect Food { keywords soup }')
    edit(base, "wi fi", "wifi")
    edit(base, "{ keywords soup }", "{keywords  soup}")
    aspects = generate(base, "").rulebook.aspects
    assert {name: each.keywords for name, each in aspects.items()} == {"Net": {"wifi"}}


def test_what_a_program_replaces_is_no_deletion(make_base):
    generate(base := make_base())
    assert not generate(base, "aspect Food { keywords food }").deleted


def test_deleting_all_of_a_programs_files_starts_afresh(make_base):
    generate(base := make_base())
    base.drop("noun")
    (base.folder / FILE).unlink()
    assert "noun" in generate(base).rulebook.rules and not base.knowledge.deleted


def test_a_deleted_or_disabled_rule_does_not_come_back(make_base):
    generate(base := make_base())
    base.disable("noun")
    book = generate(base, MADE.replace("noun ", "noun_2 ").replace("nouns", "nouns_2")).rulebook
    assert (list(book.rules), list(book.lexicons)) == (["noun"], ["nouns"])
    base.drop("noun")
    assert not generate(base).rulebook.rules


def test_writing_the_same_again_keeps_its_date(make_base):
    first = generate(base := make_base())
    assert all(origin.date and origin.release for origin in first.origins)
    old = frozenset(replace(origin, date="2020-02-02") for origin in first.origins)
    base.store.update(lambda knowledge: replace(knowledge, origins=old))
    again = generate(base, MADE.replace("soup", "bread"))
    assert {o.definition for o in again.origins if o.date != "2020-02-02"} == {"aspect/Food"}
