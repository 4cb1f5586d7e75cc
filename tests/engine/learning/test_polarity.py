import json
import random

import pytest

THINGS = ["screen", "strap", "lid", "handle", "cable"]
WORDS = {"puffy": "negative", "beige": "negative", "floral": "positive", "square": "neutral"}


def write_gold(path, polarity_of):
    rng, lines = random.Random(0), []
    for number in range(120):
        thing, word = rng.choice(THINGS), rng.choice(list(WORDS))
        span = {"start": 4, "end": 4 + len(thing), "polarity": polarity_of(word, rng)}
        lines.append(
            json.dumps({"text": f"The {thing} is {word} on unit {number}.", "spans": [span]})
        )
    path.write_text("\n".join(lines), "utf-8")
    return path


@pytest.mark.parametrize("packs", [["opinion"], []])
def test_learn_scores_the_words_that_go_with_a_polarity(make_base, tmp_path, packs):
    base = make_base(packs=packs)
    base.learn(write_gold(tmp_path / "gold.jsonl", lambda word, _: WORDS[word]))
    entries = base.knowledge.rulebook.lexicons["learned_opinions"].entries
    assert {entry.word: entry.score > 0 for entry in entries} == {
        "puffy": False,
        "beige": False,
        "floral": True,
    }
    assert [m.polarity for m in base.annotate("The strap is puffy.").mentions] == ["negative"]
    assert base.check() == []
    if packs:
        assert base.annotate("The strap is not puffy.").polarity == "positive"


def test_an_edited_lexicon_stands_and_still_counts_after_learning_again(make_base, tmp_path):
    base, gold = make_base(), write_gold(tmp_path / "gold.jsonl", lambda word, _: WORDS[word])
    base.learn(gold)
    file = base.folder / "rules" / "learned.rules"
    file.write_text(file.read_text("utf-8").replace("beige:", "mauve:"), "utf-8")
    base.learn(gold)
    assert [each.polarity for each in base.extract(["A mauve lid", "A beige lid"])] == [
        "negative",
        "objective",
    ]


def test_function_words_and_the_things_judged_get_no_score(make_base, tmp_path):
    span = {"start": 17, "end": 22, "polarity": "positive"}
    rows = ({"text": f"We also have the strap on unit {n}.", "spans": [span]} for n in range(80))
    (gold := tmp_path / "gold.jsonl").write_text("\n".join(map(json.dumps, rows)), "utf-8")
    base = make_base()
    base.learn(gold)
    assert base.annotate("We also have the strap.").polarity == "objective"


def test_words_that_tell_nothing_are_not_scored(make_base, tmp_path):
    base = make_base()
    base.learn(write_gold(tmp_path / "gold.jsonl", lambda *_: "neutral"))
    assert "learned_opinions" not in base.knowledge.rulebook.lexicons
