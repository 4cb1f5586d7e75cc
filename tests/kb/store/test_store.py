import difflib
import os
import shutil
import subprocess
from dataclasses import replace
from functools import partial
from random import Random

import pytest
from random_rules import random_file

from aspectry import AspectryError
from aspectry.dsl.check import Labels, check
from aspectry.dsl.diagnostics import LocatedError
from aspectry.dsl.model import Entry, Lexicon
from aspectry.dsl.parser import parse_file
from aspectry.kb.edits.files import (
    append_sources,
    with_sources,
    with_texts,
    without_generated,
    write_generated,
)
from aspectry.kb.edits.renaming import rename_definition
from aspectry.kb.knowledge import Knowledge
from aspectry.kb.rdf import turtle
from aspectry.kb.rdf.reading import from_turtle
from aspectry.kb.rdf.writing import to_turtle
from aspectry.kb.store.store import Store

RULES = """# Prices.
aspect Preço { keywords preço }

rule pricey { match { word[lemma=caro] } extract word implies Preço }
"""


@pytest.fixture
def store(tmp_path):
    store = Store(tmp_path)
    store.create(Knowledge("pt", "none"))
    save(store, RULES)
    store.read()
    return store


def save(store, text, name="main"):
    data = text if isinstance(text, bytes) else text.encode()
    (store.folder / "rules" / f"{name}.rules").write_bytes(data)


def snapshot(store):
    paths = [store.folder / "kb.ttl", *(store.folder / "rules").glob("*")]
    return {path.name: path.read_bytes() for path in paths}


def names(store):
    return [definition.name for definition in Store(store.folder).read().rulebook]


@pytest.mark.parametrize("seed", range(25))
def test_text_to_rdf_to_text_loses_nothing(seed):
    text = random_file(Random(seed))
    knowledge = Knowledge("en", "model", (parse_file(text, "rules/a b.rules"),))
    again = from_turtle(to_turtle(knowledge), "kb.ttl")
    assert again == knowledge and again.files[0].text == text
    assert to_turtle(again) == to_turtle(knowledge)


def test_any_word_survives_turtle():
    words = ['"""', "\\", "a\rb", "\0", "..", "<x> .", "%2F", "a\u2028", "😀"]
    lexicon = Lexicon("a", frozenset(Entry(word, 0.1 + 0.2) for word in words))
    knowledge = write_generated(
        Knowledge("en", "model"), "rules/a.rules", [lexicon], "learn", "test"
    )
    assert from_turtle(to_turtle(knowledge), "kb.ttl").rulebook.lexicons == {"a": lexicon}


def test_a_new_rule_at_the_top_is_a_small_diff(store):
    many = "".join(f"rule r{n} {{ match {{ a[lemma=w{n}] }} extract a }}\n" for n in range(50))
    save(store, many)
    before = to_turtle(store.read()).splitlines()
    save(store, "lexicon first { a }\n" + many)
    changes = difflib.unified_diff(before, to_turtle(store.read()).splitlines(), n=0)
    assert sum(line[:1] in "+-" for line in changes) < 25


def test_a_mistake_in_one_file_changes_nothing(store):
    save(store, "lexicon fine { a }", "fine")
    save(store, "lexicon b {\n<<<<<<< HEAD\n}", "merged")
    before = snapshot(store)
    with pytest.raises(AspectryError, match=r"rules/merged.rules:2:1: git conflict"):
        store.read()
    assert snapshot(store) == before


def test_a_deleted_file_takes_its_rules_and_says_so(store, caplog):
    (store.folder / "rules" / "main.rules").unlink()
    assert names(store) == [] and "removes Preço, pricey" in caplog.text


def test_a_missing_folder_is_written_again(store):
    before = snapshot(store)
    shutil.rmtree(store.folder / "rules")
    assert names(store) == ["Preço", "pricey"] and snapshot(store) == before


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_windows_file_means_the_same_and_is_left_alone(store, encoding):
    graph = snapshot(store)["kb.ttl"]
    save(store, data := RULES.replace("\n", "\r\n").encode(encoding))
    store.update(lambda knowledge: knowledge)
    assert snapshot(store) == {"kb.ttl": graph, "main.rules": data}


def test_decomposed_accents_mean_the_same(store):
    save(store, RULES.replace("ç", "c\u0327"))
    assert names(store) == ["Preço", "pricey"]


def test_an_editors_save_during_a_change_is_not_lost(store):
    saves = [RULES + "lexicon typed { a }\n"]

    def change(knowledge):
        if saves:
            save(store, saves.pop())
        return append_sources(knowledge, "rules/main.rules", ["lexicon made { b }"])

    store.update(change)
    assert names(store) == ["Preço", "pricey", "typed", "made"]


