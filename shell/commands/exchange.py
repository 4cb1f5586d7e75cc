"""Commands that take RDF out and in."""

from pathlib import Path

import click

from ...engine.knowledge_base import KnowledgeBase
from ...kb.rdf.formats import syntax_of
from ..group import cli, write_output
from ..terminal import say

SYNTAX = "turtle, ntriples, jsonld, xml or trig. By default the file's ending says, or else turtle."


@cli.command()
@click.option("-o", "--output", type=click.Path(dir_okay=False, path_type=Path), help="The file.")
@click.option("--format", metavar="SYNTAX", help=SYNTAX)
@click.option("--query", help='Only this result, such as "rules where aspect=Diagnosis".')
@click.option("--base", "iri", metavar="IRI", help="The IRI under which everything is named.")
@click.option(
    "--mentions", is_flag=True, help="Add the reviews' text and mentions, as NIF and Marl."
)
@click.pass_obj
def export(
    base: KnowledgeBase,
    output: Path | None,
    format: str | None,
    query: str | None,
    iri: str | None,
    mentions: bool,
) -> None:
    """Write the knowledge base as RDF."""
    text = base.export(syntax_of(format, output), query=query, base=iri, mentions=mentions)
    write_output(base, output, text)


@cli.command("import")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--format", metavar="SYNTAX", help=SYNTAX)
@click.option("--overwrite", is_flag=True, help="Replace definitions and findings that clash.")
@click.pass_obj
def import_(base: KnowledgeBase, file: Path, format: str | None, overwrite: bool) -> None:
    """Take in RDF: an export, a SKOS scheme of aspects, or your own annotations."""
    report = base.import_rdf(file, format, overwrite=overwrite)
    say(
        f"Added {len(report.added):,} definitions and {report.annotations:,} other triples;"
        f" {len(report.unchanged):,} definitions were here already."
    )
    if report.replaced:
        say(f"Replaced {', '.join(report.replaced)}.")
