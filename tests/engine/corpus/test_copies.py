import random

from aspectry.engine.corpus.copies import find_copies


def write(pick, words=30):
    return [f"word{int(pick.paretovariate(0.3)) % 5000}" for _ in range(words)]


def test_copies_with_small_changes_count_once():
    pick = random.Random(0)
    originals, changed = [write(pick) for _ in range(300)], []
    for words in originals[:40] * 3:
        place = pick.randrange(len(words))
        changed.append([*words[:place], "other", *words[place + 1 :], "thanks"])
    found = find_copies([list(map(" ".join, each)) for each in (originals, changed)])
    assert not found[:300].any() and found[300:].all()


def test_short_texts_are_never_copies():
    assert not find_copies([["Great doctor, very kind", ""] * 3]).any()


def test_texts_that_share_stock_phrases_are_not_copies():
    pick = random.Random(0)
    phrases = [" ".join(write(pick, 7)) for _ in range(20)]
    texts = {". ".join(pick.sample(phrases, 3)): None for _ in range(1000)}
    assert find_copies([list(texts)]).mean() < 0.01


def test_a_forms_own_wording_makes_no_copies():
    form = "This review was collected as part of a promotion by the shop, which asked: {}"
    assert not find_copies([[form.format(f"answer{n}") for n in range(50)]]).any()