def test_a_change_that_breaks_the_rules_is_refused(store):
    before = snapshot(store)
    with pytest.raises(AspectryError, match='unknown aspect "Preço"'):
        store.update(lambda knowledge: with_sources(knowledge, {"aspect/Preço": ""}))
    assert snapshot(store) == before


@pytest.mark.parametrize(
    "name", ["../x.rules", "rules/../../x.rules", "rules/a\\..\\x.rules", "kb.ttl"]
)
def test_a_name_never_leaves_the_rules_folder(store, name):
    with pytest.raises(AspectryError, match="cannot be a"):
        store.update(lambda knowledge: append_sources(knowledge, name, ["lexicon a { b }"]))


def test_a_newer_format_is_refused_untouched(store):
    graph = store.folder / "kb.ttl"
    graph.write_bytes(graph.read_bytes().replace(b"formatVersion ", b"formatVersion 9"))
    save(store, "lexicon new { a }")
    before = snapshot(store)
    with pytest.raises(AspectryError, match="Upgrade aspectry"):
        store.read()
    assert snapshot(store) == before


def test_annotations_typed_into_the_graph_survive_later_changes(store):
    with (store.folder / "kb.ttl").open("a") as graph:
        graph.write('<urn:aspectry:kb/aspect/Preço> skos:altLabel "prix"@fr ; rdfs:label "P" ;')
        graph.write(' rdfs:seeAlso [ rdfs:label "blank" ] .')
    store.update(lambda k: rename_definition(k, k.rulebook.aspects["Preço"], "Custo"))
    knowledge = Store(store.folder).read()
    assert knowledge.rulebook.aspects["Custo"].keywords == {"preço"}
    assert sum(subject.endswith("Custo>") for subject, _, _ in knowledge.annotations) == 3
    assert len(knowledge.annotations) == 4


def test_the_rule_files_outrank_a_graph_that_disagrees_with_them(store):
    graph = store.folder / "kb.ttl"
    before = graph.read_bytes()
    graph.write_bytes(before.replace(b'asp:value "caro"', b'asp:value "barato"'))
    assert graph.read_bytes() != before
    Store(store.folder).read()
    assert graph.read_bytes() == before


def test_a_program_replaces_only_what_nobody_has_edited(store):
    def write(knowledge):
        lexicons = [Lexicon(name, frozenset({Entry("a")})) for name in ("edited", "used", "spare")]
        return write_generated(knowledge, "rules/made.rules", lexicons, "learn", "test")

    text = store.update(write).rulebook.homes["lexicon/used"].text
    save(store, text.replace("edited { a }", "edited { a, b }") + "\n# Mine.\n", "made")
    save(store, "rule mine { match { a[lemma in @used] } extract a }")
    knowledge = store.update(lambda knowledge: without_generated(knowledge, "learn"))
    assert knowledge.files[0].text == "lexicon edited { a, b }\n\nlexicon used { a }\n\n# Mine.\n"


def test_the_same_knowledge_is_the_same_bytes_however_it_came_about(store, tmp_path_factory):
    other = Store(tmp_path_factory.mktemp("other"))
    other.create(replace(store.read(), files=()))
    save(other, "lexicon passing { a }", "passing")
    other.read()
    (other.folder / "rules" / "passing.rules").unlink()
    save(other, RULES)
    other.read()
    assert snapshot(other) == snapshot(store)


def test_git_checkouts_and_merges_come_out_right(store):
    def git(*arguments):
        identity = ["-c", "user.name=A", "-c", "user.email=a@example.org"]
        return subprocess.run(["git", *identity, *arguments], cwd=store.folder, capture_output=True)

    def commit(name):
        save(store, f"lexicon {name} {{ a }}\n", name)
        note = {("<urn:aspectry:kb/aspect/Preço>", "rdfs:comment", f'"{name}"')}
        store.update(lambda k: replace(k, annotations=k.annotations | note))
        git("add", ".")
        assert git("commit", "-m", name).returncode == 0

    git("init", "-b", "trunk")
    commit("base")
    git("checkout", "-b", "side")
    commit("theirs")
    git("checkout", "trunk")
    assert "theirs" not in names(store) and git("status", "--porcelain").stdout == b""
    commit("ours")
    assert git("merge", "side").returncode and b"<<<<<<<" in snapshot(store)["kb.ttl"]
    assert set(names(store)) == {"base", "ours", "theirs", "Preço", "pricey"}
    assert b"<<<<<<<" not in snapshot(store)["kb.ttl"] and len(store.read().annotations) == 3


