import ast
from collections import Counter
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
LAYERS = ["grammars", "dsl", "kb", "engine", "examples", "shell"]
ENGINE = """nlp io corpus matching analysis workspace extraction rules packs discovery learning
    audit explain reporting tables findings exchange knowledge_base factory""".split()  # noqa: SIM905
TERMINALS = {"click", "prompt_toolkit", "rich"}
NUMBERS = {"spacy", "numpy", "scipy", "statsmodels", "pgmpy", "gensim"}
UNKNOWN = {
    "dsl": TERMINALS | NUMBERS | {"rdflib", "pyoxigraph"},
    "kb": TERMINALS | NUMBERS,
    "engine": TERMINALS,
}
MODULES = {
    path.relative_to(ROOT).with_suffix("").parts: ast.parse(path.read_text("utf-8"))
    for layer in LAYERS
    for path in (ROOT / layer).rglob("*.py")
}


def imports(module):
    """The dotted path of every name that a module imports, anywhere in it."""
    for node in ast.walk(MODULES[module]):
        if isinstance(node, ast.Import):
            yield from (tuple(alias.name.split(".")) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            inside = module[: -node.level] if node.level else ()
            home = (*inside, *filter(None, (node.module or "").split(".")))
            yield from ((*home, alias.name) for alias in node.names)


def modules_of(layer):
    return [module for module in MODULES if module[0] == layer]


@pytest.mark.parametrize("layer", LAYERS[1:])
def test_imports_point_one_way(layer):
    used = {name[0] for module in modules_of(layer) for name in imports(module)}
    above = LAYERS[LAYERS.index(layer) + 1 :]
    assert used and not used & {*above, "aspectry", *UNKNOWN.get(layer, ())}


def test_the_engines_packages_import_only_those_below():
    upward = [
        (module, name)
        for module in modules_of("engine")
        for name in imports(module)
        if name[0] == "engine" and ENGINE.index(name[1]) > ENGINE.index(module[1])
    ]
    assert upward == []


def test_no_modules_import_each_other_in_a_circle():
    graph = {m: {n if n in MODULES else n[:-1] for n in imports(m)} for m in MODULES}
    assert list(TopologicalSorter(graph).static_order())


def test_the_shell_takes_only_types_from_the_engine():
    taken = {n for module in modules_of("shell") for n in imports(module) if n[0] == "engine"}
    assert {n for n in taken if n[1] != "knowledge_base" and not n[-1][0].isupper()} == set()


def assigned_names(tree):
    """The names that a module gives to classes, type aliases and constants."""
    for node in tree.body:
        match node:
            case ast.ClassDef(name=name) | ast.Assign(targets=[ast.Name(name)]):
                yield name
            case ast.AnnAssign(target=ast.Name(name)):
                yield name


def test_a_types_name_is_used_once():
    names = Counter(name for tree in MODULES.values() for name in assigned_names(tree))
    twins = [name for name, count in names.items() if count > 1]
    assert [name for name in twins if name[0].isupper() and not name.isupper()] == []
