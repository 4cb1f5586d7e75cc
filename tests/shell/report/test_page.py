import json
import os
import re
import shutil
import subprocess
from dataclasses import replace
from html import unescape

import pytest

from aspectry.engine.reporting import drilldown
from aspectry.kb.knowledge import Audit
from aspectry.kb.scores import Estimate
from aspectry.shell.report.page import render_report

FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync"""
# Uses the report from a frame around it, as a reader would, on a desktop and then on a phone.
PROBE = """<iframe style="width: 1100px; height: 900px"></iframe><pre></pre><script>
const frame = document.querySelector("iframe");
frame.onload = () => {
  const page = frame.contentDocument, all = (selector) => [...page.querySelectorAll(selector)];
  const overflow = () => page.documentElement.scrollWidth - page.documentElement.clientWidth;
  const open = (button) => {
    button.click();
    const [more] = all(".more"), seen = { label: button.innerText, cell: button.parentNode.title };
    seen.count = all("dialog .help")[0].innerText;
    while (button.matches(".reasons *") && !more.hidden) more.click();
    seen.captions = all("dialog cite").map((each) => each.innerText);
    seen.text = all("dialog blockquote p")[0]?.innerText;
    seen.marks = all("dialog blockquote:first-child mark").map((each) => each.innerText);
    all(".close")[0].click();
    return seen;
  };
  const seen = { counts: all("[data-set]").map(open), reason: open(all(".reasons button")[0]) };
  const [filter] = all("select");
  filter.value = all("option").find((each) => each.innerText === "south").value;
  filter.dispatchEvent(new Event("change"));
  seen.south = open(all(".reasons button")[0]);
  seen.overflow = [overflow()];
  frame.style.width = "360px";
  seen.overflow.push(overflow());
  seen.charts = all("#trends svg").map((svg) => svg.getBoundingClientRect().height);
  seen.foreign = all("img, link, script:not(body > *)").length;
  seen.ids = all("[id]").map((element) => element.id);
  seen.quote = all("blockquote p")[0].innerText;
  document.querySelector("pre").textContent = JSON.stringify(seen);
};
frame.srcdoc = %s;
</script>"""


@pytest.fixture(scope="module")
def page(analysed):
    return render_report(analysed)


@pytest.fixture(scope="module")
def seen(page, tmp_path_factory):
    """What a real browser makes of the page."""
    if not (browser := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    probe = tmp_path_factory.mktemp("browser") / "probe.html"
    probe.write_text(PROBE % json.dumps(page).replace("<", "\\u003c"))
    flags = [*FLAGS.split(), f"--user-data-dir={probe.parent / 'profile'}", "--dump-dom"]
    flags += ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    done = subprocess.run([browser, *flags, probe.as_uri()], capture_output=True, timeout=120)
    return json.loads(unescape(re.search("<pre>(.*?)</pre>", done.stdout.decode())[1]))


def data_of(page):
    return json.loads(re.search('id="data">(.*?)</script>', page)[1])


def test_it_opens_with_fixes_segments_and_rises_and_keeps_odds_ratios_for_the_method(page):
    sections = re.findall(r'<section id="(\w+)"', page)
    assert (sections[:3], sections[-1]) == (["improve", "segments", "trends"], "method")
    body = page.partition("<body>")[2].partition('<section id="method"')[0]
    assert not re.search("odds|objective|tied_share", body, re.I)
    assert re.search(r"<b>north</b>: \d+% (of reviews are negative|complain about Staff)", body)
    assert not re.search(r'(src|href)="[^#]|url\([^#]|@import', page)


def test_every_count_opens_to_that_many_reviews(seen):
    counts = [(each["cell"] or each["label"], each["count"]) for each in seen["counts"]]
    exact = [(label.split()[0], count.split()[0]) for label, count in counts if "%" not in label]
    assert len(exact) > 20
    assert [label for label, _ in exact] == [count for _, count in exact]


def test_a_reason_opens_to_its_reviews_with_the_words_marked_and_filters_by_segment(seen, analysed):
    for opened, more in ((seen["reason"], ""), (seen["south"], "and town=south")):
        rows = analysed.query(f"reviews where reason=rude {more}")
        assert {caption.split()[1] for caption in opened["captions"]} == {r["id"] for r in rows}
        assert (opened["label"], opened["marks"]) == (str(len(rows)), ["receptionist", "rude"])


def test_it_fits_a_phone_and_takes_review_text_as_text(seen):
    assert (seen["overflow"], seen["foreign"]) == ([0, 0], 0)
    assert all("{{ 7 * 7 }}" in text for text in (seen["quote"], seen["reason"]["text"]))
    assert min(seen["charts"]) > 100
    assert len(seen["ids"]) == len(set(seen["ids"]))


def test_the_command_writes_the_same_bytes_again_over_its_own_page(run, analysed, page, tmp_path):
    (tmp_path / "r.html").write_text(page + "Earlier.", "utf-8")
    assert run("report", "-o", tmp_path / "r.html", base=analysed).exit_code == 0
    assert (tmp_path / "r.html").read_bytes() == page.encode()


def test_no_quotes_leaves_every_review_out(run, analysed, page, tmp_path):
    line = "--no-quotes", "--title", "<Ours>", "--by", "year"
    run("report", "-o", tmp_path / "r.html", *line, base=analysed)
    bare = (tmp_path / "r.html").read_text("utf-8")
    assert "to us" in page
    assert "to us" not in bare and "Visit" not in bare and not data_of(bare)["reviews"]
    assert "<h1>&lt;Ours&gt;</h1>" in bare and "By year" in bare


def test_a_large_corpus_keeps_exact_counts_and_some_text_for_each(analysed, page, monkeypatch):
    monkeypatch.setattr(drilldown, "MOST_CHARACTERS", 8000)
    whole, small = data_of(page), data_of(render_report(analysed))
    assert len(small["reviews"]) < 100
    for ours, theirs in zip(small["sets"], whole["sets"], strict=True):
        assert ours["sizes"] == theirs["sizes"] and ours["sizes"][""] == len(theirs["reviews"])
        assert ours["reviews"][:1] == theirs["reviews"][:1]
        assert all(str(review) in small["reviews"] for review in ours["reviews"])


def test_a_stale_clone_without_reviews_reports_in_portuguese(clinic, edit):
    clinic.analyze(where="town=south")
    shutil.rmtree(clinic.folder / "corpora")
    edit(clinic)
    page = render_report(clinic, language="pt")
    assert '<html lang="pt">' in page
    assert "Desatualizado: as regras mudaram" in page
    assert re.search("town=south</code>.*desatualizado", page)
    assert "Não há citações" in page
    assert not re.search(r">[^<]*\b(the|reviews|negative)\b", page.partition("<body>")[2])


def test_an_audit_is_shown_beside_its_topic_and_in_the_method(clinic):
    stamp = clinic.analysis().stamp
    audit = Audit("Staff", stamp, 40, None, Estimate(0.9, 0.8, 0.97), None, None)
    clinic.store.update(lambda knowledge: replace(knowledge, audits=(audit,)))
    assert render_report(clinic, quotes=False).count("90% (80% to 97%) of what the rules find") == 2


def test_a_handful_of_reviews_gives_counts_and_says_why(clinic):
    page = render_report(clinic, where='text contains "Visit 10"')
    assert "Too few reviews to test: 11" in page
    assert 'id="forest"' not in page
