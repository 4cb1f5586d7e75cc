import json
import random
from unicodedata import normalize

import pytest
import spacy
from spacy.tokens import DocBin

from aspectry.dsl.diagnostics import AspectryError, LocatedError
from aspectry.engine.io.gold.clues import with_clues
from aspectry.engine.io.gold.reading import read_gold
from aspectry.engine.io.gold.texts import GoldCategory, GoldSpan

IOB = """Sentence #\tWord\tPOS\tTag
Sentence: 1\tGostei\tVERB\tO
\tde\tADP\tO
\to\tDET\tO
\tpreço\tNOUN\tB-asp
\t.\tPUNCT\tO
Sentence: 2\t \tSPACE\tO
\t"\tPUNCT\tO
\tFácil\tADJ\tB-asp
\tde\tADP\tI-asp
\tusar\tVERB\tI-asp
\t,\tPUNCT\tO
\tleve\tADJ\tB-asp
"""
SEMEVAL_2014 = """<?xml version="1.0" encoding="UTF-8"?>
<sentences>
<sentence id="1"><text>Fish &amp; purée were cold.</text>
<aspectTerms><aspectTerm term="purée" polarity="negative" from="7" to="12"/></aspectTerms>
<aspectCategories><aspectCategory category="food" polarity="negative"/></aspectCategories>
</sentence>
<sentence id="2"><text>Too dear.</text>
<aspectCategories><aspectCategory category="price" polarity="neutral"/></aspectCategories>
</sentence>
</sentences>
"""
SEMEVAL_2016 = """<Reviews><Review><sentences>
<sentence><text>Tasty but dear soup.</text><Opinions>
<Opinion target="soup" category="FOOD#QUALITY" polarity="positive" from="15" to="19"/>
<Opinion target="soup" category="FOOD#PRICES" polarity="negative" from="15" to="19"/>
<Opinion target="NULL" category="RESTAURANT#GENERAL" polarity="positive" from="0" to="0"/>
</Opinions></sentence>
<sentence OutOfScope="TRUE"><text>Elsewhere.</text></sentence>
</sentences></Review></Reviews>
"""
HU_LIU = """*****
* A header
[t]a title
button[-1], size[+2][u]##the buttons stick , but it fits a pocket .
##i got it in may .
zoom{+1]##nice zoom .
"""
JSON_LINES = (
    '{"text": "Café too dear.", "spans": [{"start": 0, "end": 4, "polarity": "negative"},'
    ' {"start": 9, "end": 13, "aspect": "Price", "implicit": true}]}\n'
    '{"text": "Never again.", "spans": [], "categories": ["Loyalty"]}\n'
)
TEXT = "The soups were cold ."
SPAN = {"start": 4, "end": 8, "text": "soup"}
TASK = {"data": {"review": TEXT}}
CHOICES = {"value": {**SPAN, "labels": ["Food"]}}, {"value": {**SPAN, "choices": ["Negative"]}}
FORMATS = {
    "OATS": f'<Reviews><sentence><text>{TEXT}</text><Opinion category="Food" polarity="Negative"'
    ' target="soup" target_from="4" target_to="8"/></sentence></Reviews>',
    "ASQP": f"{TEXT}####[['soups', 'Food', 'negative', 'cold']]",
    "ACOS": f"{TEXT}\t1,2 Food 0 3,4",
    "E2E-TBSA": f"{TEXT}####The=O soups=T-Food-NEG were=O cold=O .=O",
    "row for each span": f"id;review;polarity;aspect;category;start_position;end_position\n"
    f"0;{TEXT};-1;soup;Food;4;8",
    "doccano": json.dumps({"id": 1, "text": TEXT, "label": [[4, 8, "Food-negative"]]}),
    "Label Studio": json.dumps([TASK | {"annotations": [{"result": CHOICES}]}, TASK], indent=1),
    "Prodigy": "\n".join(
        json.dumps({"text": TEXT, "spans": [SPAN | {"label": "Food-NEG"}], "answer": answer})
        for answer in ("accept", "reject", "ignore")
    ),
}
SAMPLES = [IOB, SEMEVAL_2014, SEMEVAL_2016, HU_LIU, JSON_LINES, *FORMATS.values()]


@pytest.fixture
def read(tmp_path):
    def reading(content, language="pt"):
        path = tmp_path / "gold.txt"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_gold(path, language)

    return reading


def terms(gold):
    return [[text.text[span.start : span.end] for span in text.spans] for text in gold.texts]


def test_iob_words_become_running_text(read):
    gold = read(IOB)
    assert [text.text for text in gold.texts] == ["Gostei do preço.", '" Fácil de usar, leve']
    assert terms(gold) == [["preço"], ["Fácil de usar", "leve"]]


