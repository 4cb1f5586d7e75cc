"""Commands that work with other tools: RDF out and in, SPARQL, and the language server."""

from pathlib import Path

import click

from ...kb.query.table import Table
from ..render.terminal import echo
from ..session import Session
from .options import OUTPUT, force_option, write_output
from .phrases import unquote_text
from .registry import Task, command

SYNTAX = "turtle, ntriples, jsonld, xml or trig. By default the file's ending says, or else turtle."


@command(Task.EXCHANGE, "export -o clinic.ttl")
@click.option("-o", "--output", type=OUTPUT, help="By default, standard output.")
@click.option("--format", metavar="SYNTAX", help=SYNTAX)
@click.option("--query", help='Only this result, such as "rules where aspect=Diagnosis".')
@click.option("--base", "iri", metavar="IRI", help="The IRI under which everything is named.")
@click.option(
    "--mentions", is_flag=True, help="Add the reviews' text and mentions, as NIF and Marl."
)
@force_option
def export(
    session: Session,
    output: Path | None,
    format: str | None,
    query: str | None,
    iri: str | None,
    mentions: bool,
    force: bool,
) -> None:
    """Write the knowledge base as RDF."""
    from ...kb.rdf.formats import syntax_of

    text = session.base.export(syntax_of(format, output), query=query, base=iri, mentions=mentions)
    write_output(session, output, text, force)


@command(Task.EXCHANGE, "import clinic.ttl")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--format", metavar="SYNTAX", help=SYNTAX)
@click.option("--overwrite", is_flag=True, help="Replace definitions and findings that clash.")
def import_(session: Session, file: Path, format: str | None, overwrite: bool) -> None:
    """Take in RDF: an export, a SKOS scheme of aspects, or your own annotations."""
    report = session.base.import_rdf(file, format, overwrite=overwrite)
    echo(
        f"Definitions: {len(report.added):,} added, {len(report.unchanged):,} here already."
        f" Other triples: {report.annotations:,} added."
    )
    if report.replaced:
        echo(f"Replaced {', '.join(report.replaced)}.")


@command(Task.EXPLORE, 'sparql SELECT ?link WHERE { ?link asp:label "amod" }', verbatim=True)
@click.argument("text", metavar="QUERY", type=unquote_text)
def sparql(session: Session, text: str) -> Table:
    """Ask the graph in SPARQL.

    Prefixes such as asp:, skos:, aspect: and rule: are ready.
    """
    return session.base.sparql(text)


@command(Task.EXCHANGE, "lsp", only="shell")
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False)  # some editors add it
def lsp(session: Session) -> None:
    """Serve diagnostics, completion and more to an editor."""
    from ..lsp.server import server

    server.start_io()
