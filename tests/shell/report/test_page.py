import json
import os
import re
import shutil
import subprocess
from html import unescape

import pytest

from aspectry.shell.report.page import render_report

FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync"""
# Runs in a frame around the report, whose own policy lets no script run.
PROBE = """<iframe style="width: %dpx; height: 900px"></iframe><pre></pre><script>
const frame = document.querySelector("iframe");
frame.onload = () => {
  const page = frame.contentDocument, all = (selector) => [...page.querySelectorAll(selector)];
  document.querySelector("pre").textContent = JSON.stringify({
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    charts: all("svg").map((svg) => svg.getBoundingClientRect().height),
    foreign: all("img, script, link").length,
    ids: all("[id]").map((element) => element.id),
    quote: all("blockquote p")[0].innerText,
    mark: all("mark")[0].innerText,
  });
};
frame.srcdoc = %s;
</script>"""


@pytest.fixture(scope="module")
def page(analysed):
    return render_report(analysed)


def test_the_findings_come_first_and_the_method_last(page):
    sections = re.findall(r'<section id="(\w+)"', page)
    wanted = ["improve", "stakes", "forest", "bars", "rules", "trends", "method"]
    assert [each for each in sections if each in wanted] == wanted
    assert not re.search(r'(src|href)="[^#]|url\([^#]|@import', page)


def test_the_command_writes_the_same_bytes_again(run, analysed, page, tmp_path):
    assert run("report", "-o", tmp_path / "r.html", base=analysed).exit_code == 0
    assert (tmp_path / "r.html").read_bytes() == page.encode()


def test_no_quotes_leaves_every_review_out(run, analysed, page, tmp_path):
    run("report", "-o", tmp_path / "r.html", "--no-quotes", "--title", "<Ours>", base=analysed)
    bare = (tmp_path / "r.html").read_text("utf-8")
    assert "to us" in page
    assert "to us" not in bare
    assert "<h1>&lt;Ours&gt;</h1>" in bare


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


def test_a_handful_of_reviews_gives_counts_and_says_why(clinic):
    page = render_report(clinic, where='text contains "Visit 10"')
    assert "Too few reviews to test: 11" in page
    assert 'id="forest"' not in page


@pytest.mark.parametrize("width", [1100, 380])
def test_a_browser_shows_charts_and_takes_review_text_as_text(page, tmp_path, width):
    if not (browser := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    probe = tmp_path / "probe.html"
    probe.write_text(PROBE % (width, json.dumps(page).replace("<", "\\u003c")))
    flags = [*FLAGS.split(), f"--user-data-dir={tmp_path / 'profile'}", "--dump-dom"]
    flags += ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    done = subprocess.run([browser, *flags, probe.as_uri()], capture_output=True, timeout=120)
    seen = json.loads(unescape(re.search("<pre>(.*?)</pre>", done.stdout.decode())[1]))
    assert (seen["overflow"], seen["foreign"], seen["mark"]) == (0, 0, "receptionist")
    assert "<img src=x onerror=alert(1)> & {{ 7 * 7 }}" in seen["quote"]
    assert len(seen["charts"]) >= 5
    assert min(seen["charts"]) > 100
    assert len(seen["ids"]) == len(set(seen["ids"]))
