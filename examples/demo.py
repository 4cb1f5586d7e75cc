"""The demo's folder: a knowledge base, with the synthetic reviews beside it as a CSV file."""

from pathlib import Path

from ..dsl.diagnostics import AspectryError
from ..engine.corpus.corpora import Progress
from ..engine.knowledge_base import KnowledgeBase
from ..kb.store.disk import write_whole
from .synthetic import FILES, RECIPES, Recipe, as_csv, generate

PLAIN_ROLES = ("category", "segment")  # columns that `add` keeps without being told
MARK = ".aspectry-demo"  # says that the demo made this folder, and in which language


def build_demo(
    folder: Path, language: str | None = None, progress: Progress | None = None
) -> KnowledgeBase:
    """Makes whatever the demo's folder lacks, and leaves alone whatever it has."""
    language = _claim(folder, language)
    recipe, base = Recipe.of(language), KnowledgeBase(folder, progress)
    if not base.store.exists:
        for rules in FILES.iterdir():
            if rules.name.startswith(RECIPES[language]) and rules.name.endswith(".rules"):
                _provide(folder / "rules" / rules.name, rules.read_text("utf-8"))
        KnowledgeBase.create(folder, language, recipe.packs)
    reviews = folder / f"{recipe.name}.csv"
    _provide(reviews, as_csv(recipe, generate(recipe)))
    if not base.workspace.corpora().list():  # synthetic reviews must never join a user's own
        columns = {role: name for role, name in recipe.columns.items() if role not in PLAIN_ROLES}
        base.add(reviews, name=recipe.name, workers=1, scheduler=None, scale="1..5", **columns)
    return base


def _claim(folder: Path, language: str | None) -> str:
    """The demo's language, once the folder is known to be new, empty or the demo's own."""
    mark = folder / MARK
    if not folder.exists() or not any(folder.iterdir()):
        _provide(mark, language or "en")
    held = mark.read_text("utf-8", "replace").strip() if mark.is_file() else None
    if held not in RECIPES:
        raise AspectryError(
            f"{folder} holds files that the demo did not make, so it is left alone.\n"
            'Name a new folder: "aspectry demo DIR".'
        )
    if language not in (None, held):
        raise AspectryError(
            f'{folder} holds the demo for "{held}".\n'
            f'Name a new folder: "aspectry demo aspectry-demo-{language} --lang {language}".'
        )
    return held


def _provide(path: Path, text: str) -> None:
    """Writes a file whole, unless it is there already."""
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        write_whole(path, text.encode())
