"""The command that editors start."""

import click

from ..group import cli


@cli.command()
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False)  # some editors add it
def lsp() -> None:
    """Serve diagnostics, completion and more to an editor, over standard input and output."""
    from ..lsp.server import server

    server.start_io()
