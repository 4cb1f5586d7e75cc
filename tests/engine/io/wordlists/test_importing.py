import pytest

from aspectry.dsl.diagnostics import AspectryError
from aspectry.dsl.model import Entry


@pytest.fixture
def words(tmp_path):
    path = tmp_path / "My Words.csv"
    path.write_text("zorpy,2\nblarg,-4\nblarg,-2\n", "utf-8")
    return path


def entries(base, name):
    return base.knowledge.rulebook.lexicons[name].entries


def test_the_command_writes_a_file_and_reports_what_it_changed(make_base, run, words):
    base = make_base()
    result = run("lexicon", words, base=base)
    assert result.stdout == "Wrote @my_words to rules/my_words.rules (table). Entries: 2.\n"
    assert "different scores: 1 (blarg)" in result.stderr
    assert "divided by 4" in result.stderr
    assert entries(base, "my_words") == {Entry("zorpy", 0.5), Entry("blarg", -0.75)}
    assert base.format(write=False) == []


def test_a_lexicon_is_overwritten_only_when_asked(make_base, run, words):
    base = make_base("lexicon mine { old }\n\nlexicon other { kept }\n")
    refused = run("lexicon", words, "--name", "mine", base=base)
    assert refused.exit_code and "--replace" in refused.stderr
    assert entries(base, "mine") == {Entry("old")}
    for _ in range(2):
        assert base.import_lexicon(words, "mine", replace=True).file == "rules/mine.rules"
    assert len(entries(base, "mine")) == 2
    assert entries(base, "other") == {Entry("kept")}


def test_a_file_does_not_take_the_place_of_a_built_in_lexicon(make_base, words):
    base = make_base("rule named { match { word[word in @keywords] } veto word }")
    with pytest.raises(AspectryError, match="@keywords is built in"):
        base.import_lexicon(words.rename(words.with_stem("keywords")))
    base.define("lexicon keywords { mine }")  # on purpose it may, and can be dropped again
    assert not base.drop("keywords").after.rulebook.lexicons


def test_a_rule_file_of_the_same_name_is_left_alone(make_base, words):
    base = make_base("lexicon other { kept }\n")
    assert base.import_lexicon(words, "Main").file == "rules/Main_2.rules"
    assert (base.folder / "rules" / "main.rules").read_text() == "lexicon other { kept }\n"


def test_a_list_can_take_the_place_of_the_packs_own(make_base, words):
    base = make_base(packs=["opinion"])
    base.import_lexicon(words, "sentiment", replace=True)
    reviews = base.extract(["It is zorpy.", "It is not zorpy.", "It is good."])
    assert [review.polarity for review in reviews] == ["positive", "negative", "objective"]


def test_words_stay_words_in_the_rule_file(make_base, tmp_path):
    odd = ['a" } rule x {', "back\\slash", "#tag", "@name", "12", "lexicon", "x\x1by", "😀"]
    (tmp_path / "2024.txt").write_text("\n".join(odd), "utf-8")
    base = make_base()
    assert base.import_lexicon(tmp_path / "2024.txt").name == "words_2024"
    assert entries(base, "words_2024") == set(map(Entry, odd))


@pytest.mark.parametrize("name", ["../up", "two words", "", "1st", "x" * 500])
def test_a_bad_name_is_refused(make_base, words, name):
    with pytest.raises(AspectryError, match="cannot name a lexicon"):
        make_base().import_lexicon(words, name)


def test_a_missing_file_is_named(make_base, tmp_path):
    with pytest.raises(AspectryError, match=r"Cannot read .*absent"):
        make_base().import_lexicon(tmp_path / "absent")
