"""Reviews with several text columns, and columns whose names have spaces."""

import pandas as pd
import pytest
from click.testing import CliRunner

from aspectry import AspectryError
from aspectry.shell.cli import cli

RULES = """aspect Battery { keywords battery }
aspect Screen { keywords screen }
rule listed_as_con {
  match { thing[word in @keywords, field=cons] }
  opinion thing negative
  expect "Cons: the [battery]"
  reject "Pros: the battery"
}
"""
FRAME = pd.DataFrame(
    {
        "Title": ["The screen and", "", "Battery"],
        "Positive review": ["the battery", "", ""],
        "Negative review": ["the screen", "A battery", ""],
        "Class Name": ["Big phones", "Tablets", "Tablets"],
        "Rating": [5, 1, 5],
    }
)
FOUND = [
    ("screen", "Title", "objective"),
    ("battery", "Positive review", "objective"),
    ("screen", "Negative review", "negative"),
    ("battery", "Negative review", "negative"),
    ("battery", "Title", "objective"),
]


@pytest.fixture
def base(make_base):
    base = make_base(RULES)
    base.add(FRAME)
    return base


def test_rules_queries_and_extract_know_a_mentions_column(base):
    base.add(["The screen"], name="plain")
    rows = [(row["text"], row["field"], row["polarity"]) for row in base.query("mentions")]
    assert rows == [*FOUND, ("screen", "text", "objective")]
    mentions = [mention for review in base.extract(FRAME) for mention in review.mentions]
    assert [(m.text.lower(), m.field, m.polarity) for m in mentions] == FOUND
    assert (base.test().passed, base.test().failures) == (2, ())
    assert len(base.query('reviews where "Negative review" contains battery')) == 1


def test_no_sentence_runs_from_one_column_into_the_next(base):
    tokens = base.workspace.corpus().tokens
    assert (tokens.column("FIELD")[tokens.head] == tokens.column("FIELD")).all()


def test_a_column_with_a_space_can_be_named_wherever_a_field_can(base):
    assert len(base.query('reviews where "Class Name"="big phones"')) == 1
    assert len(base.query("reviews where class_name in (Tablets) order by 'class name'")) == 2
    assert base.query('mentions group by "Class Name"')[0]["Class Name"] == "Big phones"
    for line in ["peers", "--by", "Class Name"], ["query", 'peers by "Class Name"']:
        assert CliRunner().invoke(cli, ["--kb", str(base.folder), *line]).exit_code == 0


@pytest.mark.parametrize("method", ["add", "extract", "detect_language"])
def test_a_slip_in_a_call_gets_a_plain_error(base, method):
    with pytest.raises(AspectryError, match=r'option "txt".*text'):
        getattr(base, method)(["Fine."], txt="text")
    with pytest.raises(AspectryError, match="Cannot read"):
        list(getattr(base, method)(None))
