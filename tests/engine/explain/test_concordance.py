import pytest

from aspectry import AspectryError


def test_matches_come_in_context_with_totals(made):
    found = made.find("{ thing[word=nurse] <-nsubj- _ -acomp-> quality }")
    assert (len(found), found.reviews) == (2, 2)
    line = found.lines()[1]
    assert (line.before, line.match) == ("The ", "nurses were rude")
    assert dict(zip(found.nodes, line.words, strict=True)) == {"thing": "nurses", "quality": "rude"}


def test_counts_are_by_lemma_commonest_first_each_with_an_instance(made):
    found = made.find("{ _ -nsubj-> thing[pos=NOUN] }")
    counts = found.counts("thing")
    assert [(c.value, c.matches) for c in counts][:3] == [
        ("nurse", 2),
        ("parking", 2),
        ("charge", 1),
    ]
    assert found.at([counts[2].instance])[0].match == "charge"


def test_matches_that_differ_in_an_unnamed_node_or_a_branch_count_once(made):
    assert len(made.find("{ word[word=parking] before _ }")) == 2
    assert len(made.find("{ either { a[word=parking] } or { a[lower=parking] } }")) == 2


def test_an_optional_node_is_counted_only_where_it_is_bound(made):
    found = made.find("{ word[word=charge] } maybe { word -det-> article }")
    assert (len(found), [c.matches for c in found.counts("article")]) == (2, [1])


@pytest.mark.parametrize(
    ("pattern", "size"),
    [("charge", 2), ("Price", 1), ("praised", 2), ("@praise", 2), ('"in charge"', 1), ("zebra", 0)],
)
def test_a_word_an_aspect_a_rule_or_a_lexicon_stands_for_a_pattern(made, pattern, size):
    found = made.find(pattern)
    assert len(found) == len(found.lines()) == size


def test_a_mistake_is_located_in_the_pattern_as_typed(made):
    with pytest.raises(AspectryError, match=r'pattern:1:6: unknown dependency label "amdo"'):
        made.find("{ a -amdo-> b }")
