import csv
import io
import json
import shutil
import sys
from pathlib import Path

import pytest

from aspectry import AspectryError, KnowledgeBase

RULES = """aspect Staff { keywords staff, host, service  complaints rude }
aspect Food { keywords soup }
"""
# Synthetic sentences, each with the right answer and how often it occurs.
SENTENCES = {
    "The staff came": ("mention", 40),
    "They were rude": ("complaint", 30),
    "The waiter came": ("mention", 25),
    "A host of birds came": ("unrelated", 15),
    "The service came": ("mention", 8),
    "The bus service came": ("unrelated", 10),
    "The soup came": ("unrelated", 120),
}


def right(sentence):
    return SENTENCES[sentence.partition(" on day")[0]][0]


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    base = KnowledgeBase.create(tmp_path_factory.mktemp("audit") / "base", packs=())
    base.define(RULES)
    base.add([f"{s} on day {n}." for s, (_, size) in SENTENCES.items() for n in range(size)])
    return base.folder


@pytest.fixture
def base(stored, tmp_path):
    return KnowledgeBase(shutil.copytree(stored, tmp_path / "base"))


def answer(auditor, count=130):
    auditor.answer({q.id: right(q.sentence) for q in auditor.questions(count)})
    return auditor.score()


def test_answers_score_the_rules_wherever_they_are_shown(base):
    audit = answer(base.audit("staff"))
    assert audit.precision.low <= 78 / 103 <= audit.precision.high < 0.9
    assert 0.5 < audit.recall.low <= 78 / 103 <= audit.recall.high
    (row,) = KnowledgeBase(base.folder).query("aspects where precision>0")
    assert (row["aspect"], row["recall"]) == ("Staff", audit.recall.value)
    assert base.sparql("ASK { ?audit asp:aspect aspect:Staff ; asp:auditedRecall ?r }")[0]["answer"]
    assert "on day" not in base.export()


def test_teaching_answers_propose_edits_and_measure_nothing(base):
    auditor = base.audit("Staff")
    teaching = [question for question in auditor.questions() if question.id.startswith("t")]
    auditor.answer({q.id: right(q.sentence) for q in teaching})
    assert auditor.score() is None
    proposed = {(edit.action, edit.word) for edit in auditor.proposals()}
    assert {("add", "waiter"), ("drop", "host")} <= proposed
    assert not {("drop", "staff"), ("add", "soup")} & proposed


def test_answers_survive_edits_and_score_the_rules_again(base):
    before = answer(auditor := base.audit("Staff"))
    edit = auditor.accept(next(each for each in auditor.proposals() if each.word == "waiter"))
    ((old, new),) = base.effect(edit.before, edit.after).audits
    assert old == before and new.recall.value == 1
    base.rename("Staff", "Crew")
    base.add([f"The staff came on day {n}." for n in range(100, 120)], name="more")
    assert base.audit("Crew").score().answers == before.answers
    assert answer(base.audit("Crew"), 40).answers > before.answers


def test_answers_survive_more_reviews_than_the_sample_holds(base, monkeypatch):
    monkeypatch.setattr("aspectry.engine.corpus.parses.SHARD_SIZE", 250)
    before = answer(auditor := base.audit("Staff"))
    proposed = {edit.word for edit in auditor.proposals()}
    base.add([f"It rained on day {n}." for n in range(250)], name="more")
    assert len(base.workspace.sample().corpus) == 250
    assert auditor.score().answers == before.answers
    assert {edit.word for edit in auditor.proposals()} == proposed
    (base.folder / "corpora" / "sample.json").write_text("[1,")
    with pytest.raises(AspectryError, match="damaged"):
        KnowledgeBase(base.folder).audit("Staff")


def test_a_weighted_clue_can_be_dropped(base):
    base.define("aspect Staff { clues staff: 1.5, host: 1.1, come: 0.2 }")
    answer(auditor := base.audit("Staff"))
    auditor.accept(next(each for each in auditor.proposals() if each.action == "drop"))
    assert {e.word for e in base.knowledge.rulebook.aspects["Staff"].weights} == {"staff", "come"}


def test_a_sheet_goes_out_and_comes_back_as_a_spreadsheet_saves_it(base, run, tmp_path):
    sheet = tmp_path / "sheet.csv"
    assert run("audit", "Staff", "--sheet", sheet, "--count", 39, base=base).exit_code == 0
    rows = list(csv.DictReader(io.StringIO(sheet.read_text("utf-8-sig"))))
    for row in rows[1:]:
        row["about"] = "Não" if right(row["sentence"]) == "unrelated" else "YES"
        row["complaint"] = "x" * (right(row["sentence"]) == "complaint")
    with sheet.open("w", encoding="cp1252", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), delimiter=";")
        writer.writeheader()
        writer.writerows(reversed(rows))
    result = run("audit", "Staff", "--read", sheet, "--format", "json", base=base)
    assert "Read 38 answers" in result.stderr and json.loads(result.stdout)[0]["answers"] == 29
    assert run("audit", "Staff", "--sheet", sheet, base=base).exit_code == 1
    with pytest.raises(AspectryError, match="about Staff, and not Food"):
        base.audit("Food").read_sheet(sheet)
    sheet.write_bytes(sheet.read_bytes().replace(b"YES", b"maybe"))
    with pytest.raises(AspectryError, match=r'row \d+: "maybe" is not an answer'):
        base.audit("Staff").read_sheet(sheet)


def test_one_key_answers_at_a_terminal(base):
    pexpect = pytest.importorskip("pexpect")
    program = str(Path(sys.executable).with_name("aspectry"))
    terminal = pexpect.spawn(program, ["--kb", str(base.folder), "audit", "Staff"], timeout=90)
    terminal.delaybeforesend = 0.3
    for number, key in (1, "y"), (2, "b"), (1, "n"), (2, "c"), (3, "\x03"):
        terminal.expect(f"{number}/1")
        terminal.send(key)
    terminal.expect("by 2 measuring answers")
    terminal.expect(pexpect.EOF)
