import pytest
from prompt_toolkit.completion import CompleteEvent
from prompt_toolkit.document import Document

from aspectry.shell.commands.registry import all_commands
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
        ("add ke", ["keyword"]),
        ("report --no", ["--no-quotes"]),
        ("report --lang ", ["en", "pt"]),
        ("report out.html wi", ["without"]),
        ("compare pol", ["polarity"]),
        ("analyze where aspect=", ["Staff"]),
        ("probability of Staff given not S", ["Staff"]),
        ("add keyword clerk to ", ["Staff"]),
        ("move nu", ["nurse"]),
        ("find { a -am", ["amod"]),
        ("find { a[lemma in @p", ["praise"]),
        ("find { thing[pos=NOUN] -amod-> quality } group by ", ["thing", "quality"]),
        ("# Mine.\nrule r {\n  match { a }\n  extract a as ", ["Staff"]),
        ("sparql SELECT * WHERE { ?a sko", ["skos:"]),
    ],
)
def test_completion_offers_what_fits_and_opens_no_corpus(make_base, typed, offered):
    base = make_base(RULES)
    base.workspace.shards = None
    completions = Completions(Session(base, seen=base.knowledge))
    found = completions.get_completions(Document(typed), CompleteEvent(completion_requested=True))
    assert [each.text.strip('"') for each in found] == offered


def test_completion_never_fails_whatever_the_columns_and_wherever_the_cursor(make_base):
    base = make_base(RULES)
    base.add([{"text": "A nurse.", "rating": 4, "date": "2024-01-02", "Class Name": "a"}])
    completions = Completions(Session(base, seen=base.knowledge))

    def offered(typed):
        event = CompleteEvent(completion_requested=True)
        return [each.text for each in completions.get_completions(Document(typed), event)]

    assert "rating" in offered("reviews where ra")
    lines = [each.example for each in all_commands().values()]
    lines += [f"{source} where date>=2 group by " for source in base.sources()]
    for line in lines:
        for cursor in (n + 1 for n, letter in enumerate(line) if not letter.isalpha()):
            offered(line[:cursor])
