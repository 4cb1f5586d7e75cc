import shutil
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from importlib.resources import files
from random import Random

import pyshacl
import pytest
from rdflib import RDF, SKOS, Graph, Namespace, URIRef
from rdflib.compare import isomorphic

from aspectry import AspectryError, KnowledgeBase
from aspectry.kb.rdf.ontology.schema import documents
from aspectry.kb.rdf.vocabulary import PREFIXES

NIF, ASP = Namespace(PREFIXES["nif"]), Namespace(PREFIXES["asp"])
SYNTAXES = {"ttl": "turtle", "nt": "nt", "jsonld": "json-ld", "rdf": "xml", "trig": "trig"}
RULES = """# A <file> & its "header".

lexicon dear { pricey: -0.5 }
aspect Price { keywords price }   # kept as typed
aspect Staff { keywords staff }
aspect Preço {keywords preço}
rule pricey { match { a[lemma in @dear] <-amod- _ } extract a implies Price }
triple hunch { Price -> Staff <- Preço }
"""
SCHEME = """@prefix skos: <http://www.w3.org/2004/02/skos/core#> . @prefix : <http://example.org/> .
:1 a skos:Concept ; skos:prefLabel "waiting time"@en, "espera"@pt ; skos:narrower :2 .
:2 a skos:Concept ; skos:prefLabel "queue\\" } rule x {"@en-GB ; skos:altLabel "line", "staff" .
"""
ONTOLOGY = """@prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix : <http://example.org/#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
:C1 a owl:Class ; rdfs:label "room"@en, "quarto"@pt ; rdfs:subClassOf owl:Thing .
:Bathroom a owl:Class ; rdfs:subClassOf :C1, [ a owl:Class, owl:Restriction ] .
:HotWater a owl:Class ; rdfs:subClassOf :Bathroom, :C1 .
"""


@pytest.fixture(scope="module")
def analysed(tmp_path_factory):
    import pandas as pd

    base = KnowledgeBase.create(tmp_path_factory.mktemp("analysed"), packs=())
    (base.folder / "rules" / "main.rules").write_text(RULES, "utf-8")
    rng = Random(0)
    texts = ["Zebra 😀 staff.", "The price and the staff.", "A fair price.", "It was a visit."]
    rows = [(f"{rng.choice(texts)} No. {n}", rng.randint(1, 5)) for n in range(120)]
    base.add(pd.DataFrame(rows, columns=["text", "rating"]))
    base.analyze()
    return base


def imported(base, tmp_path, text, name="in.ttl", **options):
    (tmp_path / name).write_text(text, "utf-8")
    return base.import_rdf(tmp_path / name, **options)


def parsed(text, syntax="turtle"):
    return Graph().parse(data=text, format=syntax)


@pytest.mark.parametrize("ending", SYNTAXES)
def test_export_then_import_gives_the_same_knowledge_base(analysed, run, tmp_path, ending):
    file, copy = tmp_path / f"out.{ending}", KnowledgeBase(tmp_path / "copy")
    assert run("export", "-o", file, base=analysed).exit_code == 0
    assert isomorphic(parsed(file.read_text("utf-8"), SYNTAXES[ending]), parsed(analysed.export()))
    assert run("import", file, base=copy).exit_code == 0
    for name in ("kb.ttl", "rules/main.rules"):
        assert (copy.folder / name).read_bytes() == (analysed.folder / name).read_bytes()
    assert copy.query("aspects") == analysed.query("aspects")


@pytest.mark.skipif(not shutil.which("rapper"), reason="needs rapper, from raptor2-utils")
@pytest.mark.parametrize("syntax", ["turtle", "ntriples", "rdfxml", "trig"])
def test_a_second_parser_reads_every_triple(analysed, syntax):
    command = ["rapper", "-q", "-i", syntax, "-o", "ntriples", "-", "urn:x"]
    data = analysed.export(syntax, mentions=True).encode()
    lines = subprocess.run(command, input=data, capture_output=True, check=True).stdout
    assert len(lines.splitlines()) == len(parsed(analysed.export(mentions=True)))


def test_the_shipped_ontology_is_the_models():
    for name, text in documents().items():
        shipped = (files("aspectry.kb.rdf.ontology") / name).read_text("utf-8")
        assert shipped == text, "run python -m aspectry.kb.rdf.ontology"


