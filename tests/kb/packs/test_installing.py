import pytest

from aspectry import AspectryError
from aspectry.dsl.check import check
from aspectry.kb.edits.definitions import add_definitions
from aspectry.kb.edits.files import with_texts
from aspectry.kb.knowledge import Knowledge
from aspectry.kb.packs import catalogue, with_packs
from aspectry.kb.packs.installing import with_updated_packs

FILES = {
    "packs.toml": """
[inns]
description = "Inns."
general = ["price"]
[ferries]
description = "Ferries."
general = ["price"]
""",
    "general/price.rules": """# What things cost.

aspect Price { keywords price, rate, fare }

aspect Fees { parent Price keywords fee }

rule price_dear { match { word[lower=dear] } veto word as Price }
""",
    "inns.rules": "aspect Bed { keywords bed, bunk }\naspect Rate { parent Price keywords rate }",
    "ferries.rules": "aspect Cabin { keywords cabin, bunk, fare }\n",
}


@pytest.fixture
def ship(tmp_path, monkeypatch):
    """Ships a small library in place of the real one, and then new versions of its files."""

    def forget():
        catalogue.packs_of.cache_clear()
        catalogue.shipped_file.cache_clear()

    def write(files):
        for name, text in files.items():
            (tmp_path / "en" / name).write_text(text, "utf-8")
        forget()

    (tmp_path / "en" / "general").mkdir(parents=True)
    monkeypatch.setattr(catalogue, "FOLDER", tmp_path)
    write(FILES)
    yield write
    forget()


def base(rules=""):
    return with_texts(Knowledge("en", ""), {"rules/main.rules": rules} if rules else {})


def test_a_pack_brings_its_general_files_and_wins_their_words(ship):
    knowledge = with_packs(base(), ["inns"])
    assert [file.name for file in knowledge.files] == [
        "rules/general/price.rules",
        "rules/inns.rules",
    ]
    assert knowledge.files[0].text.startswith("# What things cost.\n\n")
    assert knowledge.rulebook.owners["rate"] == "Rate"
    assert all(knowledge.is_unedited(definition, "pack") for definition in knowledge.rulebook)


def test_packs_added_one_by_one_are_as_if_added_together(ship):
    together = with_packs(base(), ["inns", "ferries"])
    assert with_packs(with_packs(base(), ["inns"]), ["ferries"]) == together
    assert [together.rulebook.owners[word] for word in ("bunk", "fare")] == ["Bed", "Cabin"]
    assert not check(together.rulebook)


def test_the_users_names_and_words_win(ship):
    knowledge = with_packs(base("aspect price { keywords Bed }"), ["inns"])
    book = knowledge.rulebook
    assert (book.owners["bed"], book.aspects["Fees"].parent) == ("price", "price")
    assert "Price" not in book.aspects and not book.rules and not check(book)


def test_an_update_renews_only_what_nobody_edited(ship):
    knowledge = add_definitions(with_packs(base(), ["inns"]), "aspect Bed { keywords bed, cot }")
    ship(
        {
            "inns.rules": "aspect Bed { keywords bed, pillow }\naspect Bath { keywords tub, cot }",
            "general/price.rules": "aspect Price { keywords price, rate, cost }",
        }
    )
    updated = with_updated_packs(knowledge)
    assert {name: set(aspect.keywords) for name, aspect in updated.rulebook.aspects.items()} == {
        "Bath": {"tub"},
        "Bed": {"bed", "cot"},
        "Price": {"price", "rate", "cost"},
    }
    assert with_updated_packs(updated) == updated


def test_an_update_keeps_what_the_users_rules_need(ship):
    knowledge = add_definitions(
        with_packs(base(), ["inns"]), "aspect Tips { parent Fees keywords tip }"
    )
    ship({"general/price.rules": "aspect Price { keywords price, fee }"})
    book = with_updated_packs(knowledge).rulebook
    assert book.owners["fee"] == "Fees" and not check(book)


def test_an_unknown_pack_is_refused_with_the_nearest(ship):
    with pytest.raises(AspectryError, match='Did you mean "ferries"'):
        with_packs(base(), ["ferry"])
