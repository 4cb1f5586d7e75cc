"""The `sparql` verb."""

from ...kb.query.table import Table
from ..session import Session
from ..verbs import verb


@verb("sparql QUERY", 'sparql SELECT ?link WHERE { ?link asp:label "amod" }')
def sparql(session: Session, text: str) -> Table:
    """Ask the graph in SPARQL. Prefixes such as asp:, skos:, aspect: and rule: are ready."""
    return session.base.sparql(text)