@pytest.mark.parametrize("query", [None, "rules where aspect=Price", "aspects", "reviews limit 2"])
def test_every_export_fits_the_shapes_and_the_ontology(analysed, query):
    graph, shipped = parsed(analysed.export(query=query)), documents()
    assert pyshacl.validate(graph, shacl_graph=parsed(shipped["shapes.ttl"]))[0]
    used = {term for triple in graph for term in triple if term.startswith(ASP)}
    assert used <= set(parsed(shipped["ontology.ttl"]).subjects())


def test_a_querys_result_brings_what_it_refers_to(analysed, make_base, tmp_path):
    report = imported(make_base(), tmp_path, analysed.export(query="rules where kind=custom"))
    assert report.added == ("lexicon/dear", "aspect/Price", "rule/pricey")


def test_review_text_leaves_only_on_request_and_with_right_offsets(analysed):
    assert "Zebra" not in analysed.export()
    graph = parsed(analysed.export(mentions=True, base="https://example.org/clinic"))
    phrases = list(graph.subject_objects(NIF.referenceContext))
    assert len(phrases) == len(analysed.query("mentions"))
    for phrase, context in phrases:
        start, end = (int(graph.value(phrase, each)) for each in (NIF.beginIndex, NIF.endIndex))
        assert graph.value(context, NIF.isString)[start:end] == str(
            graph.value(phrase, NIF.anchorOf)
        )
    assert all(
        str(each).startswith(("https://example.org/clinic/", "urn:aspectry:release/"))
        for each in graph.subjects()
    )


def test_findings_link_to_the_reviews_that_they_count(analysed):
    graph = parsed(analysed.export(mentions=True))
    for effect in graph.subjects(RDF.type, ASP.AspectEffect):
        cited = list(graph.objects(effect, ASP.evidence))
        assert len(cited) == int(graph.value(effect, ASP.reviews))
        assert all(1 <= float(graph.value(review, ASP.rating)) <= 5 for review in cited)
    review = next(graph.subjects(RDF.type, NIF.Context))
    assert review.fragment == f"offset_0_{len(graph.value(review, NIF.isString))}"


def test_a_clash_is_named_and_overwrites_nothing_unless_told(analysed, make_base, tmp_path):
    base = make_base("aspect Price { keywords cost }\naspect Staff { keywords staff }\n")
    before = base.export()
    with pytest.raises(AspectryError, match="differently: aspect/Price\\."):
        imported(base, tmp_path, analysed.export())
    assert base.export() == before
    report = imported(base, tmp_path, analysed.export(), overwrite=True)
    assert (report.replaced, report.unchanged) == (("aspect/Price",), ("aspect/Staff",))
    assert base.knowledge.rulebook.aspects["Price"].keywords == {"price"}


def test_structure_edited_in_another_tool_rewrites_the_text(analysed, make_base, tmp_path):
    base = make_base()
    imported(base, tmp_path, analysed.export().replace('asp:label "amod"', 'asp:label "acomp"'))
    assert "-acomp->" in (base.folder / "rules" / "main.rules").read_text("utf-8")


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('asp:language "en"', 'asp:language "en", "pt"', "shapes"),
        ('asp:connection "common effect"', 'asp:connection "loop"', "damaged"),
        ("asp:score ", 'asp:score "low"^^xsd:double ; asp:x ', "'low' is no value of asp:score"),
        ('asp:name "hunch"', 'asp:name "hunch" ; asp:off "yes"^^xsd:boolean', "'yes' is no value"),
        ('"rules/main.rules"', '"../main.rules"', "cannot be a"),
        ('asp:name "dear"', 'asp:name "a {} lexicon b"', "does not agree"),
        ("asp:formatVersion ", "asp:formatVersion 9", "Upgrade"),
        ("a asp:KnowledgeBase", "a a", r"in.ttl:\d+:\d+: not valid Turtle"),
    ],
)
def test_a_bad_graph_is_refused_whole(analysed, make_base, tmp_path, old, new, words):
    base = make_base()
    with pytest.raises(AspectryError, match=words):
        imported(base, tmp_path, analysed.export().replace(old, new))
    assert base.knowledge.files == ()


