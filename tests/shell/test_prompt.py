import pytest
from prompt_toolkit.completion import CompleteEvent
from prompt_toolkit.document import Document

from aspectry.shell.repl.completion import Completions
from aspectry.shell.session import Session

RULES = """\
lexicon praise { good }
aspect Staff { keywords nurse }
rule pricey { match { word[lemma=dear] } extract word }
"""


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("rul", ["rule", "rules"]),
        ("chec", ["check", "check-tags"]),
        ("rules wh", ["where"]),
        ("rules where aspect=", ["Staff"]),
        ("mentions where rule=S", ["Staff.keywords"]),
        ("reviews where pol", ["polarity"]),
        ("why pr", ["pricey"]),
        ("why pricey ", ["on"]),
        ('why pricey on "pr', []),
        ("show pr", ["praise", "pricey"]),
        ("add ", ["keyword", "clue"]),
        ("add keyword clerk to ", ["Staff"]),
        ("move nu", ["nurse"]),
        ("find { a -am", ["amod"]),
        ("find { a[lemma in @", ["praise"]),
        ("find { thing[pos=NOUN] -amod-> quality } group by ", ["thing", "quality"]),
        ("# Mine.\nrule r {\n  match { a }\n  extract a as ", ["Staff"]),
        ("sparql SELECT * WHERE { ?a sko", ["skos:"]),
    ],
)
def test_completion_offers_what_fits_and_opens_no_corpus(make_base, typed, offered):
    base = make_base(RULES)
    base.workspace.corpus = base.workspace.annotation = None
    completions = Completions(Session(base, seen=base.knowledge))
    found = completions.get_completions(Document(typed), CompleteEvent(completion_requested=True))
    assert [each.text.strip('"') for each in found] == offered