def test_a_graph_from_elsewhere_is_checked_even_if_its_files_agree(store):
    merged = with_sources(store.read(), {"aspect/Preço": ""})
    (store.folder / "kb.ttl").write_bytes(to_turtle(merged).encode())
    save(store, merged.files[0].text)
    with pytest.raises(AspectryError, match="unknown aspect"):
        Store(store.folder).read()


def test_dropping_a_definition_spares_the_one_on_its_line(store):
    save(store, "# Loose.\n\nlexicon a { x } lexicon b { y }")
    store.update(lambda knowledge: with_sources(knowledge, {"lexicon/a": ""}))
    assert names(store) == ["b"]


def test_linked_files_and_folders_are_read_and_written_through(store, tmp_path_factory):
    shared = tmp_path_factory.mktemp("shared")
    (shared / "one.txt").write_text("lexicon one { a }")
    (shared / "two.rules").write_text("lexicon two { a }")
    (store.folder / "rules" / "one.rules").symlink_to(shared / "one.txt")
    (store.folder / "rules" / "team").symlink_to(shared)
    store.update(
        lambda k: with_sources(k, {f"lexicon/{n}": f"lexicon {n} {{ b }}" for n in ("one", "two")})
    )
    assert [path.read_text()[-3:] for path in sorted(shared.iterdir())] == ["b }", "b }"]


def test_an_oversized_rule_file_is_refused(store):
    save(store, "#" * 10_000_001)
    with pytest.raises(AspectryError, match="over 10 MB"):
        store.read()


@pytest.mark.parametrize("seed", range(8))
def test_working_only_on_what_changed_gives_what_a_fresh_start_would(store, seed):
    """Random definitions come and go, so that some states are sound and others not."""
    rng = Random(seed)
    texts = [
        "aspect A { keywords x }|aspect A { keywords y parent B }|aspect A { keywords z }  # z",
        "aspect B { keywords y }|aspect B { parent A }|aspect B { good w bad w }|aspect B { }",
        "lexicon l { x: 1 }|lexicon l { y: 1, z: -1 }|lexicon l { x }|lexicon l { NOUN: 1 }",
        "pattern p(a) { a -> b }|pattern p(a, b) { a -> b }|pattern p(a) { a -> b[pos in @l] }",
        "rule r { match { a[word in @l] } extract a opinion a from @l }",
        "rule s { match { p(a) } extract a as A }|rule s { match { a[word=y] } veto a }",
        "triple t { A -> B -> Preço }|triple u { A -> B -> Preço } triple t { A -> B -> Preço }",
        "aspect Preço { }",
    ]
    sound = [each.split("|")[0] for each in texts]
    for _ in range(25):
        place, chosen = rng.randrange(len(texts)), list(sound)
        chosen[place] = rng.choice(["", *texts[place].split("|")])
        change = partial(with_texts, texts={"rules/main.rules": "\n".join(chosen)})
        problems = check(change(store.read()).rulebook)
        store.diagnose()
        assert store.diagnose({"rules/main.rules": "\n".join(chosen)})[1] == problems
        if any(not problem.warning for problem in problems):
            with pytest.raises(LocatedError):
                store.update(change)
        else:
            graph, sound = to_turtle(store.update(change)), chosen
            assert (store.folder / "kb.ttl").read_text("utf-8") == graph


def test_a_change_that_is_interrupted_leaves_nothing_in_the_next(store, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(turtle, "_write_paragraph", interrupt)
        store.update(lambda known: append_sources(known, "rules/a.rules", ["lexicon a { b }"]))
    graph = to_turtle(store.update(lambda known: known))
    assert (store.folder / "kb.ttl").read_text("utf-8") == graph


def test_a_clean_check_stands_only_for_those_rules_and_labels(store):
    save(store, "rule a { match { a -amod-> b } extract a }")
    store.read()
    assert store.diagnose()[1] == []
    assert Store(store.folder, lambda _: Labels(["nsubj"], [])).diagnose()[1]
    save(store, "rule b { match { a -amod-> b } extract a }", "twin")
    store.read()
    assert store.diagnose()[1] and Store(store.folder).diagnose()[1]


def test_a_graph_that_is_rewritten_in_place_is_noticed(store):
    graph = store.folder / "kb.ttl"
    os.utime(graph, (0, 0))
    assert store.stored().model == "none"
    graph.write_bytes(graph.read_bytes().replace(b'"none"', b'"mine"'))
    assert store.stored().model == "mine"
