import pytest

from aspectry.dsl.diagnostics import AspectryError
from aspectry.engine.io.wordlists import reading

SCORES = {"good": 0.5, "top notch": 1, "bad": -0.75}
XML = """<?xml version="1.0"?>
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="http://sentic.net">
<rdf:Description><text>good</text><aptitude>0.9</aptitude><polarity>0.5</polarity></rdf:Description>
<rdf:Description><text>top notch</text><polarity>1</polarity></rdf:Description>
<rdf:Description><text>bad</text>
  <polarity><value>negative</value><intensity>-0.75</intensity></polarity></rdf:Description>
</rdf:RDF>"""
PYTHON = """#senticnet['concept_name'] = ['pleasantness_value', 'attention_value']
senticnet = {}
senticnet['good'] = ['0.9', '0', '0', '0.1', '#joy', '#calm', '0.5', 'fine', '1']
senticnet['top_notch'] = ['0.9', '0', '0', '0.1', '#joy', '#calm', 'positive', '1', 'fine']
senticnet["bad"] = [-0.9, 0, 0, 0, '#grief', None, 'negative', -0.75, 'poor']
"""


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "list").write_bytes(text.encode(encoding))
        return reading.read_word_list(tmp_path / "list")

    return read


def scores(words):
    return {entry.word: entry.score for entry in words.entries}


@pytest.mark.parametrize(
    "text",
    [
        "good,0.5\ntop notch,1\nbad,-0.75",
        "# mine\r\ngood\t0.5\r\n\r\ntop notch\t+1\r\nBAD\t-.75\r\n",
        "```csv\ngood,5.0E-01\ntop notch,1.0E+00\nbad,-7.5e-1\n```",
        "good 0.5\ntop notch 1\nbad -0.75",
        "good: 0.5\ntop notch: 1\nbad: -0.75",
        "good, 0.5\ntop notch, 1\nbad, -0.75",
        "My list;\n;\nword;score\ngood;0,5\ntop notch;1\nbad;−0,75\n;",
        '"id","Score","Word"\n1,"0,5","good"\n2,1,"top notch"\n3,-0.75,bad',
        "word,pos,score\ngood,adj,0.5\ntop notch,adj,1\nbad,adj,-0.75",
        ",adjective,how much\n0,good,0.5\n1,top notch,1\n2,bad,-0.75",
        "0.5\tgood\n1\ttop notch\n-0.75\tbad",
        "good\t2\t0.4\t[2, 2]\ntop notch\t4\t0.1\t[4, 4]\nbad\t-3\t0.9\t[-2, -4]",
        "CONCEPT\tPOLARITY\tINTENSITY\ngood\tpositive\t0.5\ntop_notch\tpositive\t1\nbad\tnegative\t-.75",
        "good\tpositive\t0.5\ntop_notch\tpositive\t1\nbad\tnegative\t-0.75",
        "CONCEPT\tTEMPER\tPOLARITY VALUE\tPOLARITY INTENSITY\n"
        "good\t0\tpositive\t0.5\ntop_notch\t0\tpositive\t1\nbad\t0\tnegative\t-0.75",
        "CONCEPT\t\t\tPOLARITY\tINTENSITY\ngood\t\t\t\tpositive\t0.5\n"
        "top_notch\t\tpositive\t1\nbad\t\t\t\t\tnegative\t-0.75",
        "good,positive,0.5\ntop notch,positive,1\nbad,negative,0.75",
        "English,Positive,Negative,Joy\ngood,.5,0,1\ntop notch,1,0,1\nbad,0,.75,0\nrow,0,0,0",
        PYTHON,
        XML,
    ],
)
def test_every_layout_gives_the_same_scores(read, text):
    assert scores(read(text)) == SCORES


@pytest.mark.parametrize(
    "text",
    [
        "; a comment\n;\ngood\n\n top  notch \nbad\n",
        "word\ngood\ntop notch\nbad",
        "good,\ntop notch,\nbad",
        "good, top notch, bad",
        "note,word\nx,good\ny,top notch\nz,bad",
    ],
)
def test_a_plain_list_has_no_scores(read, text):
    assert scores(read(text)) == dict.fromkeys(SCORES)


def test_labels_are_scores_and_an_empty_cell_is_none(read):
    words = read("good,Positive\nbad,neg\nblue,neutral\nodd,")
    assert scores(words) == {"good": 1, "bad": -1, "blue": 0, "odd": None}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_accents_survive_each_encoding(read, encoding):
    assert scores(read("Ótimo;1\npéssimo;-1\n", encoding)) == {"ótimo": 1, "péssimo": -1}