def test_annotations_survive_later_commands(make_base, tmp_path):
    base, term = make_base(RULES), URIRef("http://example.org/fee")
    text = f"<urn:aspectry:kb/aspect/Price> <{SKOS.exactMatch}> <{term}> ."
    text += f"<{term}> a <{SKOS.Concept}> ."
    assert imported(base, tmp_path, text).added == ()
    base.format()
    graph = parsed(KnowledgeBase(base.folder).export(base="http://x.org/"))
    assert graph.value(URIRef("http://x.org/aspect/Price"), SKOS.exactMatch) == term


def test_an_ill_typed_annotation_is_kept_quietly(make_base, run, tmp_path, caplog):
    base, literal = make_base(RULES), f'"soon"^^<{PREFIXES["xsd"]}date>'
    (tmp_path / "in.nt").write_text(f"<urn:x:a> <urn:x:due> {literal} .", "utf-8")
    assert run("import", tmp_path / "in.nt", base=base).exit_code == 0
    assert literal in run("export", "--format", "nt", base=base).stdout
    assert "soon" in run("sparql", "SELECT ?d { ?s <urn:x:due> ?d }", base=base).stdout
    assert not any(record.exc_info for record in caplog.records)


def test_a_skos_scheme_becomes_aspects(make_base, tmp_path):
    base = make_base(RULES)
    imported(base, tmp_path, SCHEME)
    aspects = base.knowledge.rulebook.aspects
    assert aspects["WaitingTime"].keywords == {"waiting time"}
    assert aspects["QueueRuleX"].keywords == {'queue" } rule x {', "line"}
    assert aspects["QueueRuleX"].parent == "WaitingTime"
    assert imported(base, tmp_path, SCHEME).added == ()


def test_an_owl_class_hierarchy_becomes_aspects(make_base, tmp_path):
    base = make_base()
    imported(base, tmp_path, ONTOLOGY)
    aspects = base.knowledge.rulebook.aspects
    assert {name: (a.parent, *a.keywords) for name, a in aspects.items()} == {
        "Room": (None, "room"),
        "Bathroom": ("Room", "bathroom"),
        "HotWater": ("Bathroom", "hot water"),
    }


def test_classes_beside_concepts_become_aspects_unless_they_type_the_concepts(make_base, tmp_path):
    base = make_base()
    imported(base, tmp_path, ONTOLOGY + SCHEME + ":1 a :Term . :Term a owl:Class .")
    aspects = base.knowledge.rulebook.aspects.keys()
    assert {"HotWater", "WaitingTime"} <= aspects and "Term" not in aspects


def test_a_second_broader_concept_is_kept_and_named(make_base, tmp_path, caplog):
    base = make_base()
    extra = ':3 a skos:Concept ; skos:prefLabel "service" ; skos:narrower :2 .'
    imported(base, tmp_path, SCHEME + extra)
    queue = base.knowledge.rulebook.aspects["QueueRuleX"]
    assert queue.parent == "Service" and "WaitingTime" in queue.comment
    assert "WaitingTime" in caplog.text
    assert base.sparql("ASK { aspect:QueueRuleX skos:broaderTransitive aspect:WaitingTime }")[0][
        "answer"
    ]
    link = f"@prefix : <urn:aspectry:kb/aspect/> . :QueueRuleX <{SKOS.broader}> :WaitingTime ."
    with pytest.raises(AspectryError, match="two parents, Service and WaitingTime"):
        imported(base, tmp_path, link)


@pytest.mark.parametrize("whole", [False, True], ids=["alone", "in an export"])
def test_labels_in_the_language_become_words_that_match(make_base, tmp_path, whole):
    base = make_base(RULES)
    labels = f'<{SKOS.altLabel}> "fee"@en-GB, "prix"@fr ; <{SKOS.hiddenLabel}> "steep"@en .'
    text = f"<{base.knowledge.base}aspect/Price> {labels}"
    imported(base, tmp_path, base.export() * whole + text, overwrite=True)
    found = base.annotate("The fee is steep, le prix.").mentions
    assert [(m.text, m.aspect, m.implicit) for m in found] == [
        ("fee", "Price", False),
        ("steep", "Price", True),
    ]
    assert '"prix"@fr' in base.export()


