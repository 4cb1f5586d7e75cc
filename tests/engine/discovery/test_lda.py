import pytest

from aspectry import AspectryError
from aspectry.engine.discovery.lda import CORE, drop_shared_words, preprocess, regroup
from aspectry.engine.discovery.sample import ReviewSample


def test_preprocessing_leaves_one_spelling_of_each_stem_and_no_stop_words(make_base):
    base = make_base()
    texts = "They connect 12 cables.", "The connection, the cable!", "A connection; we connect it."
    base.add([*texts, "No connection."], workers=1)
    documents = preprocess(ReviewSample(base.workspace.corpus(), base.knowledge))
    assert documents == [["connection", "cable"]] * 2 + [["connection"] * 2, ["connection"]]


def test_a_shared_word_leaves_every_topic():
    assert drop_shared_words([["a", "b"], ["b", "c"]]) == [["a"], ["c"]]


def test_wordnet_counts_the_links_between_senses(wordnet):
    assert wordnet.distance("doctor", "physician") == 0
    assert wordnet.distance("surgeon", "doctor") == 1
    assert wordnet.distance("diagnose", "diagnosis") == 1
    assert wordnet.distance("doctor", "sandwich") > 4
    assert wordnet.distance("zorbish", "doctor") > 4


def test_a_lesser_word_joins_the_topic_that_wordnet_puts_it_near(wordnet):
    food, care = ["sandwich"] * CORE, ["doctor"] * CORE
    groups = regroup([[*food, "physician", "zorbish"], care], wordnet)
    assert groups == [[*food, "zorbish"], [*care, "physician"]]


@pytest.mark.parametrize("method", ["paper", "gensim"])
def test_lda_gives_repeatable_aspects_that_share_no_keyword(garages, request, method):
    if method == "paper":
        request.getfixturevalue("wordnet")
    base = garages()
    found = base.discover(method, aspects=3)
    keywords = [word for row in found for word in row["keywords"]]
    assert len(keywords) == len(set(keywords))
    lounge = {"coffee", "tea", "snack", "sandwich", "lounge"}
    assert max(len(lounge.intersection(row["keywords"])) for row in found) >= 3
    assert base.discover(method, aspects=3) == found


def test_only_the_papers_method_needs_wordnet(garages, monkeypatch, tmp_path):
    monkeypatch.setenv("WNSEARCHDIR", str(tmp_path))
    base = garages()
    with pytest.raises(AspectryError, match="wordnet-base"):
        base.discover("paper")
    assert base.discover()