def test_sentilex_gives_forms_and_the_polarity_that_is_not_neutral(read):
    words = read(
        "catitas,catita.PoS=Adj;FLEX=fp;TG=HUM:N0;POL:N0=1;ANOT=MAN\n"
        "dar bronca.PoS=IDIOM;TG=HUM:N0:N1;POL:N0=0;POL:N1=-1;ANOT=MAN\n"
        "chocho.PoS=Adj;TG=HUM:N0;POL:N0=-3;ANOT=MAN\n"
    )
    assert words.format == "SentiLex"
    assert scores(words) == {"catitas": 1, "dar bronca": -1, "chocho": -1}


def test_oplexicon_keeps_hashtags_and_emoticons_with_commas(read):
    words = read("#catita,htag,1,A\n:,(,emot,-1,A\nchocho,adj,-1,M\n")
    assert words.format == "OpLexicon"
    assert scores(words) == {"#catita": 1, ":,(": -1, "chocho": -1}


def test_nrc_gives_only_the_words_marked_positive_or_negative(read):
    flags = {"dismal": "1101", "splendid": "0010", "table": "0000"}
    labels = "anger", "negative", "positive", "sadness"
    rows = (f"{w}\t{label}\t{flags[w][n]}\n" for w in flags for n, label in enumerate(labels))
    words = read("".join(rows))
    assert (words.format, scores(words)) == ("NRC", {"dismal": -1, "splendid": 1})


def test_mpqa_halves_its_weak_words(read):
    line = "type={}subj len=1 word1={} pos1=adj stemmed1=n priorpolarity={}\n"
    words = read(
        line.format("strong", "dismal", "negative") + line.format("weak", "tidy", "positive")
    )
    assert (words.format, scores(words)) == ("MPQA", {"dismal": -1, "tidy": 0.5})


def test_repeats_are_merged_and_conflicts_take_their_mean(read):
    words = read("good,1\nGood,1\ncheap,0.5\ncheap,-0.3")
    assert scores(words) == {"good": 1, "cheap": 0.1}
    assert (words.repeats, words.conflicts) == (2, ("cheap",))


def test_python_is_never_run(read, tmp_path):
    with pytest.raises(AspectryError, match=r"list:6:1: this line is unlike"):
        read(f"{PYTHON}open({str(tmp_path / 'ran')!r}, 'w')")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "holds no words"),
        ("# nothing", "holds no words"),
        ("word,score\n", "holds no words"),
        ("good,1\nbad,-1\nodd,nan", ':3:1: "nan" is not a score'),
        ("good,1\nbad,-1\n,1", ":3:1: a row with no word"),
        ("good,1\nbad,-0,5\nfine,1", ":2:1: a score that is split"),
        ("good,0,5\nbad,-0,5", ":1:1: a score that is split"),
        ("good,adj\nlove,verb", "no column of scores"),
        ('good,1\n"so\nso",0', ":2:1: a quote that is not closed"),
        ("dismal\tfear\t0.8\nsunny\tjoy\t0.7", "scores of emotions"),
        ("good,9\nbad,1", "run from 1 to 9"),
        ('{"good": 1}', "JSON is not read"),
        ("x" * 3000, "over 2,000 characters"),
        (XML[:-5], "bad XML"),
        (XML.replace("<text>good</text>", ""), ":3:1: a concept with no text"),
        ('<!DOCTYPE a [<!ENTITY e "x">]><a>&e;</a>', "entities are not read"),
    ],
)
def test_a_file_that_would_be_misread_is_refused(read, text, message):
    with pytest.raises(AspectryError, match=message):
        read(text)


def test_too_many_words_are_refused(read, monkeypatch):
    monkeypatch.setattr(reading, "ENTRIES", 2)
    with pytest.raises(AspectryError, match="over the limit of 2 words"):
        read("a\nb\nc")


@pytest.mark.parametrize(
    ("name", "format"), [("SentiLex-lem-PT02.txt", "SentiLex"), ("lexico_v3.0.txt", "OpLexicon")]
)
def test_every_line_of_a_published_lexicon_is_accounted_for(real_data, name, format):
    path = real_data / "lexicons" / name
    words = reading.read_word_list(path)
    assert words.format == format
    assert len(words.entries) + words.repeats == len(path.read_bytes().splitlines())
    assert scores(words)["bonito"] == 1


def test_words_are_cleaned_as_reviews_are(read):
    assert scores(read("<b>good</b>&nbsp;,1\nba\u200bd,-1\n<3,1")) == {
        "good": 1,
        "bad": -1,
        "<3": 1,
    }


def test_a_column_of_scores_alone_is_no_word_list(read):
    with pytest.raises(AspectryError, match="no words"):
        read("0.5\n-1\n1")
