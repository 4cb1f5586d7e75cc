"""A corpus gives the same answers in many shards as in one."""

import gc
import shutil
from dataclasses import replace

import pytest

from aspectry import KnowledgeBase
from aspectry.engine.corpus import parses
from aspectry.engine.matching import cache, shards
from aspectry.engine.matching.annotation import Annotator
from aspectry.examples.synthetic import Recipe, generate
from aspectry.shell.report.page import render_report

SIZE = 90  # reviews in a shard
RULES = """aspect Gown { keywords gown }
rule fault { match { word[field=cons, lemma=gown] } extract word opinion word negative }
"""
QUERIES = ["reviews", "mentions order by score", "matrix", "reasons", "rules"]


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    """Two files, which meet inside a shard. The last shard is one review with no mention."""
    base = KnowledgeBase.create(tmp_path_factory.mktemp("shards") / "base", packs=["doctors"])
    (base.folder / "rules" / "main.rules").write_text(RULES, "utf-8")
    reviews = generate(replace(Recipe.of("en"), reviews=220))
    rows = [
        {
            "text": f"{r.text} Gown {n} was {'puffy' if r.rating < 3 else 'lovely'}.",
            "rating": r.rating,
        }
        | {"date": str(r.day), "doctor": r.subject}
        for n, r in enumerate(reviews)
    ]
    base.add(rows, group="doctor", name="visits", workers=1)
    rows = [
        {"pros": f"Kind nurse {n}.", "cons": "The gown.", "rating": 1 + n % 5} for n in range(50)
    ]
    rows.append({"pros": "Zanzibar.", "cons": "", "rating": 3})
    base.add(rows, text=["pros", "cons"], name="forms", workers=1)
    return base.folder


@pytest.fixture
def reopen(stored, tmp_path, monkeypatch):
    def copy(size, packs=()):
        monkeypatch.setattr(parses, "SHARD_SIZE", size)
        base = KnowledgeBase(shutil.copytree(stored, tmp_path / str(size)))
        if packs:
            base.add_packs(packs)
        return base

    return copy


def answer_all(base):
    (base.folder / "rules" / "own.rules").write_text("triple upset { Staff -> Diagnosis <- Gown }")
    yield base.analyze()
    yield base.analyze(where="rating<5")
    yield from (list(base.query(text)) for text in QUERIES)
    yield base.recommend(quotes=3).items
    yield render_report(base)
    yield sorted(base.export("ntriples", query="reviews order by rating limit 80").splitlines())
    yield base.show("Staff").words
    for pattern in ("Staff", "upset", "{ noun -amod-> adjective }"):
        found = base.find(pattern)
        yield len(found), found.reviews, found.note, found.lines(), found.counts(found.nodes[0])
    edit = base.add_words("Gown", ["was"])
    yield [(c.kind, c.aspect, c.mentions) for c in base.effect(edit.before, edit.after).changes]
    yield list(base.query("reasons"))


def test_many_shards_answer_as_one_does(reopen):
    expected = list(answer_all(reopen(1000, ["doctors", "opinion"])))
    assert any(note.key == "unheard_words" for note in expected[0].messages)
    base = reopen(SIZE, ["doctors", "opinion"])
    for ours, theirs in zip(answer_all(base), expected, strict=True):
        assert ours and ours == theirs
    assert len(base.workspace.shards()) == 4


def test_reviews_without_ratings_are_judged_alike(make_base, monkeypatch):
    base = make_base("""aspect Staff { keywords staff bad rude good kind }
        rule verdict { match { word[lower=never] } opinion word negative }""")
    moods = ["rude. Never again", "kind. Great", "here"]
    base.add([f"Staff {n} was {moods[n % 3]}." for n in range(45)])
    expected = base.analyze(), list(base.query("reviews"))
    monkeypatch.setattr(parses, "SHARD_SIZE", 25)
    base = KnowledgeBase(base.folder)
    assert (base.analyze(), list(base.query("reviews"))) == expected


def test_workers_give_the_same_findings_and_leave_nothing_to_match(reopen, monkeypatch):
    distributed = pytest.importorskip("distributed")
    expected, base = reopen(1000).analyze(), reopen(SIZE)
    monkeypatch.setattr(Annotator, "annotate", None)  # here, and not in the workers
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with distributed.LocalCluster(n_workers=2, **local) as cluster:
        assert base.analyze(scheduler=cluster.scheduler_address) == expected
    assert KnowledgeBase(base.folder).query("reasons")


def test_one_shard_is_in_memory_and_what_is_damaged_is_made_again(reopen, monkeypatch):
    def count_annotators():
        return sum(type(each) is Annotator for each in gc.get_objects())

    gc.collect()
    monkeypatch.setattr(shards, "FEW_REVIEWS", 0)
    base, others = reopen(SIZE), count_annotators()
    expected = list(base.query("reasons"))
    assert count_annotators() == others + 1
    last = min(base.folder.glob("corpora/parses/*/*"), key=lambda path: path.stat().st_size)
    for path in (last, *base.folder.glob("corpora/matches/*/summary-*")):
        path.write_bytes(path.read_bytes()[:-30])

    def refuse(*arguments, **options):
        raise OSError("The disk is full.")

    monkeypatch.setattr(cache, "replacing", refuse)
    assert list(KnowledgeBase(base.folder).query("reasons")) == expected


def test_only_new_shards_are_matched_and_a_query_reads_those_that_it_shows(reopen, monkeypatch):
    base, read, read_shard = reopen(SIZE), [], parses.Parses.read_shard
    base.query("reasons")
    base.add([{"text": "The gown was new.", "rating": 1}], scale="1..5", workers=1)
    base.workspace.corpus()

    def watch(self, keys):
        read.append(len(keys))
        return read_shard(self, keys)

    monkeypatch.setattr(parses.Parses, "read_shard", watch)
    assert KnowledgeBase(base.folder).query("reasons") and read == [2]
    assert KnowledgeBase(base.folder).query("reviews where aspect=Gown") and read == [2]
    assert list(KnowledgeBase(base.folder).query("mentions limit 3")) and read == [2, SIZE]


def test_a_removed_corpus_leaves_no_word_in_a_summary(reopen):
    base = reopen(SIZE)
    base.query("mentions limit 1")
    assert list(base.folder.glob("corpora/matches/*/summary-*"))
    base.remove("visits")
    assert not list(base.folder.glob("corpora/matches/*/summary-*"))
    assert len(base.query("reviews")) == 51


def test_tools_that_need_a_sample_read_one_shards_worth_from_all_over(reopen):
    base = reopen(SIZE)
    sample = base.workspace.sample().corpus
    assert len(sample) == SIZE and set(sample.places // SIZE) >= {0, 1, 2}
    whole, ours = base.workspace.corpus().tokens, sample.tokens
    for review, place in enumerate(sample.places):
        here, there = slice(*ours.bounds[review:][:2]), slice(*whole.bounds[place:][:2])
        assert all(ours.strings(name, here) == whole.strings(name, there) for name in whole.values)
    assert f"{SIZE} of" in base.query("terms").notes[0]
    texts = sample.texts(range(SIZE))
    assert all(any(q.sentence in text for text in texts) for q in base.audit("Gown").questions(5))
    assert base.draft("The [gown] was puffy.")[0].hits