def test_decomposed_accents_in_columns_read_the_same(read):
    assert read(normalize("NFD", IOB)) == read(IOB)


def test_a_contraction_stays_open_where_a_span_starts_inside_it(read):
    assert terms(read("de O\no B\nprazo I\n")) == [["o prazo"]]


@pytest.mark.parametrize(
    "content",
    [
        "Good O\nwine B\nlist I\n\nBad O\nsoup B\n",
        "-DOCSTART- X O\n\nGood JJ O\nwine NN I-ASP\nlist NN I-ASP\n\nBad JJ O\nsoup NN I-ASP\n",
        "# id = 1\n1\tGood\tO\n2\twine\tB-term\n3\tlist\tE-term\n\n1\tBad\tO\n2\tsoup\tS-term\n",
        "sentence_id,word,tag\n1,Good,O\n1,wine,B\n1,list,L\n2,Bad,O\n2,soup,U\n",
        '"word"\t"tag"\n"Good"\t"O"\n"wine"\t"B"\n"list"\t"I"\n\n"Bad"\t"O"\n"soup"\t"B"\n',
        "My corpus\n\nTag;Word;;\nO;Good;;\nB;wine;;\nI;list;;\n;;;\nO;Bad;;\nB;soup;;\n",
    ],
)
def test_column_layouts_and_tag_schemes_read_alike(read, content):
    gold = read(content, "en")
    assert [text.text for text in gold.texts] == ["Good wine list", "Bad soup"]
    assert terms(gold) == [["wine list"], ["soup"]]
    assert {span.aspect for text in gold.texts for span in text.spans} == {None}


def test_a_tag_can_give_an_aspect_a_polarity_and_implicitness(read):
    first, second = read("soup B-POS\ndear B-Price-implicit-NEG\n").texts[0].spans
    assert (first.aspect, first.implicit, first.polarity) == (None, False, "positive")
    assert (second.aspect, second.implicit, second.polarity) == ("Price", True, "negative")


def test_semeval_2014_has_terms_and_categories(read):
    gold = read(SEMEVAL_2014)
    assert terms(gold) == [["purée"], []]
    assert gold.texts[0].spans[0].polarity == "negative"
    assert [text.categories for text in gold.texts] == [
        (GoldCategory("food", "negative", named=True),),
        (GoldCategory("price", "objective", named=False),),
    ]


def test_semeval_2016_counts_a_target_once(read):
    (text,) = read(SEMEVAL_2016).texts
    assert [(s.start, s.aspect, s.polarity) for s in text.spans] == [(15, "FOOD#QUALITY", None)]
    assert [category.named for category in text.categories] == [True, True, False]


def test_hu_and_liu_features_are_found_in_their_sentences(read):
    gold = read(HU_LIU)
    assert terms(gold) == [["buttons"], [], ["zoom"]]
    assert GoldCategory("size", "positive", named=False) in gold.texts[0].categories


def test_json_lines_carry_every_mark(read):
    gold = read(JSON_LINES)
    assert terms(gold) == [["Café", "dear"], []]
    assert (gold.texts[0].spans[1].aspect, gold.texts[0].spans[1].implicit) == ("Price", True)
    assert gold.texts[1].categories == (GoldCategory("Loyalty", named=False),)


@pytest.mark.parametrize("format", FORMATS)
def test_each_format_is_named_and_gives_whole_words(read, caplog, format):
    caplog.set_level("INFO", "aspectry")
    (text,) = read(FORMATS[format]).texts
    assert (text.text, text.spans) == (TEXT, (GoldSpan(4, 9, "Food", False, "negative"),))
    assert format in caplog.text


@pytest.mark.parametrize(
    "content",
    [
        "id,comment,Food,Price,Staff\n1,Cold and dear soup,complaint,mention,\n2,All fine,,,",
        "text;Food;Price;rating\nCold and dear soup;-1;1,0;1\nAll fine;0;0;0",
        "text,topics\nCold and dear soup,Food-negative; Price\nAll fine,",
        "text,topic,sentiment\nCold and dear soup,Food,neg\nCold and dear soup,Price,\nAll fine,,",
        '{"text": "Cold and dear soup", "label": ["Food-neg", "Price"]}\n{"text": "All fine"}',
    ],
)
def test_topics_need_no_spans(read, content):
    first, second = read(content).texts
    wanted = GoldCategory("Food", "negative", False), GoldCategory("Price", None, False)
    assert (first.text, first.categories, second.categories) == ("Cold and dear soup", wanted, ())


def topics(gold):
    return [sorted(each.aspect for each in text.categories) for text in gold.texts]


