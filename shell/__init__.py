"""The command line, the REPL, the language server and the report."""
