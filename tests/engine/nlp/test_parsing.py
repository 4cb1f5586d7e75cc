import os
import random
import subprocess
import sys
from itertools import count, islice
from types import SimpleNamespace

import numpy as np
import pytest

from aspectry.dsl.diagnostics import AspectryError
from aspectry.engine.nlp import layers, models, parsing, pipeline
from aspectry.engine.nlp.attribute_rules import AttributeRules
from aspectry.engine.nlp.parsing import parse_batches, parse_shard, parse_texts
from aspectry.engine.nlp.splicing import concatenate, select
from aspectry.engine.nlp.tokens import Tokens

SENTENCES = {
    "en": [
        "There is never a wait, and I'm gonna go back.",
        "She ain't rude;  she's just got 3 kids 😀",
        "The front desk staff were helping us\nfill in the forms.",
        "We gotta say: DR. LEE'S nurses don't listen!",
        "There",
        "is that all? Gon",
        "na see www.example.org for more",
        "\t y'all got nothin' \u00a0… 医生 \x00",
    ],
    "pt": [
        "A câmera é cara, mas as fotos do aparelho ficam ótimas.",
        "Não gostei:  chegou quebrado 😞",
        "Entregaram-no na terça\nantes do prazo.",
        "Recomendo",
    ],
}


def reviews(lang, number, seed=0):
    choices = random.Random(seed).choices
    return [" ".join(choices(SENTENCES[lang], k=n % 4)) for n in range(number)]


def batches(number):
    return [SimpleNamespace(texts=reviews("en", 3, seed)) for seed in range(number)]


@pytest.mark.parametrize("lang", ["en", "pt"])
def test_annotations_are_those_of_stock_spacy(lang, annotations):
    import spacy

    model = models.DEFAULT_MODELS[lang]
    stock = spacy.load(models.locate(model), exclude=["ner"])
    annotate = parsing._build_pipeline(models.load(model))
    assert isinstance(annotate, pipeline.FastPipeline)
    assert len(models.load(model).vocab.strings) < len(stock.vocab.strings) / 5
    for texts in (reviews(lang, 60), reviews(lang, 60, seed=1), SENTENCES[lang], ["", " "], []):
        expected = annotations(Tokens.from_docs(stock.pipe(texts)))
        assert annotations(annotate(texts)) == expected
    texts = SENTENCES[lang]
    tuned = Tokens.from_docs(models.load(model).pipe(texts))
    assert annotations(tuned) == annotations(annotate(texts))


def test_any_attribute_rules_annotate_as_spacys_ruler_does():
    import spacy

    rng, nlp = random.Random(0), spacy.blank("en")
    values = {"LOWER": ["ab", "b", "c", "d"], "TAG": ["T", "U", "V"], "DEP": ["x", "y", "z"]}

    def token():
        name = rng.choice(list(values))
        one, two = rng.sample(values[name], 2)
        tests = [one, {"IN": [one, two]}, {"NOT_IN": [one]}, {"REGEX": one}, {"FUZZY1": one}]
        return {name: rng.choice(tests)} | rng.choice([{}, {}, {"IS_SPACE": False}])

    for _ in range(60):
        ruler = nlp.create_pipe("attribute_ruler")
        for number in range(3):
            pattern = [token() for _ in range(rng.choice([1, 1, 1, 2]))]
            ruler.add([pattern], {rng.choice(["LEMMA", "TAG"]): f"r{number}"}, index=-1)
        words, tags, deps = (rng.choices(each, k=30) for each in values.values())
        ours, theirs = (spacy.tokens.Doc(nlp.vocab, words, tags=tags, deps=deps) for _ in range(2))
        rules = AttributeRules(ruler)
        follows = rules.mark_phrases({name: ours.to_array(name) for name in ("LOWER", "DEP")})
        rules.apply(ours, follows[:-1])
        assert [(t.lemma_, t.tag_) for t in ours] == [(t.lemma_, t.tag_) for t in ruler(theirs)]


def test_splicing_equals_parsing_in_that_order(tiny_model, annotations):
    texts = reviews("en", 12)
    parts = [parse_texts(part, tiny_model) for part in (texts[:5], [], texts[5:])]
    order = np.array([7, 0, 3, 3, 10])
    spliced = select(concatenate(parts), order)
    direct = parse_texts([texts[i] for i in order], tiny_model)
    assert annotations(spliced) == annotations(direct)
    assert (spliced.values, spliced.form.tolist()) == (direct.values, direct.form.tolist())