@pytest.mark.parametrize(
    "rows",
    [
        "Food,Staff,Wave | ✅,✔️,1 | ,Staff,1 | ☐,☐,1",
        "Food,Staff,Coded | VERDADEIRO,VERDADEIRO,yes | FALSO,VERDADEIRO,yes | FALSO,FALSO,",
        "Food,Staff | +,- | ,+ | ,",
        "Food,Staff | 1,2 | 0,1 | 0,0",
        "Food,Staff | -1,0 | ,1 | ,",
        "Food sentiment,Staff sentiment | good,bad | ,neutral | ,",
        "Topic 1,Topic 2 | Food,Staff | Staff, | N/A,",
        "Primary theme,Secondary theme | Staff,Food | Staff, | ,",
        "Code,Category,Topic | A7,Cafe,Food; Staff | B2,Bar,Staff | C1,Bar,",
        "Tags | Food; Staff | Staff | none",
        "label | Food#Staff | Staff | ",
        'annotation_id,mine | 1,"{""choices"": [""Food"", ""Staff""]}" | 2,Staff | 3,',
    ],
)
def test_topics_are_read_however_people_mark_them(read, rows):
    texts = "Comment", "The soup and the cook were cold", "A rude man served us", "We went home"
    lines = (f"{text},{row}" for text, row in zip(texts, rows.split(" | "), strict=True))
    assert topics(read("\n".join(lines))) == [["Food", "Staff"], ["Staff"], []]


def test_a_table_with_no_rows_is_refused(read):
    with pytest.raises(AspectryError):
        read("Comment,Tags\n")


def test_a_label_keeps_its_spelling_and_a_second_level_makes_a_child(read):
    table = "text,category,subcategory\nToo small,T-shirt,Size\nNo toys,Children's ward,"
    assert topics(read(table)) == [["T-shirt#Size"], ["Children's ward"]]
    result = {"value": {"taxonomy": [["Food", "Size"]]}}
    task = {"data": {"text": "Too small"}, "annotations": [{"result": [result]}]}
    assert topics(read(json.dumps([task]))) == [["Food#Size"]]
    flat = {
        "annotation_id": 1,
        "annotator": 1,
        "body": "Too small",
        "mine": {"choices": ["A1", "B"]},
    }
    assert topics(read(json.dumps([flat]))) == [["A1", "B"]]
    assert topics(read("Tiny .####[['NULL', 'food size', 'negative', 'Tiny']]")) == [["food#size"]]


@pytest.mark.parametrize(("blank", "kept"), [(10, 40), (200, 30)])
def test_rows_that_the_labeller_never_reached_teach_nothing(read, blank, kept):
    rows = [f"Comment number {n},{'x' * (n % 2 and n < 30)}" for n in range(30 + blank)]
    assert len(read("\n".join(["text,Food", *rows])).texts) == kept


def test_a_few_bad_rows_are_reported_and_skipped(read, caplog):
    good, bad = FORMATS["ASQP"] + "\n", FORMATS["ASQP"].replace("['soups", "['rice") + "\n"
    assert len(read(good * 4 + bad).texts) == 4
    assert 'gold.txt:5: the term "rice"' in caplog.text
    with pytest.raises(LocatedError, match="2 of 4 rows are bad"):
        read(good * 2 + bad * 2)


def test_spans_follow_their_text_as_it_is_tidied(read):
    text = normalize("NFD", " Café\u00a0\n purée ")
    record = {"text": text, "spans": [[1.0, 6.0], [8, len(text)]]}
    assert terms(read(json.dumps(record))) == [["Café", "purée"]]


def test_a_docbin_gives_its_entities_and_span_groups(read):
    doc = spacy.blank("en")("Good soup, too dear")
    doc.ents, doc.spans["sc"] = [doc.char_span(5, 9, "ASPECT")], [doc.char_span(15, 19, "Price")]
    data = DocBin(docs=[doc]).to_bytes()
    assert terms(read(data, "en")) == [["soup", "dear"]]
    with pytest.raises(AspectryError, match="not a whole DocBin"):
        read(data[:-20], "en")


@pytest.mark.parametrize("sample", SAMPLES)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_saved_on_windows_reads_the_same(read, sample, encoding):
    assert read(sample.replace("\n", "\r\n").encode(encoding)) == read(sample)


