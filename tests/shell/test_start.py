from aspectry import KnowledgeBase
from aspectry.examples.synthetic import Recipe, as_csv, generate


def test_start_goes_from_a_file_to_a_report_and_will_not_mix_files(run, tmp_path):
    recipe, source, base = Recipe.of("en"), tmp_path / "clinic.csv", KnowledgeBase(tmp_path / "kb")
    source.write_text(as_csv(recipe, list(generate(recipe))[:150]), "utf-8")
    result = run("start", source, "--workers", 1, base=base)
    assert not result.exit_code and "What to edit next" in result.stdout
    assert base.knowledge.language == "en" and "Waiting" in base.knowledge.rulebook.aspects
    assert "<html" in (base.folder / "report.html").read_text("utf-8")
    other = run("start", source.rename(tmp_path / "shop.csv"), base=base)
    assert other.exit_code and "other reviews: clinic" in other.stderr


def test_start_makes_nothing_of_a_language_that_it_cannot_read(run, tmp_path):
    source, base = tmp_path / "avis.txt", KnowledgeBase(tmp_path / "kb")
    source.write_text("Le médecin est très bien et je suis content de la visite.\n" * 20, "utf-8")
    result = run("start", source, base=base)
    assert result.exit_code and 'in "fr"' in result.stderr and not base.folder.exists()
