"""Knowledge as RDF in the formats that other tools read."""

from .knowledge import Knowledge
from .writing import to_turtle


def export(knowledge: Knowledge, format: str = "turtle") -> str:
    text = to_turtle(knowledge)
    if format == "turtle":
        return text
    from rdflib import Graph

    return Graph().parse(data=text, format="ox-turtle").serialize(format=format)
