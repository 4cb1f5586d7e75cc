from dataclasses import replace
from xml.etree import ElementTree

from aspectry.engine.reporting.diagrams import to_dot, to_svg
from aspectry.engine.reporting.translation import Translator
from aspectry.kb.findings import AspectEffect, Edge, Findings

FINDINGS = Findings(
    *("default", 0, 100, 20, 0, 80),
    aspects=tuple(AspectEffect(name, 10, 0.1) for name in ("A", "B", "Preço", "LongWait")),
    edges=(Edge("A", "B", 1, 1, True, "positive"), Edge("B", "Preço", 0.6, 0.5, False, "negative")),
)


def test_dot_has_an_arrowhead_only_where_the_data_tell_the_direction():
    dot = to_dot(FINDINGS)
    assert '"A" -> "B" [label="1.00", dir=forward, style=solid]' in dot
    assert '"B" -> "Preço" [label="0.60", dir=none, style=dashed]' in dot


def test_svg_draws_each_link_and_arrowhead_and_keeps_names_as_text():
    def drawn(edges):
        return to_svg(replace(FINDINGS, edges=edges), Translator())

    whole = drawn(FINDINGS.edges)
    assert whole == drawn(FINDINGS.edges)
    assert whole.count("<path") - drawn(()).count("<path") == 3
    assert {"Preço", "Long wait"} <= set(ElementTree.fromstring(whole).itertext())
