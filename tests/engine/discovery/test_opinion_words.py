import pytest

from aspectry import AspectryError


def polarity(base, verdict):
    (mention,) = base.annotate(f"The coffee was {verdict}.").mentions
    return mention.polarity


@pytest.mark.parametrize("packs", [(), ("opinion",)])
def test_learned_words_take_effect_and_can_be_negated(garages, packs):
    base = garages("aspect Drinks { keywords coffee }", packs=packs)
    assert polarity(base, "glumpy") == "objective"
    words = {row["word"] for row in base.learn_opinions()}
    assert ("awful" in words) == (not packs)
    assert not words & {"coffee", "price", "fix"}
    verdicts = [polarity(base, each) for each in ("glumpy", "zorbish", "not zorbish")]
    assert verdicts == ["negative", "positive", "negative"]
    assert not [problem for problem in base.check() if "learned" in problem.file]
    base.add_packs("opinion")
    assert polarity(base, "not zorbish") == "negative"


def test_an_edited_list_outlives_the_next_run_and_still_counts(garages):
    base = garages("aspect Drinks { keywords coffee }")
    first = base.learn_opinions()
    assert base.learn_opinions() == first
    path = base.folder / "rules" / "learned_opinions.rules"
    path.write_text(path.read_text().replace("glumpy", "snarfy"))
    assert [row["word"] for row in base.learn_opinions()] == ["glumpy"]
    assert polarity(base, "snarfy") == polarity(base, "glumpy") == "negative"


def test_learning_needs_ratings(make_base):
    base = make_base()
    base.add(["The coffee was cold."], workers=1)
    with pytest.raises(AspectryError, match="--rating"):
        base.learn_opinions()