@pytest.mark.parametrize(
    ("query", "kind"), [("impacts limit 2", "Impact"), ("triples", "TripleMeasure")]
)
def test_an_exported_query_holds_its_rows(analysed, query, kind):
    found = set(parsed(analysed.export(query=query)).subjects(RDF.type, ASP[kind]))
    assert len(found) == len(analysed.query(query)) > 0


def test_an_exported_query_holds_the_figures_of_its_own_rules_alone(analysed):
    def measured(query):
        graph = parsed(analysed.export(query=query))
        return {str(rule).rpartition("/")[2] for rule in graph.objects(None, ASP.rule)}

    assert measured("aspects where aspect=Price") == {"Price.keywords"}
    assert measured("opinion_edges limit 0") == set()


def test_xml_holds_text_with_control_characters(make_base):
    base = make_base(RULES + "# \x1b[1m\nlexicon bold { a }")
    assert "\ufffd[1m" in parsed(base.export("xml"), "xml").serialize()


def test_new_bases_have_iris_of_their_own(make_base):
    one, other = (parsed(make_base(RULES, name=name).export()) for name in "ab")
    assert not set(one.subjects()) & set(other.subjects())


def test_sparql_sees_rules_as_structure(analysed):
    query = (
        'SELECT ?rule WHERE { ?rule asp:body/asp:link/asp:label "amod" FILTER(?rule != "service") }'
    )
    assert list(analysed.sparql(query)) == [{"rule": "rule:pricey"}]
    assert analysed.sparql("ASK { triple:hunch marl:hasOpinion ?o }")[0]["answer"] is True
    assert len(analysed.graph()) == len(parsed(analysed.export()))


@pytest.fixture
def server():
    """A local server, and the requests that reach it."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            self.send_error(404)

        do_POST = do_GET

    with HTTPServer(("127.0.0.1", 0), Handler) as listening:
        threading.Thread(target=listening.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{listening.server_port}/x", requests
        listening.shutdown()


def test_neither_files_nor_queries_reach_outside(make_base, tmp_path, server):
    base, (url, requests) = make_base(), server
    rdf = f'<rdf:RDF xmlns:rdf="{PREFIXES["rdf"]}"><rdf:Description rdf:value="&e;"/></rdf:RDF>'
    for text in (
        f'{{"@context": "{url}", "@id": "urn:a"}}',
        f'{{"@context": {{"@import": "{url}"}}, "@id": "urn:a"}}',
        f'<!DOCTYPE a [<!ENTITY e SYSTEM "{url}">]>{rdf}',
        f'<!DOCTYPE a [<!ENTITY d "ha"><!ENTITY e "&d;&d;">]>{rdf}',
        '{"a": ' * 9999,
    ):
        with pytest.raises(AspectryError):
            imported(base, tmp_path, text)
    for query in (
        f"SELECT * {{ SERVICE <{url}> {{ ?s ?p ?o }} }}",
        f"SELECT * {{ FILTER(1<2)service silent<{url}>{{ ?s ?p ?o }} }}",
        f"SELECT * {{ \\u0053ERVICE <{url}> {{ ?s ?p ?o }} }}",
        f"LOAD <{url}>",
        "SELECT * " + "{" * 9999,
    ):
        with pytest.raises(AspectryError):
            base.sparql(query)
    base.sparql(f"SELECT * FROM <{url}> {{ ?s ?p ?o }}")
    assert requests == []


def test_an_unedited_pack_gives_way_to_an_edited_one(make_base, tmp_path):
    edited, fresh = (make_base(packs=["doctors"], name=name) for name in ("edited", "fresh"))
    edited.drop("doctors_finds")
    imported(fresh, tmp_path, edited.export())
    assert fresh.export(base=edited.knowledge.base) == edited.export()


def test_importing_mentions_puts_no_review_in_the_graph(analysed, make_base, tmp_path):
    base = make_base()
    imported(base, tmp_path, analysed.export(mentions=True))
    assert base.export() == analysed.export()


def test_an_accented_name_is_written_as_it_is(analysed):
    assert analysed.sparql("ASK { aspect:Preço a skos:Concept }")[0]["answer"] is True