@pytest.mark.parametrize(
    ("content", "line", "message"),
    [
        ("a O\nb B\nc X\nd O\n", 3, '"X" is not a tag'),
        ("a O\nb B\nc\nd O\n", 3, "is not a tag"),
        ("Just a review.\nAnd another.\n", 1, "not gold data"),
        (SEMEVAL_2014.replace("&amp;", "&"), 3, "bad XML"),
        (SEMEVAL_2014.replace('"negative" from', '"negatve" from'), 4, 'Did you mean "negative"'),
        (SEMEVAL_2014.replace('term="purée"', 'term="rice"'), 4, "not in its sentence"),
        (SEMEVAL_2014.replace('"2"', "“2”"), 7, "straight quotes"),
        (JSON_LINES + "{“text”: “a”}", 3, "curly"),
        (JSON_LINES + '{"text": "a", "spans": [[0, 9]]}', 3, "holds no word"),
        ("Good soup####soup\nBad tea####tea\n", 1, "not gold data"),
        ('{"text": ' + "[" * 100_000, 1, "too deep"),
        (json.dumps({"text": "a " * 60_000, "spans": [[0, 1]]}), 1, "over the limit"),
    ],
    ids=lambda value: str(value)[-20:],
)
def test_a_flaw_is_reported_at_its_line(read, content, line, message):
    with pytest.raises(LocatedError, match=message) as caught:
        read(content)
    assert caught.value.diagnostics[0].line == line


def test_xml_entities_are_refused(read, tmp_path):
    (secret := tmp_path / "note.txt").write_text("soup")
    doctype = f'<!DOCTYPE sentences [<!ENTITY x SYSTEM "{secret.as_uri()}">]>\n<sentences>'
    with pytest.raises(LocatedError, match="entities are not read"):
        read(SEMEVAL_2014.replace("<sentences>", doctype).replace("cold", "&x;"))


@pytest.mark.parametrize("content", ["", "a O\nb O\n", "<sentences/>"])
def test_a_file_that_marks_nothing_is_refused(read, content):
    with pytest.raises(AspectryError, match="marks no aspect"):
        read(content)


@pytest.mark.parametrize("sample", SAMPLES, ids=range(len(SAMPLES)))
def test_a_damaged_file_gives_sound_spans_or_an_error(read, sample):
    chance, pieces = (
        random.Random(0),
        [*'\t\n ,;"<>&[]{}#-0\u0301', "##", "null", "-1", "B", "\\ud800"],
    )
    outcomes = set()
    for _ in range(40):
        content = sample
        for _ in range(chance.randint(1, 3)):
            at = chance.randrange(len(content))
            content = content[:at] + chance.choice(pieces) + content[at + chance.randint(0, 6) :]
        try:
            gold = read(content)
        except AspectryError as error:
            assert "gold.txt" in str(error)
            outcomes.add("refused")
        else:
            assert all(0 <= s.start < s.end <= len(t.text) for t in gold.texts for s in t.spans)
            outcomes.add("read")
    assert "read" in outcomes


def test_every_publishers_file_reads_as_it_is(real_data):
    golds = {path.name: read_gold(path, "en") for path in (real_data / "gold-formats").iterdir()}
    counts = {name: sum(map(len, terms(gold))) for name, gold in golds.items() if "16" not in name}
    assert counts == {
        "oats-food.xml": 2480,
        "asqp-food.txt": 279,
        "acos-laptops.tsv": 804,
        "e2e-laptops.txt": 634,
        "absapt-train.csv": 3104,
    }


@pytest.mark.parametrize(
    "clues",
    [
        "domain;aspect;Implicit clue;qty\ncar;Speed;leve;1\n"
        "bag;Peso;leve;1\nbag;Uso;fácil de usar;1\n",
        "<all><bag><Peso><item>leve</item></Peso><Uso><item>fácil de usar</item></Uso></bag></all>",
    ],
)
def test_a_clue_list_marks_implicit_spans_from_the_nearest_domain(read, tmp_path, clues):
    (path := tmp_path / "clues").write_text(clues, "utf-8")
    spans = [span for text in with_clues(read(IOB), path).texts for span in text.spans]
    assert [(s.implicit, s.aspect) for s in spans] == [(False, None), (True, "Uso"), (True, "Peso")]


def test_a_term_that_is_seldom_a_clue_stays_explicit(read, tmp_path):
    (path := tmp_path / "clues.csv").write_text("clue,aspect,qty\nvolume,Size,1\n")
    assert with_clues(read("volume B\n\n" * 2), path).texts[0].spans[0].implicit
    assert not with_clues(read("volume B\n\n" * 3), path).texts[0].spans[0].implicit


def test_the_papers_files_read_as_they_are(real_data):
    folder, counts = real_data / "implicit-pt", []
    for domain in "camera", "livro", "smartphone":
        gold = read_gold(folder / f"domain_{domain}_IOB.csv", "pt")
        spans = [
            s for text in with_clues(gold, folder / "clue_types.csv").texts for s in text.spans
        ]
        counts.append((len(spans), sum(span.implicit for span in spans)))
    assert counts == [(345, 42), (323, 21), (491, 68)]
