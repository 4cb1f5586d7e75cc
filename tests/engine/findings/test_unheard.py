import pytest

RULES = "aspect Fit { keywords sleeves }\naspect Staff { keywords staff }\n"


@pytest.fixture
def shop(make_base, tmp_path):
    base = make_base(RULES, packs=["opinion"])
    unhappy = [f"Order {n}: the sleeves are puffy. Rude staff.,1" for n in range(30)]
    happy = [f"Order {n}: the sleeves are lovely. Kind staff.,5" for n in range(30)]
    (tmp_path / "shop.csv").write_text("\n".join(["text,rating", *unhappy, *happy]), "utf-8")
    base.add(tmp_path / "shop.csv")
    return base


def unheard(base):
    notes = base.analyze().messages
    return [(n.aspect, n.count, n.limit, n.name) for n in notes if n.key.startswith("unheard")]


def test_a_topic_that_is_neutral_in_negative_reviews_is_noted_until_its_word_is_scored(shop):
    assert unheard(shop) == [("Fit", 30, 30, "puffy")]
    mended = RULES.replace("sleeves }", "sleeves bad puffy }")
    (shop.folder / "rules" / "main.rules").write_text(mended, "utf-8")
    assert unheard(shop) == []
