import ast
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
LAYERS = ["grammars", "dsl", "kb", "engine", "examples", "shell"]
TERMINALS = {"click", "prompt_toolkit", "rich"}
NUMBERS = {"spacy", "numpy", "scipy", "statsmodels", "pgmpy", "gensim"}
UNKNOWN = {
    "dsl": TERMINALS | NUMBERS | {"rdflib", "pyoxigraph"},
    "kb": TERMINALS | NUMBERS,
    "engine": TERMINALS,
}


def imports(path):
    """The first name of everything that a file imports: a library's, or a layer's."""
    package = path.relative_to(ROOT).parts[:-1]
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            inside = package[: len(package) - node.level + 1] if node.level else ()
            yield (*inside, *(node.module or node.names[0].name).split("."))[0]


@pytest.mark.parametrize("layer", LAYERS[1:])
def test_imports_point_one_way(layer):
    used = {name for path in (ROOT / layer).rglob("*.py") for name in imports(path)}
    assert used and not used & {
        *LAYERS[LAYERS.index(layer) + 1 :],
        "aspectry",
        *UNKNOWN.get(layer, ()),
    }