def test_an_endless_source_is_streamed(tiny_model):
    numbers = count()
    endless = (SimpleNamespace(texts=[f"Visit {n}"]) for n in numbers)
    assert len(list(islice(parse_batches(endless, tiny_model, workers=1), 3))) == 3
    assert next(numbers) < 10


def test_a_pipeline_that_has_met_too_many_words_is_let_go(tiny_model, monkeypatch):
    monkeypatch.setattr(parsing, "MOST_WORDS", 0)
    before = models.load(tiny_model)
    parse_texts(["Fine."], tiny_model)
    assert models.load(tiny_model) is not before


def test_a_byte_that_is_no_character_is_refused(tiny_model):
    with pytest.raises(AspectryError, match='not UTF-8 after "A caf"'):
        parse_texts([b"A caf\xe9".decode(errors="surrogateescape")], tiny_model)


def test_a_worker_with_another_model_is_refused(tiny_model):
    with pytest.raises(AspectryError, match="same one on every machine"):
        parse_shard(["Fine."], tiny_model, "en_other-1.0-0")


UNGUARDED = """
import multiprocessing, sys, types
from aspectry.engine.nlp.parsing import parse_batches
multiprocessing.set_start_method("spawn")
print("started")
batches = (types.SimpleNamespace(texts=["word " * n]) for n in range(1, 99))
for batch, tokens in parse_batches(batches, sys.argv[1], workers=2):
    print(len(tokens), flush=True)
    if len(tokens) == 9:
        input()
"""


def test_a_pool_keeps_order_needs_no_main_guard_and_ends_with_its_parent(tmp_path, tiny_model):
    psutil = pytest.importorskip("psutil")
    (tmp_path / "script.py").write_text(UNGUARDED)
    command = [sys.executable, tmp_path / "script.py", tiny_model]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as script:
        lines = [script.stdout.readline().decode().strip() for _ in range(10)]
        children = psutil.Process(script.pid).children()
        script.kill()
    assert lines == ["started", *map(str, range(1, 10))]
    assert len(children) >= 2
    for _ in range(600):  # a worker may still be importing spaCy
        children = psutil.wait_procs(children, timeout=0.1)[1]
        if all(child.status() == psutil.STATUS_ZOMBIE for child in children):
            return
    pytest.fail(f"{children} outlived their parent")


def test_dask_gives_the_local_result_though_a_worker_is_killed(tmp_path, tiny_model, annotations):
    distributed = pytest.importorskip("distributed")
    psutil = pytest.importorskip("psutil")
    source, results = batches(20), []
    with distributed.LocalCluster(0, host="127.0.0.1", dashboard_address="127.0.0.1:0") as cluster:
        address = cluster.scheduler_address
        command = [sys.executable, "-m", "dask", "worker", address, "--host", "127.0.0.1"]
        command += ["--nthreads", "2", "--no-nanny", "--dashboard-address", "127.0.0.1:0"]
        env = os.environ | {"DASK_TEMPORARY_DIRECTORY": str(tmp_path)}
        workers = [psutil.Popen(command, env=env, stderr=subprocess.DEVNULL) for _ in range(2)]
        try:
            cluster.wait_for_workers(2, timeout=60)
            for batch, tokens in parse_batches(source, tiny_model, scheduler=address):
                if not results:
                    workers[0].kill()
                results.append((batch, annotations(tokens)))
        finally:
            for worker in workers:
                if worker.poll() is None:
                    worker.kill()
                worker.wait()
    assert results == [(b, annotations(parse_texts(b.texts, tiny_model))) for b in source]


@pytest.mark.parametrize("fault", ["gone", "encoder", "parser"])
def test_parsing_survives_a_change_in_spacys_internals(annotations, monkeypatch, fault):
    texts, model = ["The staff were kind, and the room was not."] * 9, "en_core_web_md"
    expected = annotations(parsing.parse_texts(texts, model))
    if fault == "gone":
        monkeypatch.setitem(sys.modules, pipeline.__name__, None)
    elif fault == "encoder":
        monkeypatch.setattr(layers._Layer, "apply", lambda self, rows, windows: rows[windows[:, 1]])
    else:
        steps = SimpleNamespace(get_token_ids=lambda _, states: np.full((len(states), 8), -1))
        monkeypatch.setattr(layers, "ParserStepModel", steps)
    monkeypatch.setattr(parsing, "_build_pipeline", parsing._build_pipeline.__wrapped__)
    assert annotations(parsing.parse_texts(texts, model)) == expected
