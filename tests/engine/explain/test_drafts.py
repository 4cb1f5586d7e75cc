import pytest

from aspectry import AspectryError


def test_drafts_run_from_narrow_to_general_with_hits_and_precision(graded):
    drafts = graded.draft("The [parking] was awful.")
    hits = [draft.hits for draft in drafts]
    assert hits == sorted(hits)
    assert (hits[0], drafts[0].precision, drafts[0].new) == (1, 1, 1)
    assert (hits[-1], drafts[-1].precision, drafts[-1].new) == (6, 0.5, 2)


@pytest.mark.parametrize(
    "sentence",
    ["The [battery life] is short.", 'They [made] me pay "twice".', "[Awful]", "A [x-ray] fee."],
)
def test_every_draft_passes_its_own_example(base, sentence):
    drafts = base.draft(sentence, "price", implicit=True)
    base.define("\n".join(d.text.replace(d.rule.name, f"r{n}", 1) for n, d in enumerate(drafts)))
    run = base.test()
    assert (run.passed, run.failures) == (len(drafts), ())
    assert "implies Price" in drafts[0].text


def test_a_sentence_without_a_mark_is_refused(made):
    with pytest.raises(AspectryError, match="square brackets"):
        made.draft("The parking was awful.")
