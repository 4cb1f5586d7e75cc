import re
from itertools import islice
from pathlib import Path

from aspectry.examples.synthetic import Recipe, as_csv, generate

TUTORIAL = Path(__file__).parents[2] / "docs" / "how-to" / "rules.md"


def test_the_tutorial_runs_on_the_demos_reviews_and_ends_with_a_sound_aspect(
    make_base, run, tmp_path
):
    recipe = Recipe.of("en")
    (tmp_path / "few.csv").write_text(as_csv(recipe, islice(generate(recipe), 200)), "utf-8")
    base = make_base(packs=["doctors"])
    base.add(tmp_path / "few.csv")
    typed = re.findall(r"^(?:aspectry|     \.\.\.)> (.*)", TUTORIAL.read_text("utf-8"), re.M)
    result = run(base=base, input="\n".join(typed))
    assert result.exit_code == 0, result.stderr
    text = "She is in charge. I got a clean bill of health. They dealt with my insurance."
    billing = [m for m in base.annotate(text).mentions if m.aspect == "Billing"]
    assert [(mention.text, mention.implicit) for mention in billing] == [("insurance", True)]
